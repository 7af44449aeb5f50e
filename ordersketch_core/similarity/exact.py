"""Exact similarity, on the true hierarchy with all its parents. docs/similarity.md defines each measure.

Every measure is symmetric, is greatest for a concept and itself, and has an answer for every pair.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.walks import Walks
from ordersketch_core.similarity.information import Information, from_hierarchy

MEASURES = ("path", "lch", "wup", "resnik", "lin", "jiang", "jaccard")

_PAIRS_AT_ONCE = 4_000_000


class _Depths(NamedTuple):
    """For each concept, the links on its shortest and on its longest chain to a top. A loop counts as one."""

    shortest: Array
    longest: Array


class Measures:
    """Scores for pairs of rows. They come quickest when equal `xs` are adjacent."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self._all_walks: Walks | None = None

    @cached_property
    def information(self) -> Information:
        return from_hierarchy(self.hierarchy)

    def scores(self, xs: Array, ys: Array, measure: str, information: Information | None = None) -> Array:
        if measure not in MEASURES:
            raise UsageError(f"There is no measure “{measure}”, only {', '.join(MEASURES)}.")
        if information and information.hierarchy is not self.hierarchy:
            raise UsageError("This information content belongs to another model.")
        group = self.hierarchy.group
        if measure == "path":
            return 1 / (self.distances(xs, ys) + 1)
        if measure == "lch":
            distances = self.distances(xs, ys)
            height = max(self._depths.longest.max(initial=0), 1)
            return np.log(2 * height / np.arange(1, distances.max(initial=0) + 2))[distances]
        if measure == "wup":
            return 2 / (2 + self._nearest_shared(xs, ys, 1 / (self._depths.longest + 1)))
        if measure == "jaccard":
            shared = self._shared(xs, ys, self.hierarchy.members.sizes * 1.0, add=True)
            return shared / (self._upper_set_sizes[xs] + self._upper_set_sizes[ys] - shared)
        content = (information or self.information).by_group
        shared = self._shared(xs, ys, content)
        if measure == "resnik":
            return shared
        own = content[group[xs]] + content[group[ys]]
        if measure == "jiang":
            return 1 / (1 + (own - 2 * shared))
        return np.divide(2 * shared, own, out=np.ones(len(own)), where=own > 0)

    def distances(self, xs: Array, ys: Array) -> Array:
        """Links on the shortest way through a shared hypernym; without one, through an imagined top."""
        distances = self._nearest_shared(xs, ys, np.ones(len(self.hierarchy)))
        if len(apart := np.flatnonzero(np.isinf(distances))):
            distances[apart] = self._depths.shortest[xs[apart]] + self._depths.shortest[ys[apart]] + 2
        return distances.astype(np.int32)

    def matrix(self, xs: Array, ys: Array, measure: str, information: Information | None = None) -> Array:
        limits.check(
            8 * len(xs) * len(ys),
            limits.MATRIX_BYTES,
            "the bytes of the matrix (ask for fewer rows at a time)",
        )
        matrix = np.empty((len(xs), len(ys)))
        step = _PAIRS_AT_ONCE // max(len(ys), 1) + 1
        for start in range(0, len(xs), step):
            progress.report("Comparing", start / len(xs))
            rows = xs[start : start + step]
            scores = self.scores(np.repeat(rows, len(ys)), np.tile(ys, len(rows)), measure, information)
            matrix[start : start + step] = scores.reshape(len(rows), len(ys))
        return matrix

    def most_similar(
        self, row: int, count: int, measure: str, information: Information | None = None
    ) -> tuple[Array, Array]:
        """The best other rows and their scores. Ties go by id."""
        others = np.delete(np.arange(len(self.hierarchy), dtype=np.int32), row)
        if count < 1 or not len(others):
            return others[:0], np.empty(0)
        scores = self.scores(np.full(len(others), row, np.int32), others, measure, information)
        kept = min(count, len(scores))
        good = np.flatnonzero(scores >= np.partition(scores, -kept)[-kept])
        ranked = pa.table({"score": scores[good], "id": self.hierarchy.ontology.ids.take(others[good])})
        best = good[pc.select_k_unstable(ranked, count, [("score", "descending"), ("id", "ascending")])]
        return others[best], scores[best]

    def best_match_averages(
        self, first: Ragged, second: Ragged, measure: str, information: Information | None = None
    ) -> Array:
        """For each pair of sets, the mean of each member's best score in the other set, averaged over both ways."""
        if not (first.sizes.all() and second.sizes.all()):
            raise UsageError("A set of concepts to compare is empty.")
        limits.check(8 * len(first) * len(second), limits.MATRIX_BYTES, "the bytes of the matrix")
        (xs, x_places), (ys, y_places) = (np.unique(sets.items, return_inverse=True) for sets in (first, second))
        matrix = self.matrix(xs, ys, measure, information)
        averages = np.empty((len(first), len(second)))
        starts, sizes = second.starts[:-1], second.sizes
        for position in range(len(first)):
            scores = matrix[x_places[first.starts[position] : first.starts[position + 1]]][:, y_places]
            forth = np.maximum.reduceat(scores, starts, axis=1).mean(axis=0)
            back = np.add.reduceat(scores.max(axis=0), starts) / sizes
            averages[position] = (forth + back) / 2
        return averages

    @cached_property
    def _depths(self) -> _Depths:
        parents = self.hierarchy.group_parents
        depths = np.zeros((2, len(parents)), np.int32)
        _fill_depths(parents.starts, parents.items, *depths)
        return _Depths(*depths[:, self.hierarchy.group])

    @cached_property
    def _upper_set_sizes(self) -> Array:
        upper, members = self.hierarchy.upper_sets, self.hierarchy.members
        return np.add.reduceat(members.sizes.astype(np.int32)[upper.items], upper.starts[:-1])[self.hierarchy.group]

    def _shared(self, xs: Array, ys: Array, weights: Array, *, add: bool = False) -> Array:
        """For each pair, the greatest weight of a shared hypernym, or with `add` the sum of them all."""
        upper, group = self.hierarchy.upper_sets, self.hierarchy.group
        result = np.empty(len(xs))
        in_parallel(
            lambda part: _weigh_shared(
                upper.starts, upper.items, group[xs[part]], group[ys[part]], weights, add, result[part]
            ),
            len(xs),
        )
        return result

    def _nearest_shared(self, xs: Array, ys: Array, scales: Array) -> Array:
        """For each pair, the shortest way through a shared hypernym, with lengths times that hypernym's scale."""
        if self._all_walks is None and 8 * len(xs) > len(self.hierarchy):  # enough pairs to walk from all, once
            self._all_walks = self.hierarchy.above(np.arange(len(self.hierarchy)))
        if (walks := self._all_walks) is None:  # a few pairs need only their own concepts' distances
            rows, places = np.unique(np.concatenate([xs, ys]), return_inverse=True)
            walks = self.hierarchy.above(rows)
            xs, ys = np.split(places, 2)
        reached, distances = walks
        result = np.empty(len(xs))
        xs, ys = np.ascontiguousarray(xs, np.int32), np.ascontiguousarray(ys, np.int32)
        in_parallel(
            lambda part: _least_detour(
                reached.starts, reached.items, distances, xs[part], ys[part], scales, result[part]
            ),
            len(xs),
        )
        return result


