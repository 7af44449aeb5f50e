"""The terms of an ontology by their keys, and the runs of tokens that name one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel
from ordersketch_core.base.key_index import KeyIndex
from ordersketch_core.base.strings import Texts, among, flags, texts
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.meaning import keeps_meaning
from ordersketch_core.language.terms import Terms
from ordersketch_core.language.words import FUNCTION_WORDS
from ordersketch_core.notes.phrases import Phrases, Runs
from ordersketch_core.notes.tokens import Tokens

# No English word looks like these, so "htn", "copd" and "afib" may be typed in any case.
_NO_WORD = r"^\p{Lu}{2}\p{Ll}{2}|(?i)^[^aeiouy]{3,}$|\d|[bcfgjkpqvwxz][dhjmqvwxz]$"
_UNSPECIFIED = r"(?:, (?:site )?unspecified(?: organism)?|, site not specified|,? NOS)$"
_TOO_COMMON = texts([*FUNCTION_WORDS, *word_list("words", "common")])


class Found(NamedTuple):
    """Mentions: the first and last token of each, and the term that it names."""

    first: Array
    last: Array
    entry: Array  # among the terms
    is_broader: Array  # than what is written, as "renal abnormality" is than "renal defect"

    @classmethod
    def joined(cls, *parts: "Found") -> "Found":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, mask: Array) -> "Found":
        return Found(*(column[mask] for column in self))


class TermIndex:
    """Terms by the strict and loose keys of `Phrases`. With `inexact`, inexact synonyms are included."""

    def __init__(self, terms: Terms, inexact: bool) -> None:
        self._terms = terms
        self._is_acronym = terms.is_acronym
        usable = self._is_acronym | ~among(terms.normalised, _TOO_COMMON)
        entries, written = self._with_short_forms(np.flatnonzero(usable & (terms.exact | inexact)))
        thesaurus = terms.words.thesaurus

        def keys(part: slice) -> tuple[Array, ...]:
            phrases = Phrases(Tokens.of(written[part]), thesaurus)
            runs = phrases.of_whole_texts()
            names = part.start + np.searchsorted(phrases.tokens.firsts, runs.first)
            return names, runs.strict, runs.loose, phrases.loose_hashes

        names, strict, loose, senses = map(np.concatenate, zip(*in_parallel(keys, len(entries)), strict=True))
        self._entries, self._written = entries[names], written.take(names)  # beside the keys
        loose[self._is_acronym[self._entries]] = 0
        self._strict, self._loose, self._senses = KeyIndex(strict), KeyIndex(loose), KeyIndex(senses)

    def phrases(self, tokens: Tokens) -> Phrases:
        return Phrases(tokens, self._terms.words.thesaurus)

    def might_use(self, phrases: Phrases) -> Array:
        """For each token, False if no term has its word."""
        return self._senses.might_hold(phrases.loose_hashes)[phrases.tokens.forms]

    def find(self, phrases: Phrases, growing: Iterable[Runs]) -> Found:
        """The terms that runs name: word for word, or else in other words that keep the meaning."""
        tokens = phrases.tokens
        runs = Runs.joined(
            runs.only(self._strict.might_hold(runs.strict) | self._loose.might_hold(runs.loose) & (runs.loose != 0))
            for runs in growing
        )
        places, names = self._strict.find(runs.strict)
        sound = self._acronyms_fit(tokens, runs.first[places], self._entries[names])
        strict = Found(runs.first[places], runs.last[places], self._entries[names], np.zeros(len(names), bool)).only(
            sound
        )

        rest = runs.loose != 0
        rest[places[sound]] = False
        found = Found.joined(strict, self._reworded(phrases, runs.only(rest)))
        is_article = tokens.look_like("^a$")[found.last] & tokens.look_like(r"^\pL")[found.last + 1]
        return found.only(~is_article)  # as in "hepatitis a year ago"

    def _reworded(self, phrases: Phrases, runs: Runs) -> Found:
        places, names = self._loose.find(runs.loose)
        # Each distinct wording is judged once.
        _, examples, wording = np.unique(runs.strict[places] + names.astype(np.uint64), True, True)
        samples, terms = Runs(*(column[places[examples]] for column in runs)), self._written.take(names[examples])
        is_same, follows = (
            keeps_meaning(phrases.spelled(samples, words), terms, self._terms.words.thesaurus)[wording]
            for words in (phrases.tokens.written, phrases.broader)
        )
        kept = is_same | follows & ~np.isin(places, places[is_same])
        return Found(runs.first[places], runs.last[places], self._entries[names], ~is_same).only(kept)

    def _with_short_forms(self, entries: Array) -> tuple[Array, Texts]:
        """Classifications write "Fever, unspecified" for what a note calls fever."""
        written = self._terms.written.take(entries)
        if not len(vague := np.flatnonzero(flags(pc.match_substring_regex(written, _UNSPECIFIED)))):
            return entries, written
        short = pc.replace_substring_regex(written.take(vague), _UNSPECIFIED, "")
        known = self._terms.find(short)
        free = ((known < 0) | ~self._terms.is_exact(known)) & ~among(pc.utf8_lower(short), _TOO_COMMON)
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
            amid_capitals = (shouted[places - 1] | shouted[places + 1]) & among(lower, _TOO_COMMON)
            is_no_word = flags(pc.match_substring_regex(acronyms, _NO_WORD))
            fit[tested] = as_such & ~amid_capitals | is_no_word & flags(pc.equal(pc.utf8_lower(written), lower))
        return fit
