"""What an ontology's synonyms show about its words.

If "X tumor" and "X neoplasm" often name one concept, the two words stand for each other. If "X artery" and "X vein"
name two, they do not.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, join, pair_keys
from ordersketch_core.base.strings import mixed

_NEIGHBOURS = 12  # each term is compared with so many further terms of its concept
_MOST_NAMESAKES = 1_000  # pairs of terms with one key; more tell nothing


class Rewordings(NamedTuple):
    """Pairs of terms of one concept, each pair both ways round: the words that go, and those that come instead."""

    concept: Array
    old: Ragged
    new: Ragged

    def pairs(self, most_words: int) -> tuple[Array, Array, Array]:
        """Each old word beside each new one, and the rewording that they are from, where few words change."""
        is_small = np.maximum(self.old.sizes, self.new.sizes) <= most_words
        old = self.old.only(is_small[self.old.owners])
        new = self.new.take(old.owners)
        return old.items[new.owners], new.items, old.owners[new.owners]


class Usage:
    """Terms as sets of word numbers below `size`, where ``terms[i]`` names ``concept[i]``."""

    def __init__(self, terms: Ragged, concept: Array, size: int) -> None:
        self._terms, self._concept = terms.distinct(), concept
        self._word_keys = mixed(np.arange(1, size + 1, dtype=np.uint64))
        self._keys = self._terms.totals(self._word_keys[self._terms.items])
        self._postings = Ragged.grouped(self._terms.items, self._terms.owners, size)

    def swaps(self, words: Array, others: Array) -> tuple[Array, Array]:
        """For each pair of words, the concepts for which the swap gives a term of their own, and only another's."""
        is_rarer = self._postings.sizes[words] <= self._postings.sizes[others]
        old, new = np.where(is_rarer, words, others), np.where(is_rarer, others, words)
        terms = self._postings.take(old)
        pair = terms.owners
        swapped = self._keys[terms.items] - self._word_keys[old[pair]] + self._word_keys[new[pair]]
        here, there = join(swapped, self._keys, _MOST_NAMESAKES)
        concept = self._concept[terms.items[here]]
        uses = pair_keys(pair[here], concept)
        same = np.unique(uses[concept == self._concept[there]])
        distinct = np.setdiff1d(uses, same)
        return np.bincount(same >> 32, minlength=len(words)), np.bincount(distinct >> 32, minlength=len(words))

    def concept_counts(self, words: Array) -> Array:
        """How many concepts have each word."""
        return self._postings.take(words).renumbered(self._concept).distinct().sizes

    @cached_property
    def rewordings(self) -> Rewordings:
        order = np.flatnonzero(np.bincount(self._concept)[self._concept] > 1)
        order = order[np.lexsort((self._keys[order], self._concept[order]))]
        order = order[np.diff(self._keys[order] + self._concept[order].astype(np.uint64), prepend=np.uint64(0)) != 0]
        concept = self._concept[order]
        firsts = [np.flatnonzero(concept[:-step] == concept[step:]) for step in range(1, _NEIGHBOURS + 1)]
        ones = order[np.concatenate(firsts)]
        others = order[np.concatenate([first + step for step, first in enumerate(firsts, 1)])]
        lacking = self._lacking(np.append(ones, others), np.append(others, ones))
        turned = np.roll(np.arange(len(lacking)), len(ones))
        return Rewordings(np.tile(self._concept[ones], 2), lacking, lacking.take(turned))

    def _lacking(self, terms: Array, others: Array) -> Ragged:
        """The words of each term that the other lacks."""
        words = self._terms.take(terms)
        return words.only(~self._terms.contains(others[words.owners], words.items))
