"""How one label resembles every term of an ontology, word by word."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import texts
from ordersketch_core.language.coverage import Queries
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.word_index import WordIndex

_STEPS = 64  # likenesses are rounded to so many, so that their sums do not depend on the order of rows


class Resemblance:
    """`likeness` says how far each sense accounts for each word of the label, and `accounted` the reverse."""

    def __init__(self, index: WordIndex, label: str) -> None:
        self._index = index
        query = Queries(index, normalise(texts([label])))
        self.words = np.array(list(dict.fromkeys(query.words.items.tolist())), int)
        self._weights = index.weights[query.senses[self.words]]
        self.shares = self._weights / self._weights.sum()
        tables = np.zeros((2, len(query.vocabulary), len(index)), np.float32)
        tables[:, query.links.word, query.links.sense] = np.ceil(_STEPS * np.array(query.links[2:])) / _STEPS
        self.likeness = tables[0, self.words]
        self.accounted = tables[1, self.words].max(0, initial=0)

    def overlaps(self) -> tuple[Array, Array, Array]:
        """The terms that resemble the label at all, their cosines, and how much of each is in the label."""
        shared = np.zeros(len(self._index.masses), np.float32)
        for likeness, weight in zip(self.likeness, self._weights, strict=True):
            alike = np.flatnonzero(likeness)
            holders = self._index.postings.take(alike)
            gain = np.zeros_like(shared)
            np.maximum.at(gain, holders.items, np.repeat(likeness[alike] * np.float32(weight), holders.sizes))
            shared += gain
        terms = np.flatnonzero(shared > 0)
        contained = (shared[terms] / self._index.masses[terms]).clip(0, 1)
        return terms, np.sqrt(contained * shared[terms] / self._weights.sum()), contained

    def compare(self, terms: Array, expected: Array, lift: Array) -> tuple[Array, dict[str, Array]]:
        """How well each term matches each word of the label, and measures of the term as a whole.

        `expected` and `lift` say of each word how much the label leads one to look for it in a parent.
        """
        spelled, masses = self._index.of_terms.take(terms), self._index.masses[terms]
        words, sizes = spelled.items, spelled.sizes.clip(1)
        weights, found = self._index.weights[words], self.accounted[words]
        matches = spelled.maxima(self.likeness.T[words])
        coverage = matches @ self.shares  # the share of the label that the term matches
        exactly = spelled.totals((found == 1) * weights) / masses  # the share of the term that is in the label
        places = np.arange(len(words)) - spelled.starts[spelled.owners]
        return matches, {
            "cosine": coverage * spelled.totals(found * weights) / masses,
            "cosine of whole words": np.sqrt((matches == 1) @ self.shares * exactly),
            "cosine without weights": matches.mean(1) * spelled.totals(found) / sizes,
            "covers the label": coverage,
            "covers all of the label": matches.min(1) == 1,
            "lies within the label": (exactly == 1) * coverage,
            "starts alike": spelled.maxima(self.likeness[0, words] * (places == 0)),
            "ends alike": spelled.maxima(self.likeness[-1, words] * (places == sizes[spelled.owners] - 1)),
            "has the first word": matches[:, 0],
            "has the last word": matches[:, -1],
            "least expected word": 1 - spelled.maxima(1 - np.maximum(found, expected[words])),
            "lift": spelled.totals(np.log1p(lift[words])) / sizes,
        }
