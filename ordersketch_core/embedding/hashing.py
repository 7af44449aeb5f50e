"""The random choices behind every embedding. They depend on a concept's id and the seed alone.

Users keep exported vectors, so nothing here may ever give another result.
"""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import mixed
from ordersketch_core.hierarchy.graph import Hierarchy

_GOLDEN_GAMMA = 0x9E3779B97F4A7C15  # with it, the salt is the first output of SplitMix64 for the seed


def representatives(hierarchy: Hierarchy) -> Array:
    """The concept that stands for each group: in a loop, the one with the smallest id."""
    members = hierarchy.members
    chosen = members.items[members.starts[:-1]]
    loops = np.flatnonzero(hierarchy.is_loop)
    looped = members.take(loops)
    by_id = np.argsort(hierarchy.ontology.ids.take(looped.items).to_numpy(zero_copy_only=False))
    _, first = np.unique(looped.owners[by_id], return_index=True)
    chosen[loops] = looped.items[by_id[first]]
    return chosen


def group_hashes(hierarchy: Hierarchy, seed: int) -> Array:
    """A 64-bit hash for each group, from its representative's id and the seed."""
    salt = mixed(np.array([(seed + _GOLDEN_GAMMA) % 2**64], np.uint64))
    return mixed(hierarchy.ontology.id_index.hashes[representatives(hierarchy)] + salt)
