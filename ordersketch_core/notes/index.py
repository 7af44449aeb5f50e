"""The terms of an ontology by their keys, and the runs of tokens that name one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, flags, texts
from ordersketch_core.language.terms import Terms
from ordersketch_core.notes.phrases import Phrases, Runs
from ordersketch_core.notes.tokens import Tokens

_ACRONYM = r"^(?:\p{Lu}[\p{Lu}\d]{0,6}|\p{Ll}?\p{Lu}\p{Ll}?\p{Lu}[\p{L}\d]{0,3})$"
# No English word looks like these, so "htn" and "copd" may be typed in lower case.
_NO_WORD = r"(?i)^[^aeiouy]{3,}$|\d|[bcfgjkpqvwxz][dhjmqvwxz]$"
_UNSPECIFIED = r"(?:, (?:site )?unspecified(?: organism)?|, site not specified|,? NOS)$"
_TOO_COMMON = "a all also an and any as at be both but can for has he i if it may no none not on or other she so to yes"


class Found(NamedTuple):
    """Mentions: the first and last token of each, and the term that it names."""

    first: Array
    last: Array
    entry: Array  # among the terms

    @classmethod
    def joined(cls, *parts: "Found") -> "Found":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, mask: Array) -> "Found":
        return Found(*(column[mask] for column in self))


class TermIndex:
    """Terms by the strict and loose keys of `Phrases`. With `inexact`, inexact synonyms are included."""

    def __init__(self, terms: Terms, inexact: bool) -> None:
        self._terms = terms
        self._too_common = texts(_TOO_COMMON.split())
        capitals_are_the_style = 2 * pc.utf8_is_upper(terms.written).true_count > len(terms)
        self._is_acronym = flags(pc.match_substring_regex(terms.written, _ACRONYM)) & (not capitals_are_the_style)
        self._is_gerund = flags(pc.ends_with(terms.normalised, "ing"))
        usable = self._is_acronym | ~flags(pc.is_in(terms.normalised, self._too_common))
        entries, written = self._with_short_forms(np.flatnonzero(usable & (terms.exact | inexact)))

        def keys(part: slice) -> tuple[Array, ...]:
            phrases = Phrases(Tokens.of(written[part]))
            runs = phrases.of_whole_texts()
            owners = entries[part][np.searchsorted(phrases.tokens.firsts, runs.first)]
            return owners, runs.strict, runs.loose, phrases.loose_hashes

        owners, strict, loose, roots = map(np.concatenate, zip(*in_parallel(keys, len(entries)), strict=True))
        may_be_loose = (loose != 0) & ~self._is_acronym[owners]
        self._strict, self._loose = _Keys(strict, owners), _Keys(loose[may_be_loose], owners[may_be_loose])
        self._roots = _Keys(roots, np.zeros(len(roots)))

    def might_use(self, phrases: Phrases) -> Array:
        """For each token, False if no term has its word."""
        return self._roots.might_hold(phrases.loose_hashes)[phrases.tokens.forms]

    def find(self, tokens: Tokens, growing: Iterable[Runs]) -> Found:
        """The terms that runs name: strictly, or else loosely."""
        runs = Runs.joined(
            runs.only(self._strict.might_hold(runs.strict) | self._loose.might_hold(runs.loose)) for runs in growing
        )
        places, entries = self._strict.find(runs.strict)
        sound = self._acronyms_fit(tokens, runs.first[places], entries)
        strict = Found(runs.first[places], runs.last[places], entries).only(sound)

        rest = (runs.loose != 0) & (tokens.ends - tokens.starts > 1)[runs.first]  # "a hepatitis" is not hepatitis A
        rest[places[sound]] = False
        runs = runs.only(rest)
        places, entries = self._loose.find(runs.loose)
        loose = Found(runs.first[places], runs.last[places], entries)
        # A word alone says too little for a shared root to do: "clone" is not "clonus".
        is_inflected = tokens.look_like("(?i)(?:ed|ing|ic|ive)$")[loose.first] | self._is_gerund[entries]
        found = Found.joined(strict, loose.only((loose.first < loose.last) | is_inflected))
        is_article = tokens.look_like("^a$")[found.last] & tokens.look_like(r"^\pL")[found.last + 1]
        return found.only(~is_article)  # as in "hepatitis a year ago"

    def _with_short_forms(self, entries: Array) -> tuple[Array, Texts]:
        """Classifications write "Fever, unspecified" for what a note calls fever."""
        written = self._terms.written.take(entries)
        if not len(vague := np.flatnonzero(flags(pc.match_substring_regex(written, _UNSPECIFIED)))):
            return entries, written
        short = pc.replace_substring_regex(written.take(vague), _UNSPECIFIED, "")
        known = self._terms.find(short)
        free = ((known < 0) | ~self._terms.is_exact(known)) & ~flags(pc.is_in(pc.utf8_lower(short), self._too_common))
        return np.append(entries, entries[vague[free]]), pa.concat_arrays([written, short.filter(free)])

    def _acronyms_fit(self, tokens: Tokens, places: Array, entries: Array) -> Array:
        """An acronym that could be a word must be written as such, and not amid other capitals."""
        fit = np.ones(len(entries), bool)
        if len(tested := np.flatnonzero(self._is_acronym[entries])):
            places, acronyms = places[tested], self._terms.written.take(entries[tested])
            written, lower = tokens.written.take(tokens.forms[places]), pc.utf8_lower(acronyms)
            singular = pc.replace_substring_regex(written, "['’]?s$", "")
            as_such = flags(pc.equal(written, acronyms)) | flags(pc.equal(singular, acronyms))
            shouted = tokens.look_like(r"^\p{Lu}{4,}$")
            amid_capitals = (shouted[places - 1] | shouted[places + 1]) & flags(pc.is_in(lower, self._too_common))
            is_no_word = flags(pc.match_substring_regex(acronyms, _NO_WORD))
            fit[tested] = as_such & ~amid_capitals | is_no_word & flags(pc.equal(pc.utf8_lower(written), lower))
        return fit


class _Keys:
    """A map from 64-bit keys to entries, behind a table of the keys' top bits that rules most others out."""

    def __init__(self, keys: Array, entries: Array) -> None:
        numbers, distinct = pd.factorize(keys)
        self._index, self._entries = pd.Index(distinct), Ragged.grouped(numbers, entries, len(distinct))
        self._index.get_indexer(keys[:1])  # builds the hash table before several threads need it
        bits = (32 * len(distinct) + 1).bit_length()
        self._shift, self._sieve = np.uint64(64 - bits), np.zeros(1 << bits, bool)
        self._sieve[distinct >> self._shift] = True

    def might_hold(self, keys: Array) -> Array:
        """A quick first test, which nearly all absent keys fail."""
        return self._sieve[(keys >> self._shift).view(np.int64)]

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Every match, as a position in `keys` and an entry with that key."""
        numbers = self._index.get_indexer(keys)
        entries = self._entries.take(numbers[numbers >= 0])
        return np.flatnonzero(numbers >= 0)[entries.owners], entries.items
