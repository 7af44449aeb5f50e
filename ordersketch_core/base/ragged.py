"""Rows of differing length in two flat arrays (the CSR layout)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel, kernel

MOST_PAIRS = 100  # a key that joins more pairs than this tells nothing apart


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row ``i`` is ``items[starts[i]:starts[i + 1]]``."""

    starts: Array
    items: Array

    @classmethod
    def grouped(cls, rows: Array, items: Array, row_count: int) -> "Ragged":
        """Put each item into its row, keeping their order. Linear time."""
        grouped = cls(np.zeros(row_count + 1, np.int64), np.empty(len(items), np.int32))
        _counting_sort(np.array(rows, np.int32), np.array(items, np.int32), grouped.starts, grouped.items)
        return grouped

    @classmethod
    def sets(cls, rows: Array, items: Array, row_count: int) -> "Ragged":
        """Put each item into its row, sorted and without repeats."""
        pairs = np.sort(pair_keys(rows, items))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return cls.grouped(pairs >> 32, pairs & 0xFFFFFFFF, row_count)

    @classmethod
    def sized(cls, sizes: Array, items: Array) -> "Ragged":
        return cls(np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]), items)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.items[self.starts[row] : self.starts[row + 1]]

    @property
    def sizes(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Array:
        """The row of each item."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @property
    def places(self) -> Array:
        """The place of each item within its row."""
        return np.arange(self.starts[0], self.starts[-1]) - np.repeat(self.starts[:-1], self.sizes)

    def sizes_of(self, rows: Array) -> Array:
        return self.starts[rows + 1] - self.starts[rows]

    def take(self, rows: Array) -> "Ragged":
        first = self.starts[rows]
        sizes = self.starts[rows + 1] - first
        skipped = np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        return Ragged.sized(sizes, self.items[skipped + np.arange(len(skipped))])

    def only(self, kept: Array) -> "Ragged":
        """The same rows, with just the items that a mask keeps."""
        return Ragged(np.append(0, np.cumsum(kept))[self.starts], self.items[kept])

    def renumbered(self, numbers: Array) -> "Ragged":
        return Ragged(self.starts, numbers[self.items])

    def distinct(self) -> "Ragged":
        """Each row sorted, and without repeats."""
        return Ragged.sets(self.owners, self.items, len(self))

    def totals(self, values: Array) -> Array:
        """Each row's sum, of `values` that stand beside the items. Integers wrap round, as keys need."""
        return self._reduced(np.add, values)

    def maxima(self, values: Array) -> Array:
        """Each row's largest, of `values` that stand beside the items; 0 for an empty row."""
        return self._reduced(np.maximum, values)

    def unions_of_bits(self, values: Array) -> Array:
        return self._reduced(np.bitwise_or, values)

    def _reduced(self, how: np.ufunc, values: Array) -> Array:
        kind = np.int64 if values.dtype == bool else values.dtype
        result, filled = np.zeros((len(self), *values.shape[1:]), kind), self.sizes > 0
        result[filled] = how.reduceat(values, self.starts[:-1][filled], dtype=kind)
        return result

    def unions(self, picks: "Ragged") -> "Ragged":
        """For each row of `picks`, the sorted union of the rows that it names."""
        taken = self.take(picks.items)
        return Ragged.sets(picks.owners[taken.owners], taken.items, len(picks))

    def contains(self, rows: Array, items: Array) -> Array:
        """Whether each row, which must be sorted, holds the item beside it."""
        found = np.empty(len(rows), np.bool_)
        in_parallel(
            lambda part: _search(self.starts, self.items, rows[part], items[part], found[part]),
            len(rows),
            100_000,
        )
        return found


def pair_keys(first: Array, second: Array) -> Array:
    """One integer for each pair of row numbers."""
    return first.astype(np.int64) << 32 | second


def best_of_each(groups: Array, *worse: Array) -> Array:
    """For each group in order, the position that is lowest by the first of `worse`, then by the second, and so on."""
    order = np.lexsort((*reversed(worse), groups))
    return order[np.append(True, groups[order][1:] != groups[order][:-1])[: len(order)]]


def join(first: Array, second: Array, most: int = MOST_PAIRS) -> tuple[Array, Array]:
    """The positions of all pairs of equal keys, except keys that would give more than `most` pairs."""
    if len(first) < len(second):
        return join(second, first, most)[::-1]
    encoded = pa.array(second).dictionary_encode()
    count = len(encoded.dictionary)
    holders = Ragged.grouped(encoded.indices.to_numpy(), np.arange(len(second)), count)
    groups = pc.index_in(pa.array(first), encoded.dictionary).fill_null(-1).to_numpy()
    found = np.flatnonzero(groups >= 0)
    found = found[(np.bincount(groups[found], minlength=count) * holders.sizes <= most)[groups[found]]]
    partners = holders.take(groups[found])
    return found[partners.owners], partners.items


@kernel
def _counting_sort(rows: Array, items: Array, starts: Array, grouped: Array) -> None:
    for row in rows:
        starts[row + 1] += 1
    for row in range(len(starts) - 1):
        starts[row + 1] += starts[row]
    free = starts[:-1].copy()
    for position, row in enumerate(rows):
        grouped[free[row]] = items[position]
        free[row] += 1


@kernel
def _search(starts: Array, sorted_items: Array, rows: Array, items: Array, found: Array) -> None:
    for position in range(len(rows)):
        low, item = starts[rows[position]], items[position]
        size = starts[rows[position] + 1] - low
        while size > 1:
            half = size >> 1
            low += half * (sorted_items[low + half] <= item)  # no branch to mispredict
            size -= half
        found[position] = size > 0 and sorted_items[low] == item
