"""Upper sets of a graph without loops: each is the union of its parents', and itself."""

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.hierarchy.walks import walk

_USUAL_SIZE = 32  # of an upper set: a first guess at the room needed
_WHAT = "the total size of the upper sets"


def upper_sets(parents: Ragged) -> Ragged:
    """Sorted upper sets of nodes that are numbered parents first. Linear in their total size."""
    count = len(parents)
    starts, items = np.zeros(count + 1, np.int64), np.empty(_USUAL_SIZE * count, np.int32)
    done = 0
    while (done := _merge_parents(parents.starts, parents.items, done, starts, items)) < count:
        filled = starts[done]
        # A sample tells how much room is needed, so that a hopeless ontology fills no memory.
        sample = np.linspace(0, count - 1, 64).astype(np.int32)
        expected = max(filled, count * np.mean([len(walk(parents, row).distances) for row in sample[:, None]]))
        limits.check(expected, limits.UPPER_SET_ENTRIES, _WHAT)
        larger = np.empty(int(max(1.1 * expected, 1.5 * len(items))), np.int32)
        larger[:filled] = items[:filled]
        items = larger
    return Ragged(starts, items[: starts[-1]])


@kernel
def _merge_parents(parent_starts: Array, parents: Array, first: int, starts: Array, items: Array) -> int:
    """Fill in rows from `first` on. Returns the first row for which there was no room.

    Each parent's sorted set is merged in turn into the node's own ("ours"), and the node itself comes last.
    """
    count = len(starts) - 1
    so_far = np.empty(count + 1, np.int32)
    for node in range(first, count):
        start = end = starts[node]
        for link in range(parent_starts[node], parent_starts[node + 1]):
            theirs, their_end = starts[parents[link]], starts[parents[link] + 1]
            if end + their_end - theirs >= len(items):
                return node
            ours, our_end = 0, end - start
            for place in range(our_end):
                so_far[place] = items[start + place]
            end = start
            while ours < our_end and theirs < their_end:
                our_item, their_item = so_far[ours], items[theirs]
                items[end] = min(our_item, their_item)
                # Advance past the smaller item, or both if equal, without a branch to mispredict.
                ours += our_item <= their_item
                theirs += their_item <= our_item
                end += 1
            for place in range(ours, our_end):
                items[end] = so_far[place]
                end += 1
            for place in range(theirs, their_end):
                items[end] = items[place]
                end += 1
        if end >= len(items):
            return node
        items[end] = node
        starts[node + 1] = end + 1
    return count
