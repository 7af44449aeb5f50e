"""Two keys for every run of tokens: one for its words as they stand, one for their senses in any order.

Terms and notes go through the same steps, so a mention is a run whose key a term has too.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, hashes
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.thesaurus import Thesaurus, broader
from ordersketch_core.language.words import spelled, stems
from ordersketch_core.notes.tokens import END, Tokens

_PAUSES = [*"\n,.:()[]/、"]  # a mention holds one only where its term does, or where a line wraps
_LONGEST = 32  # tokens in a term that can be found
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Gaps(NamedTuple):
    """Tokens that are left out: the first of them, and the one after the last."""

    first: Array
    end: Array


class Runs(NamedTuple):
    """Runs of tokens: the first and last token of each, its gap, which may be empty, and its two keys."""

    first: Array
    last: Array
    gap_first: Array
    gap_end: Array
    strict: Array
    loose: Array  # 0 where the run may match only strictly

    @classmethod
    def joined(cls, parts: Iterable["Runs"]) -> "Runs":
        nothing = [np.empty(0, dtype) for dtype in [np.int64] * 4 + [np.uint64] * 2]
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def only(self, mask: Array) -> "Runs":
        places = np.flatnonzero(mask)
        return Runs(*(column[places] for column in self))


class Phrases:
    def __init__(self, tokens: Tokens, thesaurus: Thesaurus) -> None:
        self.tokens = tokens
        stemmed = stems(tokens.words)
        # The hashes are for each distinct token, and the masks for each token.
        self.broader = broader(stemmed)
        self.strict_hashes, self.loose_hashes = hashes(stemmed), hashes(thesaurus.spell(self.broader))
        is_hinge = tokens.are([*word_list("words", "hinges")])
        self.is_pivot = tokens.are([*word_list("words", "pivots"), *word_list("words", "negations")])
        self.is_pause = tokens.are(_PAUSES)
        self._is_wrap = tokens.are(["\n"])
        # After "of" or "with", an "a" is the article. Elsewhere it may be that of vitamin A.
        self._is_article = tokens.are([*word_list("words", "fillers")])
        self._is_article[1:] |= tokens.are("a")[1:] & (is_hinge | self.is_pivot)[:-1]
        self.is_filler = self._is_article | is_hinge

    def spelled(self, runs: Runs, words: Texts) -> Texts:
        """Each run as text, given a word for each distinct token."""
        spans = Ragged.sized(runs.last + 1 - runs.first, np.empty(0))
        at = runs.first[spans.owners] + spans.places
        in_gap = (at >= runs.gap_first[spans.owners]) & (at < runs.gap_end[spans.owners])
        forms = Ragged(spans.starts, self.tokens.forms[at]).only(~in_gap & ~self._is_article[at])
        return pc.replace_substring(spelled(forms, words), "\N{SOFT HYPHEN}", "-")

    def of_whole_texts(self) -> Runs:
        """One run for each text, except empty ones."""
        first = self.tokens.firsts[:-1]
        is_end = self.tokens.are([END])
        return Runs.joined(runs.only(is_end[runs.last + 1]) for runs in self._grow(first, ~is_end, allow_pauses=True))

    def growing(self, first: Array, usable: Array, gaps: Gaps | None = None) -> Iterator[Runs]:
        """Ever longer runs of usable tokens from each `first`. With `gaps`, only those that span their gap."""
        for runs in self._grow(first, usable, gaps):
            yield runs._replace(loose=runs.loose * ~self.is_filler[runs.last])

    def _grow(
        self, first: Array, usable: Array, gaps: Gaps | None = None, allow_pauses: bool = False
    ) -> Iterator[Runs]:
        """Extend all runs a token at a time, and yield them at each length.

        The strict key is a rolling hash. The loose key is a sum, so it only proposes.
        """
        forms, at = self.tokens.forms, first
        strict, loose = np.zeros((2, len(at)), np.uint64)
        unbroken = np.ones(len(at), bool)  # by a pause
        for _ in range(_LONGEST):
            if gaps:
                at = np.where(at == gaps.first, gaps.end, at)
            going = np.flatnonzero(usable[at])
            if not len(going):
                return
            first, at, strict, loose, unbroken = (column[going] for column in (first, at, strict, loose, unbroken))
            gaps = Gaps(gaps.first[going], gaps.end[going]) if gaps else None
            pause = self.is_pause[at]
            strict = np.where(self._is_wrap[at], strict, strict * _MULTIPLIER + self.strict_hashes[forms[at]])
            word_hashes = self.loose_hashes[forms[at]] * ~(pause | self.is_filler[at])  # these add nothing
            loose = loose + word_hashes
            unbroken &= allow_pauses | ~pause
            shown = at > gaps.first if gaps else ~self._is_wrap[at]
            runs = Runs(first, at, *(gaps or Gaps(first, first)), strict, loose * unbroken)
            yield runs if shown.all() else runs.only(shown)
            at = at + 1
