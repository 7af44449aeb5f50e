"""The mentions of an ontology's terms in notes."""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core import progress
from ordersketch_core.arrays import Array
from ordersketch_core.arrays.kernels import in_parallel
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, flags, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.terms import Terms
from ordersketch_core.text.tagging.context import statuses
from ordersketch_core.text.tagging.cues import NEGATED, STATUSES
from ordersketch_core.text.tagging.phrases import Phrases, Runs
from ordersketch_core.text.tagging.tokens import END, Tokens

_BYTES_AT_ONCE = 2**20
_ACRONYM = r"^(?:\p{Lu}[\p{Lu}\d]{0,6}|\p{Ll}?\p{Lu}\p{Ll}?\p{Lu}[\p{L}\d]{0,3})$"
# No English word looks like these, so "htn" and "copd" may be typed in lower case.
_NO_WORD = r"(?i)^[^aeiouy]{3,}$|\d|[bcfgjkpqvwxz][dhjmqvwxz]$"
_UNSPECIFIED = r"(?:, (?:site )?unspecified(?: organism)?|, site not specified|,? NOS)$"
_TOO_COMMON = (
    "a all also an and any as at be both but can for has he i if it may no none not on or other she so to with yes"
)


class _Found(NamedTuple):
    first: Array
    last: Array
    entry: Array  # among the terms


