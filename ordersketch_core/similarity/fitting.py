"""Bit codes whose Hamming distances are fitted, by least squares, to exact distances.

A sample of concepts, the *anchors*, is fitted first, against itself. Every concept then starts from
its parent's code, flips the bits of its own link, and flips more while that lessens its squared
error against the anchors. With the anchors' bits as signs S, that error depends on a concept's
distances d only through its *pull* d @ S, so a flip costs the same however many anchors there are.
"""

import numpy as np

from ordersketch_core import progress
from ordersketch_core.arrays import Array
from ordersketch_core.arrays.kernels import helper, kernel
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.tree import Tree, cut_to_tree

_ANCHORS = (128, 1536)  # the fewest and the most
_WORK = 1e9  # exact distances, times the mean depth that each one walks
_PAIRS_AT_ONCE = 2_000_000
_SWEEPS, _BATCHES = 6, 8
_BITS_PER_MEAN_DISTANCE = 0.22  # as a share of the width; beyond it, too many links share a bit
_BIAS = 0.5
_WHOLE = True


def fitted(measures: Measures, bits: int, seed: int) -> Array:
    """A code for each concept."""
    tree = cut_to_tree(measures.hierarchy, seed, shallowest=True)
    codes = np.zeros((len(tree), bits // 64), np.uint64)
    if len(tree) <= 2:
        return codes[tree.nodes]
    progress.report("Fitting similarity codes", 0)
    irregular = _irregular(measures, tree)
    anchors = _choose_anchors(tree, np.count_nonzero(irregular))
    distances = _distances(measures, tree.rows[anchors], tree.rows[anchors])
    scale = _BITS_PER_MEAN_DISTANCE * bits / float(distances.mean(dtype=np.float64))
    scale = max(1, round(scale)) if scale > 0.7 else scale
    lengths = np.diff(np.floor(scale * np.stack([tree.depths - 1, tree.depths])), axis=0)[0].astype(np.int32)
    _spread(tree.parents, tree.sizes, lengths, codes)
    links = codes ^ codes[tree.parents]
    anchor_codes = _fit_anchors(codes[anchors], tree.hashes[anchors], distances, scale)

    # Any other concept is one link further than its parent from every anchor, so it needs no measuring.
    irregular[tree.nodes[measures.hierarchy.above(tree.rows[anchors]).reached.items]] = True
    measured = np.flatnonzero(irregular)
    sources = _nearest_above(tree.parents, irregular)
    order = np.argsort(sources, kind="stable")[1:]
    steps, places = tree.depths - tree.depths[sources], np.searchsorted(measured, sources[order])
    signs, overlaps, base = _errors(anchor_codes)
    per_step, at_once = scale * signs.sum(axis=0), _PAIRS_AT_ONCE // max(len(anchors), bits) + 1
    for first in range(0, len(measured), at_once):
        progress.report("Fitting similarity codes", first / len(measured))
        pulls = _distances(measures, tree.rows[measured[first : first + at_once]], tree.rows[anchors]) @ signs
        part = slice(*np.searchsorted(places, [first, first + at_once]))
        _fit_downwards(
            order[part],
            places[part] - first,
            tree.parents,
            steps,
            links,
            tree.hashes,
            base - scale * pulls,
            per_step,
            overlaps,
            codes,
        )
    return codes[tree.nodes]


def _irregular(measures: Measures, tree: Tree) -> Array:
    """The nodes whose distances do not follow from one parent's."""
    hierarchy = measures.hierarchy
    looped = hierarchy.in_loop(tree.rows)
    irregular = (hierarchy.parents.sizes[tree.rows] != 1) | looped | looped[tree.parents] & (tree.parents > 0)
    irregular[0] = False
    return irregular


def _choose_anchors(tree: Tree, measured: int) -> Array:
    """A sample that leans to broad concepts: people ask about them more, and others inherit their errors."""
    count = int(
        np.clip(_WORK / (tree.depths.mean() * (measured + _ANCHORS[1] * tree.depths.mean())), *_ANCHORS)
    )
    luck = (tree.hashes[1:] >> np.uint64(11)) / np.minimum(tree.sizes[1:], 100) ** _BIAS
    return 1 + np.argsort(luck, kind="stable")[:count]


def _distances(measures: Measures, xs: Array, ys: Array) -> Array:
    """As whole numbers in floats, whose products are quick and the same in any order of adding."""
    return (
        measures.distances(np.repeat(xs, len(ys)), np.tile(ys, len(xs)))
        .reshape(len(xs), -1)
        .astype(np.float32)
    )


def _errors(anchor_codes: Array) -> tuple[Array, Array, Array]:
    """The anchors' signs, what setting a bit adds to the slopes of the error, and the slopes with none set."""
    ones = np.unpackbits(anchor_codes.view(np.uint8), axis=1, bitorder="little").astype(np.float32)
    signs = 1 - 2 * ones
    return signs, signs.T @ signs, ones.sum(axis=1) @ signs


def _fit_anchors(codes: Array, hashes: Array, distances: Array, scale: float) -> Array:
    """A few at a time, since all at once would each mend the same error and overshoot."""
    for turn in range(_SWEEPS * _BATCHES):
        batch = slice(turn % _BATCHES, None, _BATCHES)
        signs, overlaps, base = _errors(codes)
        moved = codes[batch].copy()
        _fit_each(moved, hashes[batch].copy(), base - scale * (distances[batch] @ signs), overlaps)
        codes[batch] = moved
    return codes


@helper
def _is_set(code: Array, bit: int) -> bool:
    return code[bit >> 6] >> np.uint64(bit & 63) & np.uint64(1) != 0


@helper
def _flip(code: Array, bit: int) -> None:
    code[bit >> 6] ^= np.uint64(1) << np.uint64(bit & 63)


@helper
def _descend(code: Array, luck: np.uint64, slopes: Array, overlaps: Array) -> None:
    """Flip bits while one lessens the error. Each concept starts at its own bit, lest all choose the same."""
    bits, threshold = len(slopes), -overlaps[0, 0] / 2
    for bit in range(bits):
        if _is_set(code, bit):
            for other in range(bits):
                slopes[other] += overlaps[bit, other]
    bit, unchanged = int(np.int64(luck % np.uint64(bits))), 0
    for _ in range(8 * bits):
        direction = np.float32(1 - 2 * _is_set(code, bit))
        unchanged += 1
        if direction * slopes[bit] < threshold:
            _flip(code, bit)
            unchanged = 0
            for other in range(bits):
                slopes[other] += direction * overlaps[bit, other]
        if unchanged == bits:
            break
        bit = bit + 1 if bit + 1 < bits else 0


@kernel
def _fit_each(codes: Array, hashes: Array, slopes: Array, overlaps: Array) -> None:
    for position in range(len(codes)):
        _descend(codes[position], hashes[position], slopes[position], overlaps)


@kernel
def _fit_downwards(
    nodes: Array,
    places: Array,
    parents: Array,
    steps: Array,
    links: Array,
    hashes: Array,
    measured_slopes: Array,
    per_step: Array,
    overlaps: Array,
    codes: Array,
) -> None:
    slopes = np.empty_like(per_step)
    for position, node in enumerate(nodes):
        for word in range(codes.shape[1]):
            codes[node, word] = codes[parents[node], word] ^ links[node, word]
        for bit in range(len(slopes)):
            slopes[bit] = measured_slopes[places[position], bit] - np.float32(steps[node]) * per_step[bit]
        _descend(codes[node], hashes[node], slopes, overlaps)


@kernel
def _spread(parents: Array, sizes: Array, lengths: Array, codes: Array) -> None:
    """Give each link, the larger branches first, the least used bits that its parent lacks."""
    loads = np.zeros(64 * codes.shape[1], np.int64)
    for node in range(1, len(parents)):
        code = codes[node]
        for word in range(len(code)):
            code[word] = codes[parents[node], word]
        for _ in range(lengths[node] if sizes[node] < sizes[0] - 1 else 0):
            best, least = 0, 2**62
            for bit in range(len(loads)):
                if loads[bit] < least and not _is_set(code, bit):
                    best, least = bit, loads[bit]
            _flip(code, best)
            loads[best] += sizes[node]


@kernel
def _nearest_above(parents: Array, marked: Array) -> Array:
    nearest = np.arange(len(parents))
    for node in range(1, len(parents)):
        if not marked[node]:
            nearest[node] = nearest[parents[node]]
    return nearest
