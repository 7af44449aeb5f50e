"""Two keys for every run of tokens: one for its words as they stand, one that forgives order and inflection.

Terms and notes go through the same steps, so a mention is a run whose key a term has too.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, hashes, texts
from ordersketch_core.language.words import stems
from ordersketch_core.notes.tokens import END, Tokens

# "Pain in the chest" is "chest pain". But "left to right shunt" is not "right to left shunt".
_FILLERS = "of the in an is are was were his her their"
_PIVOTS = "to from by with without due versus vs after before not no non than"
_PAUSES = [*"\n,.:()[]/、"]  # a mention holds one only where its term does, or where a line wraps
_ENDINGS = [
    (r"(.{3})osis$", r"\1ot"),
    (r"(.{3})(?:asia|asty)$", r"\1ast"),
    (
        r"(.{4})(?:ality|ity|ness|ment|ation|ated|ating|ate|ening|ened|ing|ed|ion|ive|ical|ial|eal|al|ic|ous|ism|ia|ar)$",
        r"\1",
    ),
    (r"(.{4})(?:um|us|[aeiy])$", r"\1"),
]
# Words that mean the same within a medical phrase, from general knowledge.
_ALIKE = [
    "abnormality anomaly anomalous defect malformation malformed deformity",
    *("kidney renal", "heart cardiac", "liver hepatic", "lung pulmonary", "eye ocular", "skin cutaneous"),
    *("face facial", "muscle muscular", "stomach gastric", "tooth teeth dental", "foot feet", "bone bony"),
    *("spine spinal", "skeleton skeletal", "nose nasal", "palm palmar", "sole plantar"),
    *(
        "neoplasm tumor",
        "decreased reduced diminished",
        "increased elevated raised",
        "absence absent",
        "multiple numerous",
        "disease disorder",
        "impairment loss deficit",
    ),
]
_NUMERALS = texts(["i", "ii", "iii", "iv"]), texts(["1", "2", "3", "4"])
_LONGEST = 32  # tokens in a term that can be found
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Runs(NamedTuple):
    """Runs of tokens: the first and last token of each, and its two keys."""

    first: Array
    last: Array
    strict: Array
    loose: Array  # 0 where the run may match only strictly

    @classmethod
    def joined(cls, parts: Iterable["Runs"]) -> "Runs":
        nothing = [np.empty(0, dtype) for dtype in (np.int64, np.int64, np.uint64, np.uint64)]
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def only(self, mask: Array) -> "Runs":
        places = np.flatnonzero(mask)
        return Runs(*(column[places] for column in self))


class Phrases:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        stemmed = _exchanged(stems(tokens.words), *_NUMERALS)
        # The hashes are for each distinct token, and the masks for each token.
        self.strict_hashes = hashes(stemmed)
        self.loose_hashes = hashes(_exchanged(_stripped(stemmed), *_alike_roots()))
        self.is_filler = tokens.are(_FILLERS)
        self.is_pivot = tokens.are(_PIVOTS)
        self.is_pause = tokens.are(_PAUSES)
        # After "of" or "in", an "a" is the article. Elsewhere it may be that of vitamin A.
        self.is_filler[1:] |= tokens.are("a")[1:] & tokens.are("of in with")[:-1]
        self._is_wrap = tokens.are(["\n"])

    def of_whole_texts(self) -> Runs:
        """One run for each text, except empty ones."""
        first = self.tokens.firsts[:-1]
        is_end = self.tokens.are([END])
        return Runs.joined(runs.only(is_end[runs.last + 1]) for runs in self._grow(first, ~is_end, allow_pauses=True))

    def growing(self, first: Array, usable: Array, skip: Array | None = None) -> Iterator[Runs]:
        """Ever longer runs of usable tokens from each `first`. With `skip`, each omits the two tokens from there."""
        for runs in self._grow(first, usable, skip):
            yield runs._replace(loose=runs.loose * ~self.is_filler[runs.last])

    def _grow(
        self, first: Array, usable: Array, skip: Array | None = None, allow_pauses: bool = False
    ) -> Iterator[Runs]:
        """Extend all runs a token at a time, and yield them at each length.

        The strict key is a rolling hash. The loose key is a sum, so order counts only across a pivot.
        """
        forms, at = self.tokens.forms, first
        strict, loose = np.zeros((2, len(at)), np.uint64)
        unbroken = np.ones(len(at), bool)  # by a pause
        for _ in range(_LONGEST):
            if skip is not None:
                at = np.where(at == skip, at + 2, at)
            going = np.flatnonzero(usable[at])
            if not len(going):
                return
            first, at, strict, loose, unbroken = (column[going] for column in (first, at, strict, loose, unbroken))
            skip = None if skip is None else skip[going]
            pause = self.is_pause[at]
            strict = np.where(self._is_wrap[at], strict, strict * _MULTIPLIER + self.strict_hashes[forms[at]])
            word_hashes = self.loose_hashes[forms[at]] * ~(pause | self.is_filler[at])  # these add nothing
            loose = np.where(self.is_pivot[at], loose * _MULTIPLIER, loose) + word_hashes
            unbroken &= allow_pauses | ~pause
            shown = ~self._is_wrap[at] if skip is None else at > skip
            runs = Runs(first, at, strict, loose * unbroken)
            yield runs if shown.all() else runs.only(shown)
            at = at + 1


def _stripped(words: Texts) -> Texts:
    for pattern, replacement in _ENDINGS:
        words = pc.replace_substring_regex(words, pattern, replacement)
    return words


@cache
def _alike_roots() -> list[Texts]:
    alike = [(word, group.split()[0]) for group in _ALIKE for word in group.split()]
    return [_stripped(stems(texts(side))) for side in zip(*alike, strict=True)]


def _exchanged(words: Texts, variants: Texts, chosen: Texts) -> Texts:
    return pc.coalesce(chosen.take(pc.index_in(words, variants)), words)