class Tagger:
    def __init__(self, hierarchy: Hierarchy, terms: Terms, inexact: bool = False) -> None:
        self._hierarchy, self._ontology, self._terms = hierarchy, hierarchy.ontology, terms
        entries = np.flatnonzero(terms.exact | inexact)
        written = terms.written.take(entries)
        self._is_acronym = np.zeros(len(terms), bool)
        if 2 * pc.utf8_is_upper(written).true_count <= len(written):  # else capitals are the house style
            self._is_acronym[entries] = flags(pc.match_substring_regex(written, _ACRONYM))
        self._is_gerund = flags(pc.ends_with(terms.normalised, "ing"))
        usable = self._is_acronym[entries] | ~flags(
            pc.is_in(terms.normalised.take(entries), texts(_TOO_COMMON.split()))
        )
        entries, written = entries[usable], written.filter(usable)

        # Classifications write "Fever, unspecified" for what a note calls fever.
        vague = np.flatnonzero(flags(pc.match_substring_regex(written, _UNSPECIFIED)))
        short = pc.replace_substring_regex(written.take(vague), _UNSPECIFIED, "")
        if len(vague):
            untaken = (known := terms.find(short)) < 0
            untaken |= ~terms.is_exact(known)
            entries, written = (
                np.append(entries, entries[vague[untaken]]),
                pa.concat_arrays([written, short.filter(untaken)]),
            )

        def index(part: slice) -> tuple[Array, ...]:
            phrases = Phrases(Tokens.of(written[part]))
            runs = phrases.of_whole_texts()
            return (
                entries[part][np.searchsorted(phrases.tokens.firsts, runs.first)],
                runs.strict,
                runs.loose,
                phrases.loose_hashes,
            )

        progress.report("Indexing the terms")
        entries, strict, loose, roots = map(np.concatenate, zip(*in_parallel(index, len(entries)), strict=True))
        forgiven = (loose != 0) & ~self._is_acronym[entries]
        self._strict, self._loose = _Keys(strict, entries), _Keys(loose[forgiven], entries[forgiven])
        self._roots = pd.Index(pd.unique(roots))

    def tag(self, notes: Texts) -> pd.DataFrame:
        """document, start, end, id, label, text and status of each mention, in the order of the notes."""
        sizes = np.cumsum(pc.binary_length(notes).to_numpy() + 1)
        cuts = np.unique(
            [
                0,
                *np.searchsorted(sizes, range(_BYTES_AT_ONCE, sizes.max(initial=0), _BYTES_AT_ONCE)),
                len(notes),
            ]
        ).tolist()
        batches = list(pairwise(cuts)) or [(0, 0)]

        def tag_batches(part: slice) -> list[pa.Table]:
            return [self._tag(notes[start:end], start) for start, end in batches[part]]

        progress.report("Tagging")
        return pa.concat_tables(chain.from_iterable(in_parallel(tag_batches, len(batches), 1))).to_pandas()

    def _tag(self, notes: Texts, first_document: int) -> pa.Table:
        phrases = Phrases(tokens := Tokens.of(notes))
        usable = (
            (self._roots.get_indexer(phrases.loose_hashes) >= 0)[tokens.forms] | phrases.is_filler | tokens.are(["\n"])
        )
        usable = np.append(usable & ~tokens.are([END]), [False, False])
        opens = usable[:-2] & ~phrases.is_filler & ~phrases.is_pause
        plain = self._find(phrases, phrases.growing(np.flatnonzero(opens), usable))
        shared = self._coordinated(phrases, opens, usable)
        nested = _lie_within(plain, plain, strictly=True)
        outer = _joined(_kept(plain, ~nested), _kept(shared, ~_lie_within(shared, plain)))
        status = statuses(tokens, outer.first, outer.last)
        inner, hosts = self._implied(_kept(plain, nested), outer, status)
        first, last, entries = _joined(outer, inner)
        status, rows = np.concatenate([status, status[hosts]]), self._terms.concept[entries]

        # By id's hash where two concepts share a span, so that row order plays no part.
        order = np.lexsort((self._ontology.id_index.hashes[rows], -last, first))
        order = order[np.diff(np.stack([first, last, rows])[:, order], prepend=-1).any(axis=0)]
        first, last, rows, status = first[order], last[order], rows[order], status[order]
        starts, ends = tokens.starts[first].astype(np.int64), tokens.ends[last].astype(np.int64)
        documents = np.searchsorted(tokens.text_starts, starts, "right") - 1
        columns = {
            "document": documents + first_document,
            "start": starts - tokens.text_starts[documents],
            "end": ends - tokens.text_starts[documents],
            "id": self._ontology.ids.take(rows),
            "label": self._ontology.labels.take(rows),
            "text": texts([tokens.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]),
            "status": texts(STATUSES).take(status),
        }
        return pa.table(columns)

    def _implied(self, nested: _Found, outer: _Found, status: Array) -> tuple[_Found, Array]:
        """The mentions within a longer one that follow from it, and the longer one of each.

        "Viral pneumonia" is a mention of pneumonia too. "Pulmonary hypertension" is none of hypertension,
        and "no viral pneumonia" says nothing of pneumonia.
        """
        order = np.lexsort((outer.last, outer.first))
        hosts = order[np.searchsorted(outer.first[order], nested.first, "right") - 1]
        follows = self._hierarchy.is_a(self._terms.concept[outer.entry[hosts]], self._terms.concept[nested.entry])
        follows &= self._terms.concept[outer.entry[hosts]] != self._terms.concept[nested.entry]
        follows &= (outer.last[hosts] >= nested.last) & (status[hosts] != NEGATED)
        return _kept(nested, follows), hosts[follows]

    def _coordinated(self, phrases: Phrases, opens: Array, usable: Array) -> _Found:
        """ "Palmar and plantar pits" has palmar pits, and "pain in the chest and back" has back pain."""
        tokens, found = phrases.tokens, []
        is_word = np.append(tokens.look_like(r"^\pL") & ~phrases.is_filler & ~phrases.is_pivot, [False, False])
        ands = np.flatnonzero(tokens.are("and or"))
        ands = ands[is_word[ands - 1] & is_word[ands + 1]]
        for skip, reach in ((ands, 2), (ands - 1, 3)):
            first, skips = (skip[:, None] - np.arange(1, reach + 1)).ravel(), np.repeat(skip, reach)
            good = (first >= 0) & opens[np.maximum(first, 0)]
            found.append(self._find(phrases, phrases.growing(first[good], usable, skips[good])))
        # In "fracture of femur and hip pain", the hip belongs to the next phrase.
        before, after = (
            found[0],
            _kept(found[1], ~is_word[found[1].last + 1] | tokens.are("and or")[found[1].last + 1]),
        )
        return _joined(before, after)

    def _find(self, phrases: Phrases, growing: Iterable[Runs]) -> _Found:
        tokens, found = phrases.tokens, [_Found(*[np.empty(0, np.int64)] * 3)]
        is_letter = tokens.ends - tokens.starts == 1
        is_inflected = tokens.look_like("(?i)(?:ed|ing|ic|ive)$")
        for runs in growing:
            places, entries = self._strict.find(runs.strict)
            sound = self._acronyms_fit(tokens, runs.first[places], entries)
            places, entries = places[sound], entries[sound]
            rest = (runs.loose != 0) & ~is_letter[runs.first]  # "a hepatitis" is not hepatitis A
            rest[places] = False
            loose_places, loose_entries = self._loose.find(runs.loose[rest])
            loose_places = np.flatnonzero(rest)[loose_places]
            # A word alone says too little for a shared root to do: "clone" is not "clonus".
            sound = (
                (runs.first < runs.last)[loose_places]
                | is_inflected[runs.first[loose_places]]
                | self._is_gerund[loose_entries]
            )
            places, loose_entries = np.concatenate([places, loose_places[sound]]), loose_entries[sound]
            found.append(_Found(runs.first[places], runs.last[places], np.concatenate([entries, loose_entries])))
        every = _joined(*found)
        is_article = tokens.look_like("^a$") & np.roll(tokens.look_like(r"^\pL"), -1)  # "hepatitis a year ago"
        return _kept(every, ~is_article[every.last])

    def _acronyms_fit(self, tokens: Tokens, places: Array, entries: Array) -> Array:
        """An acronym that could be a word must be written as such, and not amid other capitals."""
        fit = np.ones(len(entries), bool)
        if len(tested := np.flatnonzero(self._is_acronym[entries])):
            places, acronyms = places[tested], self._terms.written.take(entries[tested])
            written = tokens.written.take(tokens.forms[places])
            same = flags(
                pc.or_(
                    pc.equal(written, acronyms),
                    pc.equal(pc.replace_substring_regex(written, "['’]?s$", ""), acronyms),
                )
            )
            shouted = tokens.look_like(r"^\p{Lu}{4,}$")
            amid_capitals = (shouted[places - 1] | shouted[places + 1]) & flags(
                pc.is_in(pc.utf8_lower(acronyms), texts(_TOO_COMMON.split()))
            )
            fit[tested] = (same & ~amid_capitals) | (
                flags(pc.match_substring_regex(acronyms, _NO_WORD))
                & flags(pc.equal(pc.utf8_lower(written), pc.utf8_lower(acronyms)))
            )
        return fit


