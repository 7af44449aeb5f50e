"""How far a text's words and a term's words account for each other."""

from typing import NamedTuple

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts
from ordersketch_core.base.top_matches import Rows, Weighted
from ordersketch_core.language.likeness import MOST_ALIKE
from ordersketch_core.language.word_index import WordIndex
from ordersketch_core.language.words import Words

MOST_WORDS = 32  # of a text; further ones are not looked at


class Coverage(NamedTuple):
    """How far one side's words are accounted for, in each pair. A share goes by the words' weights."""

    share: Array
    sure_share: Array  # by words of the same sense
    least: Array  # for the word that fares worst
    missing: Array  # a count of words


class Queries:
    """Normalised texts, with the senses of an index that their words resemble."""

    def __init__(self, index: WordIndex, normalised: Texts) -> None:
        words = Words(normalised)
        self.vocabulary, self.words = words.vocabulary, words.of_terms.only(words.of_terms.places < MOST_WORDS)
        self.senses = index.thesaurus.find(words.vocabulary)
        self.weights = index.weights[self.senses][self.words.items]
        self.links = index.likeness.of(words.vocabulary)
        self.alike = Ragged.sized(np.bincount(self.links.word, minlength=len(words.vocabulary)), self.links.sense)
        self._sense_weights = index.weights.astype(np.float32)

    def coverage(self, pairs: Ragged, terms: Ragged) -> tuple[Coverage, Coverage]:
        """That of the text and that of the term, where each text's row of `pairs` names rows of `terms`."""
        result = np.zeros((len(pairs.items), 2, len(Coverage._fields)), np.float32)
        _cover(
            tuple(Weighted.of(self.words, self.weights)),
            (*Weighted.of(self.alike, self.links.covered), self.links.covers.astype(np.float32)),
            (pairs.starts, pairs.items.astype(np.int32, copy=False)),
            (terms.starts, terms.items.astype(np.int32, copy=False), self._sense_weights),
            result,
        )
        return Coverage(*result[:, 0].T), Coverage(*result[:, 1].T)


@kernel
def _cover(texts: Rows, links: Rows, pairs: Rows, terms: Rows, result: Array) -> None:
    text_starts, text_words, text_weights = texts
    link_starts, senses, covered, covers = links
    pair_starts, paired = pairs
    term_starts, term_words, weights = terms
    # For each sense: how much it accounts for of each word of the present text, and how much of it the text does.
    gives, gets = np.zeros((len(weights), MOST_WORDS), np.float32), np.zeros(len(weights), np.float32)
    found = np.zeros(MOST_WORDS, np.float32)
    for text in range(len(pair_starts) - 1):
        first, count = text_starts[text], text_starts[text + 1] - text_starts[text]
        for place in range(count):
            for link in range(link_starts[text_words[first + place]], link_starts[text_words[first + place] + 1]):
                gives[senses[link], place] = covered[link]
                gets[senses[link]] = _together(gets[senses[link]], covers[link])

        for pair in range(pair_starts[text], pair_starts[text + 1]):
            mass, result[pair, 1, 2] = 0.0, 1
            for at in range(term_starts[paired[pair]], term_starts[paired[pair] + 1]):
                sense = term_words[at]
                mass += weights[sense]
                _tally(result, pair, 1, gets[sense], weights[sense])
                for place in range(count if gets[sense] else 0):
                    found[place] = _together(found[place], gives[sense, place])
            _finish(result, pair, 1, mass)
            mass, result[pair, 0, 2] = 0.0, 1
            for place in range(count):
                mass += text_weights[first + place]
                _tally(result, pair, 0, found[place], text_weights[first + place])
                found[place] = 0
            _finish(result, pair, 0, mass)

        for place in range(count):
            for link in range(link_starts[text_words[first + place]], link_starts[text_words[first + place] + 1]):
                gives[senses[link], place] = gets[senses[link]] = 0


@helper
def _together(first: float, second: float) -> float:
    """Parts add up, but only the same sense gives 1."""
    return max(first, second, min(first + second, MOST_ALIKE))


@helper
def _tally(result: Array, pair: int, side: int, found: float, weight: float) -> None:
    """Count one word, in the order of `Coverage`."""
    result[pair, side, 0] += weight * found
    result[pair, side, 1] += weight * (found == 1)
    result[pair, side, 2] = min(result[pair, side, 2], found)
    result[pair, side, 3] += 1 - found


@helper
def _finish(result: Array, pair: int, side: int, mass: float) -> None:
    result[pair, side, 0] /= max(mass, 1)
    result[pair, side, 1] /= max(mass, 1)
