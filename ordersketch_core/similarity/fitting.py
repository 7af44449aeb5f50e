"""Bit codes whose Hamming distances are fitted, by least squares, to exact distances.

A sample of concepts, the *anchors*, is fitted first, against itself. Every concept then starts from
its parent's code, flips the bit of its own link, and flips others while that lessens its squared
error against the anchors. With the anchors' bits as signs S, that error depends on a concept's
distances d only through the projections d @ S, so a flip costs the same however many anchors there are.
A bit's *slope* is half the derivative of the error with respect to that bit.
"""

from typing import NamedTuple

import numpy as np

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, kernel
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.tree import Tree, cut_to_tree

# These settings were chosen on random WordNet pairs and a synthetic ontology (docs/similarity-codes.md).
_FEWEST_ANCHORS, _MOST_ANCHORS = 128, 1536
_WORK = 1e9  # the budget for anchors: exact distances, times the mean depth that each one walks
_PAIRS_AT_ONCE = 2_000_000
_SWEEPS = 4
_MEAN_SHARE = 0.3  # of the bits, that should differ at the mean distance
_SLACK = 0.15  # the share of the mean distance that takes no bits; it helps far pairs, and blurs near ones
_UNLINKED_WEIGHT = 0.02  # in the draw of anchors, of a concept without links; a leaf has 1
_MOST_BITS = 512  # more add time and no accuracy, so they stay clear


class _Error(NamedTuple):
    """The terms of the slopes that depend only on the anchors: slopes = base + code @ overlaps - projections."""

    signs: Array  # for each anchor and bit: 1 if clear, -1 if set
    overlaps: Array  # signs.T @ signs: what setting a bit adds to the slopes
    base: Array  # the slopes with no bit set and all target distances 0