class _Keys:
    def __init__(self, keys: Array, entries: Array) -> None:
        numbers, distinct = pd.factorize(keys)
        self._index, self._entries = pd.Index(distinct), Ragged.grouped(numbers, entries, len(distinct))
        self._index.get_indexer(keys[:1])  # builds the hash table before several threads need it

    def find(self, keys: Array) -> tuple[Array, Array]:
        """The position of each key that terms have, once for each such term; and that term."""
        numbers = self._index.get_indexer(keys)
        entries = self._entries.take(numbers[numbers >= 0])
        return np.flatnonzero(numbers >= 0)[entries.owners], entries.items


def _joined(*parts: _Found) -> _Found:
    return _Found(*map(np.concatenate, zip(*parts, strict=True)))


def _kept(found: _Found, mask: Array) -> _Found:
    return _Found(*(column[mask] for column in found))


def _lie_within(inner: _Found, outer: _Found, strictly: bool = False) -> Array:
    order = np.argsort(outer.first)
    reach = np.append(-1, np.maximum.accumulate(outer.last[order]))
    from_before, from_here = (
        reach[np.searchsorted(outer.first[order], inner.first, side)] for side in ("left", "right")
    )
    return (from_before >= inner.last) | (from_here > inner.last if strictly else from_here >= inner.last)
