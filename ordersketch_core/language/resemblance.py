"""How one label resembles every term of an ontology: word by word, and by parts of words."""

from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, buffers, flags, joined, texts
from ordersketch_core.language.normalising import normalise_one
from ordersketch_core.language.terms import Terms
from ordersketch_core.language.words import Words, stems

MOST_WORDS = 40  # of a label
_FILLERS = ("", "of", "the", "in")
_GRAM = 4  # bytes
_BUCKETS = 262_139  # a prime
# Set by judgement. A change calls for a new fit of the weights in matching/placing.py.
_LEAST_LIKENESS, _MOST_LIKENESS = 0.2, 0.9  # of two different words

# Words whose place matters: "left to right shunt" is not "right to left shunt".
_JOINTS = {
    "to",
    "from",
    "with",
    "without",
    "by",
    "on",
    "after",
    "before",
    "than",
    "not",
    "non",
    "no",
    *"+<>=",
}
_MARKS = {"left", "right", "upper", "lower", "anterior", "posterior", "high", "low", "ii", "iii", "iv"}
_MARKS |= {"increased", "decreased", "positive", "negative"}


def words_of(label: str) -> list[str]:
    """A label's stems in order, without fillers."""
    return [word for word in stems(texts(normalise_one(label).split())).to_pylist() if word not in _FILLERS]


class Lexicon:
    """The words of each term, the terms of each word, and the words with each run of letters.

    A word's weight is its inverse document frequency, and a term's *mass* is the sum of its words' weights.
    Weights are scaled to whole numbers, so that their sums do not depend on the order of rows.
    """

    def __init__(self, terms: Terms) -> None:
        self.words = words = Words(terms.normalised)
        size, written = len(words.vocabulary), words.of_terms
        counted = ~flags(pc.is_in(words.vocabulary, texts(_FILLERS)))[written.items]
        owners, items = written.owners[counted], written.items[counted]
        self.of_terms = Ragged.sized(np.bincount(owners, minlength=len(terms)), items)
        self.postings = Ragged.grouped(items, owners, size)
        # The last weight is for unseen words, which are looked up as -1.
        self.weights = np.ceil(16 * np.log1p(max(len(terms), 1) / np.append(self.postings.sizes, 1).clip(1)))
        self.masses = np.bincount(owners, self.weights[items], len(terms)).clip(1)
        grams = _grams(words.vocabulary)
        self._gram_counts, self._with_gram = grams.sizes, Ragged.grouped(grams.items, grams.owners, _BUCKETS)

    def likeness(self, words: Texts) -> Array:
        """For each stem and each word of the vocabulary, the share of letter runs in common."""
        grams = _grams(words)
        size = len(self._gram_counts)
        found = self._with_gram.take(grams.items)
        pairs, shared = np.unique(grams.owners[found.owners] * size + found.items, return_counts=True)
        ours, theirs = np.divmod(pairs, max(size, 1))
        dice = 2 * shared / (grams.sizes[ours] + self._gram_counts[theirs])
        table = np.zeros((len(words), size), np.float32)
        table[ours, theirs] = np.where(dice >= _LEAST_LIKENESS, np.ceil(64 * dice.clip(0, _MOST_LIKENESS)) / 64, 0)
        numbers = self.words.index.find(words)
        table[numbers >= 0, numbers[numbers >= 0]] = 1
        return table

    def same_terms(self, words: list[str]) -> Array:
        """The terms that have just these stems, in an order that means the same."""
        numbers = self.words.index.find(texts(words))
        if not words or numbers.min() < 0:
            return np.empty(0, np.int32)
        terms = np.unique(self.postings[numbers[self.weights[numbers].argmax()]])
        terms = terms[self.masses[terms] == self.weights[numbers].sum()]
        theirs = self.of_terms.take(terms)
        spelled = pa.LargeListArray.from_arrays(theirs.starts, self.words.vocabulary.take(theirs.items))
        meaning = _meaning(words)
        return terms[np.array([_meaning(term) == meaning for term in spelled.to_pylist()], bool)]


