"""The codes of Subercaze, Gravier and Laforest, "On metric embedding for boosting semantic similarity
computations" (ACL 2015). Each function gives a row of 64-bit words for each node of a tree.
"""

from itertools import chain, combinations, islice

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.similarity.tree import Tree


def isometric(tree: Tree, bits: int | None = None) -> Array:
    """A bit for each link, so that Hamming distance is distance in the tree."""
    first = 2 if _has_one_root(tree) else 1  # the first node with a bit: the top and a sole root need none
    codes = _blank(tree, max(len(tree) - first, 0), bits, "isometric")
    places = np.arange(len(tree)) - first
    _inherit(tree.parents, np.maximum(places, 0), (places >= 0).astype(np.uint64), codes)
    return codes


def gray(tree: Tree, bits: int | None = None) -> Array:
    """The baseline of Chen and Stallmann: the Gray code of each node's place in pre-order."""
    codes = _blank(tree, max(len(tree) - 2, 0).bit_length(), bits, "Gray")
    places = np.zeros(len(tree), np.int64)
    _number_in_preorder(tree.parents, tree.sizes, _children(tree, by_size=False).items, places)
    codes[:, 0] = places ^ places >> 1
    return codes


def fse(
    tree: Tree,
    bits: int | None = None,
    *,
    word_alignment: bool = True,
    children_sorting: bool = True,
    value_sorting: bool = True,
) -> Array:
    """FSE-Best: a child's code is its parent's, and then a short signature that no sibling has."""
    children = _children(tree, by_size=children_sorting)
    widths = _least_widths(tree)
    codes = _blank(tree, least_bits(tree), bits, "FSE")
    if word_alignment:
        worth = (tree.depths.max() - tree.depths) * np.log(tree.sizes)
        useful = np.where(widths > 0, np.minimum(children.sizes, 64), 0)  # a signature fits one word
        _widen(tree.parents, np.argsort(-worth, kind="stable"), useful, 64 * codes.shape[1], widths)
    ranks = np.zeros(len(tree), np.int64)  # among siblings
    ranks[children.items] = np.arange(len(children.items)) - children.starts[children.owners]
    signatures = np.zeros(len(tree), np.uint64)
    own_widths = widths[tree.parents]
    for width in np.unique(own_widths[own_widths > 0]).tolist():
        nodes = np.flatnonzero(own_widths == width)
        signatures[nodes] = (
            _sparsest(width, ranks[nodes].max() + 1)[ranks[nodes]] if value_sorting else ranks[nodes] + 1
        )
    _inherit(tree.parents, _ends(tree.parents, widths)[tree.parents] - own_widths, signatures, codes)
    return codes


def fse_base(tree: Tree, bits: int | None = None) -> Array:
    return fse(tree, bits, word_alignment=False, children_sorting=False, value_sorting=False)


def least_bits(tree: Tree) -> int:
    """The width of FSE-Base, which is the least that any FSE code of this tree needs."""
    return int(_ends(tree.parents, _least_widths(tree)).max())


def _has_one_root(tree: Tree) -> bool:
    return bool(np.count_nonzero(tree.depths == 1) == 1)


def _children(tree: Tree, *, by_size: bool) -> Ragged:
    """Each node's children: the largest branch first, or else in the random order of their hashes."""
    nodes = 1 + (np.arange(len(tree) - 1) if by_size else np.argsort(tree.hashes[1:]))
    return Ragged.grouped(tree.parents[nodes], nodes, len(tree))


def _least_widths(tree: Tree) -> Array:
    """The bits that tell k children from each other and from their parent: log2(k + 1), rounded up."""
    widths = np.frexp(np.bincount(tree.parents[1:], minlength=len(tree)))[1].astype(np.int64)
    if _has_one_root(tree):
        widths[0] = 0
    return widths


def _blank(tree: Tree, needed: int, bits: int | None, name: str) -> Array:
    """Codes of all zeros, `bits` wide or else just wide enough. Raises if `bits` is less than `needed`."""
    whole_words = max(-(-needed // 64), 1) * 64
    bits = bits or whole_words
    limits.check(
        len(tree) * max(bits, whole_words) / 8,
        limits.MATRIX_BYTES,
        f"the bytes of {name} codes of {max(bits, needed):,} bits",
    )
    if needed > bits:
        raise UsageError(
            f"The {name} codes of this hierarchy need {needed:,} bits, not {bits:,}. "
            f"Ask for {whole_words:,}, or use the fitted method."
        )
    return np.zeros((len(tree), bits // 64), np.uint64)


def _sparsest(width: int, count: int) -> Array:
    """The first signatures of a width, by their number of ones."""
    powers = [1 << bit for bit in range(width)]
    choices = chain.from_iterable(combinations(powers, ones) for ones in range(1, width + 1))
    return np.fromiter(map(sum, islice(choices, count)), np.uint64)


@kernel
def _ends(parents: Array, widths: Array) -> Array:
    """Where the signatures of each node's children end."""
    ends = widths.copy()
    for node in range(1, len(parents)):
        ends[node] += ends[parents[node]]
    return ends


@kernel
def _widen(parents: Array, by_worth: Array, useful: Array, bits: int, widths: Array) -> None:
    """Hand out spare bits, the worthiest node first, while the longest code through the node has room.

    A node is worth less than its parent, so nothing beneath it has been widened yet.
    """
    beneath, ends = np.zeros_like(widths), np.zeros_like(widths)
    for node in range(len(parents) - 1, 0, -1):
        beneath[parents[node]] = max(beneath[parents[node]], beneath[node] + widths[node])
    for node in by_worth:
        start = ends[parents[node]]
        widths[node] = max(widths[node], min(useful[node], bits - start - beneath[node]))
        ends[node] = start + widths[node]


@kernel
def _inherit(parents: Array, places: Array, signatures: Array, codes: Array) -> None:
    """Give each node its parent's code, with its own signature written in from bit `places[node]`."""
    for node in range(1, len(parents)):
        codes[node] = codes[parents[node]]
        word, shift = places[node] // 64, places[node] % 64
        codes[node, word] |= signatures[node] << np.uint64(shift)
        if shift and word + 1 < codes.shape[1]:
            codes[node, word + 1] |= signatures[node] >> np.uint64(64 - shift)


@kernel
def _number_in_preorder(parents: Array, sizes: Array, by_parent: Array, places: Array) -> None:
    following = np.zeros_like(places)
    for node in by_parent:
        places[node] = following[parents[node]]
        following[parents[node]] += sizes[node]
        following[node] = places[node] + 1
