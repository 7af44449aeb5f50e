"""Short bit codes whose Hamming distance follows the exact distance, and so Leacock-Chodorow similarity."""

from typing import NamedTuple

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.similarity import fse
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.fitting import fitted
from ordersketch_core.similarity.tree import cut_to_tree

_FROM_TREE = {"fse": fse.fse, "fse_base": fse.fse_base, "gray": fse.gray, "isometric": fse.isometric}
METHODS = ("fitted", *_FROM_TREE)


class Agreement(NamedTuple):
    """How well codes follow exact similarity on sampled pairs. A correlation is None if nothing varies."""

    distances: Array
    lch: Array
    pearson: float | None
    spearman: float | None


def similarity_codes(measures: Measures, bits: int = 128, seed: int = 0, method: str = "fitted") -> Array:
    """For each concept, `bits` / 64 words. A loop's members share one code."""
    if method not in METHODS:
        raise UsageError(f"There is no method “{method}”, only {', '.join(METHODS)}.")
    if not isinstance(bits, int | np.integer) or bits < 64 or bits % 64:
        raise UsageError(f"The number of bits must be a multiple of 64, such as 128, not {bits}.")
    bits, seed = int(bits), int(seed)
    limits.check(len(measures.hierarchy) * bits // 8, limits.RESULT_BYTES, "the bytes of the codes")
    if method == "fitted":
        return fitted(measures, bits, seed)
    tree = cut_to_tree(measures.hierarchy, seed)
    return _FROM_TREE[method](tree, bits)[tree.nodes]


def hamming(codes: Array, xs: Array, ys: Array) -> Array:
    """For each pair of rows, which must be valid, the number of bits in which their codes differ."""
    codes, counts = np.ascontiguousarray(codes), np.empty(len(xs), np.int32)
    in_parallel(lambda part: _count_differences(codes, xs[part], ys[part], counts[part]), len(xs), 200_000)
    return counts


def agreement(measures: Measures, codes: Array, seed: int = 0, pairs: int = 20_000) -> Agreement:
    """On random pairs of different concepts."""
    count = len(codes)
    by_id = np.argsort(measures.hierarchy.ontology.id_index.hashes[:count])
    random, pairs = np.random.default_rng(seed % 2**64), pairs if count > 1 else 0
    firsts = np.sort(random.integers(0, count, pairs))
    xs, ys = by_id[firsts], by_id[(firsts + random.integers(1, count, pairs)) % max(count, 1)]
    distances, lch = hamming(codes, xs, ys), measures.scores(xs, ys, "lch")
    return Agreement(distances, lch, *correlations(-distances, lch))


def correlations(first: Array, second: Array) -> tuple[float | None, float | None]:
    """Pearson's r and Spearman's rho."""
    if not (len(first) and np.ptp(first) and np.ptp(second)):
        return None, None
    return float(np.corrcoef(first, second)[0, 1]), float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Array) -> Array:
    """Ties share their mean rank. Importing SciPy's would take longer than all else here."""
    distinct, counts = np.unique(values, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[np.searchsorted(distinct, values)]


@kernel
def _count_differences(codes: Array, xs: Array, ys: Array, counts: Array) -> None:
    twos, fours, eights = (
        np.uint64(0x5555555555555555),
        np.uint64(0x3333333333333333),
        np.uint64(0x0F0F0F0F0F0F0F0F),
    )
    for pair in range(len(xs)):
        x, y, total = np.uint32(xs[pair]), np.uint32(ys[pair]), np.uint64(0)
        for word in range(codes.shape[1]):  # the compiler knows this idiom as one instruction
            ones = codes[x, word] ^ codes[y, word]
            ones -= ones >> np.uint64(1) & twos
            ones = (ones & fours) + (ones >> np.uint64(2) & fours)
            total += (ones + (ones >> np.uint64(4)) & eights) * np.uint64(0x0101010101010101) >> np.uint64(56)
        counts[pair] = total