@kernel
def _fill_depths(starts: Array, parents: Array, shortest: Array, longest: Array) -> None:
    for group in range(len(shortest)):
        for parent in parents[starts[group] : starts[group + 1]]:
            if not shortest[group] or shortest[parent] < shortest[group]:
                shortest[group] = shortest[parent] + 1
            longest[group] = max(longest[group], longest[parent] + 1)


# Both kernels mark x's hypernyms in a table and look y's up there, which leaves no branch to mispredict.


@kernel
def _weigh_shared(starts: Array, items: Array, xs: Array, ys: Array, weights: Array, add: bool, result: Array) -> None:
    """The sum, or the greatest, of the shared hypernyms' weights."""
    marks = np.zeros(len(weights))
    for pair in range(len(xs)):
        x, y = xs[pair], ys[pair]
        if pair == 0 or x != xs[pair - 1]:
            for at in range(np.uint64(starts[x]), np.uint64(starts[x + 1])):
                marks[np.uint32(items[at])] = weights[np.uint32(items[at])]
        total = greatest = 0.0
        for at in range(np.uint64(starts[y]), np.uint64(starts[y + 1])):
            total += marks[np.uint32(items[at])]
            greatest = max(greatest, marks[np.uint32(items[at])])
        result[pair] = total if add else greatest
        if pair + 1 < len(xs) and x != xs[pair + 1]:
            for at in range(np.uint64(starts[x]), np.uint64(starts[x + 1])):
                marks[np.uint32(items[at])] = 0


@kernel
def _least_detour(
    starts: Array, items: Array, distances: Array, xs: Array, ys: Array, scales: Array, result: Array
) -> None:
    """The least, over shared hypernyms, of the two distances to it times its scale; infinite without one."""
    marks = np.full(len(scales), np.inf, np.float32)
    for pair in range(len(xs)):
        x, y = xs[pair], ys[pair]
        if pair == 0 or x != xs[pair - 1]:
            for at in range(np.uint64(starts[x]), np.uint64(starts[x + 1])):
                marks[np.uint32(items[at])] = distances[at]
        least = np.inf
        for at in range(np.uint64(starts[y]), np.uint64(starts[y + 1])):
            item = np.uint32(items[at])
            least = min(least, (marks[item] + distances[at]) * scales[item])
        result[pair] = least
        if pair + 1 < len(xs) and x != xs[pair + 1]:
            for at in range(np.uint64(starts[x]), np.uint64(starts[x + 1])):
                marks[np.uint32(items[at])] = np.inf