def fitted(measures: Measures, bits: int, seed: int) -> Array:
    """A code for each concept."""
    if bits > _MOST_BITS:
        return np.pad(fitted(measures, _MOST_BITS, seed), ((0, 0), (0, (bits - _MOST_BITS) // 64)))
    tree = cut_to_tree(measures.hierarchy, seed, shallowest=True)
    codes = np.zeros((len(tree), bits // 64), np.uint64)
    if len(tree) <= 2:
        return codes[tree.nodes]
    progress.report("Fitting similarity codes", 0)
    irregular = _irregular(measures, tree)
    anchors = _choose_anchors(tree, int(np.count_nonzero(irregular)))
    anchor_rows = tree.rows[anchors]
    distances = _distances(measures, anchor_rows, anchor_rows)
    mean = float(distances.mean(dtype=np.float64))
    slack = _SLACK * mean * min(1, 128 / bits)  # wide codes have less need of it
    scale = _MEAN_SHARE * bits / (mean - slack)  # bits for each link of distance
    # In a hierarchy too deep for a bit a link, only the links of some levels get one.
    share = min(scale, 1)
    gets_a_bit = np.floor(share * tree.depths) > np.floor(share * (tree.depths - 1))
    own_bits = _assign_own_bits(tree.parents, tree.sizes, gets_a_bit, codes)
    targets = np.round(scale * (distances - slack))
    error = _fit_anchors(codes[anchors], own_bits[anchors], tree.hashes[anchors], targets)

    # Only irregular nodes and the anchors' hypernyms are measured. Any other node is one link further than its
    # parent from every anchor, so its distances are those of its source, the nearest measured node, plus `steps`.
    irregular[tree.nodes[measures.hierarchy.above(anchor_rows).reached.items]] = True
    measured = np.flatnonzero(irregular)
    sources = _nearest_above(tree.parents, irregular)
    steps = tree.depths - tree.depths[sources]
    order = np.argsort(sources, kind="stable")[1:]  # by source, without the top
    places = np.searchsorted(measured, sources[order])
    per_step = scale * error.signs.sum(axis=0)
    at_once = _PAIRS_AT_ONCE // max(len(anchors), bits)
    for first in range(0, len(measured), at_once):
        progress.report("Fitting similarity codes", first / len(measured))
        projections = _distances(measures, tree.rows[measured[first : first + at_once]], anchor_rows) @ error.signs
        slopes = error.base + slack * per_step - scale * projections
        part = slice(*np.searchsorted(places, [first, first + at_once]))
        _fit_downwards(
            order[part],
            places[part] - first,
            tree.parents,
            steps,
            own_bits,
            tree.hashes,
            slopes,
            per_step,
            error.overlaps,
            codes,
        )
    return codes[tree.nodes]


def _irregular(measures: Measures, tree: Tree) -> Array:
    """The nodes whose distances do not follow from one parent's."""
    looped = measures.hierarchy.in_loop(tree.rows)
    irregular = (measures.hierarchy.parents.sizes[tree.rows] != 1) | looped | looped[tree.parents]
    irregular[0] = False
    return irregular


def _choose_anchors(tree: Tree, irregular: int) -> Array:
    """A sample that leans to broad concepts, whose errors others inherit, and away from unlinked ones."""
    depth = tree.depths.mean()
    affordable = int(_WORK / (depth * (irregular + _MOST_ANCHORS * depth)))
    weights = np.where((tree.depths == 1) & (tree.sizes == 1), _UNLINKED_WEIGHT, np.minimum(tree.sizes, 100) ** 0.25)
    order = np.argsort((tree.hashes / weights)[1:], kind="stable")
    return 1 + order[: np.clip(affordable, _FEWEST_ANCHORS, _MOST_ANCHORS)]


def _distances(measures: Measures, xs: Array, ys: Array) -> Array:
    """As whole numbers in floats, whose products are quick and the same in any order of adding."""
    distances = measures.distances(np.repeat(xs, len(ys)), np.tile(ys, len(xs)))
    return distances.reshape(len(xs), -1).astype(np.float32)


def _fit_anchors(codes: Array, own_bits: Array, hashes: Array, targets: Array) -> _Error:
    """Fit the anchors' codes, in place, to the `targets`: the Hamming distances wanted among them."""
    ones = np.unpackbits(codes.view(np.uint8), axis=1, bitorder="little").astype(np.float32)
    signs = 1 - 2 * ones
    error = _Error(signs, signs.T @ signs, ones.sum(axis=1) @ signs)
    projections = signs.T @ targets
    for _ in range(_SWEEPS):
        _sweep(codes, own_bits, hashes, targets, projections, *error)
    return error


@helper
def _is_set(code: Array, bit: int) -> bool:
    return code[bit >> 6] >> np.uint64(bit & 63) & np.uint64(1) != 0


@helper
def _flip(code: Array, bit: int) -> None:
    code[bit >> 6] ^= np.uint64(1) << np.uint64(bit & 63)


@helper
def _add(totals: Array, times: float, values: Array) -> None:
    for place in range(len(totals)):
        totals[place] += np.float32(times) * values[place]


@helper
def _descend(code: Array, own_bit: int, node_hash: np.uint64, slopes: Array, overlaps: Array) -> None:
    """Flip bits while one lessens the error. The own bit stays, to tell the concept from its parent."""
    bits = len(slopes)
    # A flip changes the error by 2 * direction * slope + the number of anchors, which is overlaps[0, 0].
    threshold = -overlaps[0, 0] / 2
    for bit in range(bits):
        if _is_set(code, bit):
            _add(slopes, 1.0, overlaps[bit])
    bit = int(np.int64(node_hash % np.uint64(bits)))  # a random start, or all nodes would flip the same bits
    unchanged = 0
    for _ in range(8 * bits):
        direction = -1.0 if _is_set(code, bit) else 1.0
        unchanged += 1
        if direction * slopes[bit] < threshold and bit != own_bit:
            _flip(code, bit)
            _add(slopes, direction, overlaps[bit])
            unchanged = 0
        if unchanged == bits:
            break
        bit = bit + 1 if bit + 1 < bits else 0


@kernel
def _sweep(
    codes: Array,
    own_bits: Array,
    hashes: Array,
    targets: Array,
    projections: Array,
    signs: Array,
    overlaps: Array,
    base: Array,
) -> None:
    """Refit each anchor in turn, and update `projections`, `signs`, `overlaps` and `base` to match its new code."""
    bits = len(base)
    for anchor, own in enumerate(signs):
        _descend(codes[anchor], int(own_bits[anchor]), hashes[anchor], base - projections[:, anchor], overlaps)
        _add(base, (own.sum() - bits) / 2, own)  # take out this anchor's old term
        for bit in range(bits):
            if _is_set(codes[anchor], bit) != (own[bit] < 0):
                own[bit] = -own[bit]
                _add(projections[bit], 2 * own[bit], targets[anchor])
                _add(overlaps[bit], 2 * own[bit], own)
                overlaps[bit, bit] = len(codes)
                for other in range(bits):
                    overlaps[other, bit] = overlaps[bit, other]
        _add(base, (bits - own.sum()) / 2, own)  # put in its new one


@kernel
def _fit_downwards(
    nodes: Array,
    places: Array,
    parents: Array,
    steps: Array,
    own_bits: Array,
    hashes: Array,
    measured_slopes: Array,
    per_step: Array,
    overlaps: Array,
    codes: Array,
) -> None:
    """Fit each node from its parent's code. `places` gives the row of its source in `measured_slopes`."""
    slopes = np.empty_like(per_step)
    for position, node in enumerate(nodes):
        for word in range(codes.shape[1]):
            codes[node, word] = codes[parents[node], word]
        if own_bits[node] >= 0:
            _flip(codes[node], int(own_bits[node]))
        for bit in range(len(slopes)):
            slopes[bit] = measured_slopes[places[position], bit] - np.float32(steps[node]) * per_step[bit]
        _descend(codes[node], int(own_bits[node]), hashes[node], slopes, overlaps)


@kernel
def _assign_own_bits(parents: Array, sizes: Array, wanted: Array, codes: Array) -> Array:
    """Give each wanted node, larger branches first, the least used bit that its parent lacks. Others get -1."""
    loads, own_bits = np.zeros(64 * codes.shape[1], np.int64), np.full(len(parents), -1)
    for node in range(1, len(parents)):
        code = codes[node]
        for word in range(len(code)):
            code[word] = codes[parents[node], word]
        if wanted[node]:
            best, least = 0, 2**62
            for bit in range(len(loads)):
                if loads[bit] < least and not _is_set(code, bit):
                    best, least = bit, loads[bit]
            _flip(code, best)
            own_bits[node], loads[best] = best, loads[best] + sizes[node]
    return own_bits


@kernel
def _nearest_above(parents: Array, marked: Array) -> Array:
    """For each node, itself if marked, else its nearest marked ancestor, or the top."""
    nearest = np.arange(len(parents))
    for node in range(1, len(parents)):
        if not marked[node]:
            nearest[node] = nearest[parents[node]]
    return nearest