class Resemblance:
    """One label against a lexicon. The label must have a word."""

    def __init__(self, lexicon: Lexicon, words: list[str]) -> None:
        self._lexicon = lexicon
        distinct = texts(list(dict.fromkeys(words[:MOST_WORDS])))
        self._weights = lexicon.weights[lexicon.words.index.find(distinct)]
        self.shares = self._weights / self._weights.sum()
        self.likeness = lexicon.likeness(distinct)
        self.best_likeness = self.likeness.max(0, initial=0)

    def overlaps(self) -> tuple[Array, Array, Array]:
        """The terms that resemble the label at all, their cosines, and how much of each is in the label."""
        shared = np.zeros(len(self._lexicon.masses), np.float32)
        for likeness, weight in zip(self.likeness, self._weights, strict=True):
            alike = np.flatnonzero(likeness)
            holders = self._lexicon.postings.take(alike)
            gain = np.zeros_like(shared)
            np.maximum.at(gain, holders.items, np.repeat(likeness[alike] * np.float32(weight), holders.sizes))
            shared += gain
        terms = np.flatnonzero(shared > 0)
        contained = (shared[terms] / self._lexicon.masses[terms]).clip(0, 1)
        return terms, np.sqrt(contained * shared[terms] / self._weights.sum()), contained

    def compare(self, terms: Array, expected: Array, lift: Array) -> tuple[Array, dict[str, Array]]:
        """How well each term matches each word of the label, and measures of the term as a whole.

        `expected` and `lift` say of each word how much the label leads one to look for it in a parent.
        """
        spelled, masses = self._lexicon.of_terms.take(terms), self._lexicon.masses[terms]
        words, sizes = spelled.items, spelled.sizes.clip(1)
        weights, found = self._lexicon.weights[words], self.best_likeness[words]
        matches = most(spelled, self.likeness.T[words])
        coverage = matches @ self.shares  # the share of the label that the term matches
        exactly = total(spelled, (found == 1) * weights) / masses  # the share of the term that is in the label
        places = np.arange(len(words)) - spelled.starts[spelled.owners]
        return matches, {
            "cosine": coverage * total(spelled, found * weights) / masses,
            "cosine of whole words": np.sqrt((matches == 1) @ self.shares * exactly),
            "cosine without weights": matches.mean(1) * total(spelled, found) / sizes,
            "covers the label": coverage,
            "covers all of the label": matches.min(1) == 1,
            "lies within the label": (exactly == 1) * coverage,
            "starts alike": most(spelled, self.likeness[0, words] * (places == 0)),
            "ends alike": most(spelled, self.likeness[-1, words] * (places == sizes[spelled.owners] - 1)),
            "has the first word": matches[:, 0],
            "has the last word": matches[:, -1],
            "least expected word": 1 - most(spelled, 1 - np.maximum(found, expected[words])),
            "lift": total(spelled, np.log1p(lift[words])) / sizes,
        }


def most(rows: Ragged, values: Array) -> Array:
    """Each row's largest value, or 0. `values` has an entry for each of `rows.items`."""
    return _reduce(np.maximum, rows, values)


def total(rows: Ragged, values: Array) -> Array:
    return _reduce(np.add, rows, values)


def _reduce(how: np.ufunc, rows: Ragged, values: Array) -> Array:
    result, filled = np.zeros((len(rows), *values.shape[1:])), rows.sizes > 0
    result[filled] = how.reduceat(values, rows.starts[:-1][filled], dtype=float)
    return result


def _meaning(words: list[str]) -> list[list[str]]:
    """The phrases between joints, each sorted unless two numbers, sides or the like could change places."""
    phrases = [list(phrase) for _, phrase in groupby(words, _JOINTS.__contains__)]
    marks = {word for word in words if word in _MARKS or len(word) == 1 or not word.isalpha()}
    return [phrase if len(marks.intersection(phrase)) > 1 else sorted(phrase) for phrase in phrases]


def _grams(words: Texts) -> Ragged:
    """The hashed runs of letters in each word, with its ends marked."""
    offsets, data = buffers(joined(" ", words, " "))
    sizes = (np.diff(offsets) - _GRAM + 1).clip(0)
    starts = np.repeat(offsets[:-1] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    codes = sum(data[starts + step].astype(np.int64) * 257**step for step in range(_GRAM))
    return Ragged.sized(sizes, np.asarray(codes) % _BUCKETS)
