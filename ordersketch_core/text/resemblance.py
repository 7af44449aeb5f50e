"""How one label resembles every term of an ontology: word by word, and by parts of words."""

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, buffers, flags, joined, texts
from ordersketch_core.terms import Terms, normalise_one
from ordersketch_core.words import Words, stems

MOST_WORDS = 40  # of a label
_FILLERS = ("", "of", "the")
_GRAM = 4  # bytes
_BUCKETS = 262_139  # a prime
_LEAST_LIKENESS = 0.2  # of two words


def words_of(label: str) -> list[str]:
    """A label's stems in order, without fillers."""
    return [word for word in stems(texts(normalise_one(label).split())).to_pylist() if word not in _FILLERS]


class Lexicon:
    """The words of each term, the terms of each word, and the words with each run of letters.

    Weights are whole numbers, so that their sums do not depend on the order of rows.
    """

    def __init__(self, terms: Terms) -> None:
        self.words = words = Words(terms.normalised)
        size, written = len(words.vocabulary), words.of_terms
        counted = ~flags(pc.is_in(words.vocabulary, texts(_FILLERS)))[written.items]
        owners, items = written.owners[counted], written.items[counted]
        self.of_terms = Ragged.sized(np.bincount(owners, minlength=len(terms)), items)
        self.postings = Ragged.grouped(items, owners, size)
        self.weights = np.ceil(16 * np.log1p(len(terms) / np.append(self.postings.sizes, 1).clip(1)))
        self.masses = np.bincount(owners, self.weights[items], len(terms)).clip(1)
        grams = _grams(words.vocabulary)
        self._gram_counts, self._with_gram = grams.sizes, Ragged.grouped(grams.items, grams.owners, _BUCKETS)

    def likeness(self, words: Texts) -> Array:
        """For each stem and each word of the vocabulary, the share of letter runs in common."""
        grams, size = _grams(words), len(self._gram_counts)
        found = self._with_gram.take(grams.items)
        pairs, shared = np.unique(grams.owners[found.owners] * size + found.items, return_counts=True)
        ours, theirs = np.divmod(pairs, max(size, 1))
        dice = 2 * shared / (grams.sizes[ours] + self._gram_counts[theirs])
        table = np.zeros((len(words), size), np.float32)
        table[ours, theirs] = np.ceil(64 * dice.clip(0, 0.9)) / 64 * (dice >= _LEAST_LIKENESS)
        numbers = self.words.index.find(words)
        table[numbers >= 0, numbers[numbers >= 0]] = 1
        return table


class Resemblance:
    """One label against a lexicon. The label must have a word."""

    def __init__(self, lexicon: Lexicon, words: list[str]) -> None:
        self.lexicon = lexicon
        distinct = list(dict.fromkeys(words[:MOST_WORDS]))
        self.numbers = lexicon.words.index.find(texts(distinct))
        self.weights = lexicon.weights[self.numbers]
        self.shares = self.weights / self.weights.sum()
        self.likeness = lexicon.likeness(texts(distinct))
        self.best_likeness = self.likeness.max(0)

    def overlaps(self) -> tuple[Array, Array]:
        """The terms that resemble the label at all, and the weight that each has in common with it."""
        shared = np.zeros(len(self.lexicon.masses))
        for likeness, weight in zip(self.likeness, self.weights, strict=True):
            alike = np.flatnonzero(likeness)
            alike = alike[np.argsort(likeness[alike])]  # so that a term's closest word is written last
            holders, gain = self.lexicon.postings.take(alike), np.zeros(len(shared), np.float32)
            gain[holders.items] = np.repeat(likeness[alike] * weight, holders.sizes)
            shared += gain
        terms = np.flatnonzero(shared)
        return terms, shared[terms]


def _grams(words: Texts) -> Ragged:
    """The hashed runs of letters in each word, with its ends marked."""
    offsets, data = buffers(joined(" ", words, " "))
    sizes = (np.diff(offsets) - _GRAM + 1).clip(0)
    starts = np.repeat(offsets[:-1] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    codes = sum(data[starts + step].astype(np.int64) * 257**step for step in range(_GRAM))
    return Ragged.sized(sizes, np.asarray(codes) % _BUCKETS)
