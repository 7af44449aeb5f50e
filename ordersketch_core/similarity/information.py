"""Information content: minus the logarithm of the share of items that lie at or beneath a concept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.hierarchy.graph import Hierarchy


@dataclass(frozen=True, eq=False)
class Information:
    """The information content of one model's concepts, from `Model.information` or `read_information`."""

    hierarchy: Hierarchy
    by_group: Array


def from_hierarchy(hierarchy: Hierarchy) -> Information:
    """Each concept is one item."""
    return from_counts(hierarchy, np.arange(len(hierarchy)), np.ones(len(hierarchy)))


def from_counts(hierarchy: Hierarchy, rows: Array, counts: Array) -> Information:
    """Each concept has so many items of its own."""
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise UsageError("Counts must be numbers, and none below zero.")
    own = np.bincount(hierarchy.group[rows], counts, len(hierarchy.upper_sets))
    return _content(hierarchy, hierarchy.upper_sets, own)


def from_annotations(hierarchy: Hierarchy, items: pd.Series, rows: Array) -> Information:
    """Each item, such as a disease or a patient, has some concepts, and counts once for each of their hypernyms."""
    numbers, distinct = pd.factorize(items, use_na_sentinel=False)
    above = hierarchy.upper_sets.unions(Ragged.grouped(numbers, hierarchy.group[rows], len(distinct)))
    return _content(hierarchy, above, np.ones(len(distinct)))


def _content(hierarchy: Hierarchy, above: Ragged, weights: Array) -> Information:
    counts = np.zeros(len(hierarchy.upper_sets))
    total = _add_up(above.starts, above.items, weights.astype(np.float64), counts)
    if len(counts) and not total:
        raise UsageError("No concept has a count or an annotation.")
    # A concept that was never seen counts as seen once; with fractions, as often as the rarest.
    return Information(hierarchy, np.log(total / np.maximum(counts, counts[counts > 0].min(initial=1))))


@kernel
def _add_up(starts: Array, groups: Array, weights: Array, counts: Array) -> float:
    """Sums go in one order, so that rounding never gives a concept a larger count than its hypernym."""
    total = 0.0
    for item, weight in enumerate(weights):
        total += weight
        for group in groups[starts[item] : starts[item + 1]]:
            counts[group] += weight
    return total
