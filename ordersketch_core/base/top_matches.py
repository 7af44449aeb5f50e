"""A sparse matrix product that keeps only the largest few results of each row."""

from typing import NamedTuple

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, kernel
from ordersketch_core.base.ragged import Ragged, pair_keys

Rows = tuple[Array, ...]  # a `Ragged` or a `Weighted`, as kernels take it
_LEAST_GAIN = 0.02  # on a scale where a perfect match has about 1


class Weighted(NamedTuple):
    """A `Ragged` with a weight from 0 to 1 beside each item."""

    starts: Array
    items: Array
    weights: Array

    @classmethod
    def of(cls, rows: Ragged, weights: Array) -> "Weighted":
        return cls(rows.starts, rows.items.astype(np.int32), weights.astype(np.float32))

    @classmethod
    def postings(cls, features: Array, targets: Array, weights: Array, feature_count: int) -> "Weighted":
        """For each feature its targets, each at its greatest weight, heaviest first. Targets must come in order."""
        places = Ragged.grouped(features, np.arange(len(features)), feature_count)
        features, targets, weights = places.owners, targets[places.items], weights[places.items]
        firsts = np.flatnonzero(np.diff(pair_keys(features, targets), prepend=-1))
        features, targets = features[firsts], targets[firsts]
        weights = Ragged(np.append(firsts, len(weights)), weights).maxima(weights)
        by_weight = np.argsort(((1 - weights) * 255).astype(np.uint8), kind="stable")  # coarse, and so a radix sort
        places = Ragged.grouped(features[by_weight], by_weight, feature_count)
        return cls.of(places.renumbered(targets), weights[places.items])

    @property
    def rows(self) -> Ragged:
        return Ragged(self.starts, self.items)


def top_matches(
    queries: Weighted, features: Weighted, postings: Weighted, size: int, count: int, most_postings: int
) -> Weighted:
    """For each query, the `count` best of `size` targets, best first. Ties go to the lower number.

    A query lists words, `features` says what each word is like, and `postings` which targets have each feature. A word
    adds to a target's score the largest product of the three weights. Only a feature's first
    `most_postings` count, and only while that product is not tiny.
    """
    shape = len(queries.starts) - 1, count
    best, scores = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    _search(
        tuple(queries), tuple(features), tuple(postings), np.zeros((size, 2), np.float32), most_postings, best, scores
    )
    return Weighted.of(Ragged.sized((scores > 0).sum(1), best[scores > 0]), scores[scores > 0])


@kernel
def _search(queries: Rows, features: Rows, postings: Rows, sums: Array, most: int, best: Array, scores: Array) -> None:
    """`sums` has for each target its score, and the part of that which is from the word `last_word`."""
    query_starts, words, word_weights = queries
    feature_starts, alike, likenesses = features
    posting_starts, targets, target_weights = postings
    touched, last_word = np.empty(len(sums) + 1, np.int32), np.full(len(sums), -1, np.int32)
    for query in range(len(best)):
        touched_count, first_word = 0, query_starts[query]
        for word in range(first_word, query_starts[query + 1]):
            for place in range(feature_starts[words[word]], feature_starts[words[word] + 1]):
                feature, weight = alike[place], word_weights[word] * likenesses[place]
                for at in range(
                    posting_starts[feature], min(posting_starts[feature + 1], posting_starts[feature] + most)
                ):
                    if weight * target_weights[at] < _LEAST_GAIN:
                        break
                    target = targets[at]
                    touched[touched_count] = target
                    touched_count += last_word[target] < first_word  # no branch to mispredict
                    before = sums[target, 1] * np.float32(last_word[target] == word)
                    gain = max(before, weight * target_weights[at])
                    sums[target, 0] += gain - before
                    sums[target, 1], last_word[target] = gain, word
        least = np.float32(0)
        for target in touched[:touched_count]:
            if sums[target, 0] >= least:
                least = _offer(target, sums[target, 0], best[query], scores[query])
            sums[target, 0] = 0


@helper
def _offer(target: int, score: float, best: Array, scores: Array) -> np.float32:
    """Put a target in its place among the best, if it has one. Returns the lowest score there."""
    place = len(best)
    while place and (score > scores[place - 1] or (score == scores[place - 1] and target < best[place - 1])):
        if place < len(best):
            best[place], scores[place] = best[place - 1], scores[place - 1]
        place -= 1
    if place < len(best):
        best[place], scores[place] = target, score
    return scores[-1]
