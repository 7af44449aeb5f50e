"""Order codes: each group sets a few hashed bits, and a code is the OR over an upper set.

So x is-a y only when y's bits lie within x's, and no true pair is ever missed.
"""

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, in_parallel, kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.hierarchy.graph import Hierarchy

BITS_PER_CONCEPT = 10
WIDTHS = (768, 1024, 1536, 2048, 3072, 4096, 6144, limits.ORDER_BITS)

_TOLERATED_ERROR = 0.0004  # expected false pairs per true one; precision 0.999 leaves room for chance
_SAMPLE = 2000  # groups, roughly, from which the width is chosen
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's MMIX


def choose_width(hierarchy: Hierarchy, hashes: Array) -> int:
    """The first of `WIDTHS` at which few false pairs are to be expected.

    Nearly every false hypernym of x is a child of a true one, whose own bits happen to be set in x.
    """
    parents = hierarchy.group_parents
    sample = np.flatnonzero(hashes <= min(2**64 - 1, 2**64 * _SAMPLE // max(len(hashes), 1)))
    upper = hierarchy.upper_sets.take(sample)
    # A child with several parents is a risk only to those beneath them all.
    risky_children = np.bincount(parents.items, np.repeat(parents.sizes, parents.sizes) ** -2.0, len(parents))
    candidates = np.bincount(upper.owners, risky_children[upper.items]) + (parents.sizes == 0).sum()
    for width in WIDTHS:
        # As in a Bloom filter: the share of bits set, and so the chance that a candidate's are all among them.
        share_set = 1 - np.exp(-BITS_PER_CONCEPT * upper.sizes / width)
        if candidates @ share_set**BITS_PER_CONCEPT <= _TOLERATED_ERROR * len(upper.items):
            break
    return width


def order_codes(hierarchy: Hierarchy, hashes: Array, width: int) -> Array:
    """One code for each group."""
    limits.check(len(hashes) * width // 8, limits.RESULT_BYTES, "the bytes of the order codes")
    codes = np.zeros((len(hashes), width // 64), np.uint64)
    in_parallel(lambda part: _set_own_bits(hashes[part], codes[part]), len(hashes))
    _inherit(hierarchy.group_parents.starts, hierarchy.group_parents.items, codes)
    return codes


def within(upper_codes: Array, lower_codes: Array) -> Array:
    """Row by row, whether every bit of the upper code is also set in the lower code."""
    return np.bitwise_or.reduce(upper_codes & ~lower_codes, axis=1) == 0


def precision(hierarchy: Hierarchy, codes: Array, groups: Array) -> float:
    """The share that is true of the pairs x is-a y that the codes accept, for x in `groups` and any other y."""
    parents = hierarchy.group_parents
    # A code that lies within x's has parents that do too. So a descent from the roots that follows
    # only such codes, each from its first parent, meets all of them without a look at the rest.
    has_parent = parents.sizes > 0
    first_parent = np.full(len(parents), len(parents))
    first_parent[has_parent] = parents.items[parents.starts[:-1][has_parent]]
    tree = Ragged.grouped(first_parent, np.arange(len(parents)), len(parents) + 1)
    counts = in_parallel(lambda part: _count_within(tree.starts, tree.items, codes, groups[part]), len(groups), 500)
    accepted = sum(counts) - len(groups)
    return float((hierarchy.upper_sets.sizes[groups] - 1).sum() / accepted) if accepted else 1.0


@kernel
def _set_own_bits(hashes: Array, codes: Array) -> None:
    """Draw each group's bits from a linear congruential generator that its hash seeds."""
    width = np.uint64(64 * codes.shape[1])
    for group in range(len(hashes)):
        state = hashes[group]
        for _ in range(BITS_PER_CONCEPT):
            state = state * _MULTIPLIER + _INCREMENT
            bit = (state >> np.uint64(32)) * width >> np.uint64(32)
            codes[group, bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))


@kernel
def _inherit(parent_starts: Array, parents: Array, codes: Array) -> None:
    for group in range(len(codes)):
        for parent in parents[parent_starts[group] : parent_starts[group + 1]]:
            for word in range(codes.shape[1]):
                codes[group, word] |= codes[np.uint32(parent), word]


@helper
def _lies_within(codes: Array, upper: int, lower: int) -> bool:
    word = 0
    while word < codes.shape[1] and not codes[upper, word] & ~codes[lower, word]:
        word += 1
    return word == codes.shape[1]


@kernel
def _count_within(child_starts: Array, children: Array, codes: Array, groups: Array) -> int:
    """Count the codes that lie within those of `groups`, descending from an imagined top at ``len(codes)``."""
    count = 0
    pending = np.empty(len(codes) + 1, np.int64)
    for group in groups:
        pending[0], size = len(codes), 1
        while size:
            size -= 1
            for child in children[child_starts[pending[size]] : child_starts[pending[size] + 1]]:
                if _lies_within(codes, child, group):
                    pending[size] = child
                    size += 1
                    count += 1
    return count
