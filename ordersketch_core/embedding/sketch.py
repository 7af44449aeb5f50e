"""OrderSketch: the count sketch of an upper set (Clarkson and Sahayaraj, equation 1)."""

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.base.ragged import Ragged

# A vector's squared length is near its set's size. Below this size, 16 bits hold users' dot products too.
_LARGEST_SET_FOR_16_BITS = 1000
_PAIRS_AT_ONCE = 4096


class Sketcher:
    """The paper's two hash functions: each group's coordinate, and its sign."""

    def __init__(self, hashes: Array, dim: int) -> None:
        self.dim = dim
        coordinates = (hashes >> np.uint64(32)) * np.uint64(dim) >> np.uint64(32)  # the high half, scaled to dim
        is_positive = hashes & np.uint64(1)
        # Packed into 16 bits, the table of half a million groups stays in the processor's cache.
        self._packed = (coordinates << np.uint64(1) | is_positive).astype(np.int16)

    def sketch(self, sets: Ragged, rows: Array | None = None) -> Array:
        """One vector for each set of groups, or for the sets in `rows`."""
        picked = np.arange(len(sets), dtype=np.int32) if rows is None else np.array(rows, np.int32)
        largest = (sets.starts[picked + 1] - sets.starts[picked]).max(initial=0)
        dtype = np.dtype(np.int16 if largest <= _LARGEST_SET_FOR_16_BITS else np.int32)
        limits.check(len(picked) * self.dim * dtype.itemsize, limits.RESULT_BYTES, "the bytes of the vectors")
        vectors = np.zeros((len(picked), self.dim), dtype)
        in_parallel(
            lambda part: _scatter(sets.starts, sets.items, picked[part], self._packed, vectors[part]),
            len(picked),
        )
        return vectors


def dots(lower: Array, upper: Array, lower_rows: Array, upper_rows: Array) -> Array:
    """The dot product of each pair of rows."""
    result = np.empty(len(lower_rows), np.int64)
    for start in range(0, len(result), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        result[part] = np.einsum("ij,ij->i", lower[lower_rows[part]], upper[upper_rows[part]], dtype=np.int64)
    return result


def squared_lengths(vectors: Array) -> Array:
    """At least 1: where signs cancel to a vector of zeros, its ratios are 0, not undefined."""
    return np.maximum(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64), 1)


def ratios(lower: Array, upper: Array, lower_rows: Array, upper_rows: Array) -> Array:
    """The paper's R = x·y / y·y: near 1 when x is-a y, and near 0 when they have nothing in common."""
    return dots(lower, upper, lower_rows, upper_rows) / squared_lengths(upper)[upper_rows]


def corrected_ratios(products: Array, lower_sizes: Array, upper_sizes: Array) -> Array:
    """Appendix A.2's x·y / |↑y|; minus infinity unless |↑y| < |↑x|, so never both directions pass."""
    return np.where(upper_sizes < lower_sizes, products / upper_sizes, -np.inf)


@kernel
def _scatter(starts: Array, items: Array, rows: Array, packed: Array, vectors: Array) -> None:
    """For each group in a set, add its sign to the set's vector at its coordinate."""
    for position in range(len(rows)):
        vector = vectors[position]
        for item in items[starts[rows[position]] : starts[rows[position] + 1]]:
            code = packed[np.uint32(item)]  # unsigned indices spare Numba a test for negative ones
            vector[np.uint32(code >> 1)] += 2 * (code & 1) - 1
