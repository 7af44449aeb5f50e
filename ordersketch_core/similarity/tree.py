"""A hierarchy cut down to a tree, which is where every similarity code starts."""

from dataclasses import dataclass

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.strings import mixed
from ordersketch_core.hierarchy.graph import Hierarchy


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is an imagined top, and every other node a concept or a whole loop.

    Larger branches come first, so parents come before children. The order of rows plays no part.
    """

    parents: Array
    depths: Array
    sizes: Array  # the nodes in each branch
    hashes: Array  # of the id and the seed: they settle every tie
    rows: Array  # a concept of each node; meaningless for the top
    nodes: Array  # the node of each concept

    def __len__(self) -> int:
        return len(self.parents)


def cut_to_tree(hierarchy: Hierarchy, seed: int = 0, *, shallowest: bool = False) -> Tree:
    """Keep each concept's first stated parent, or with `shallowest` the one nearest to a top."""
    members = hierarchy.members
    count = len(members) + 1  # until they are reordered, node g + 1 is group g
    salt = mixed(np.array([seed % 2**64], np.uint64))
    hashes = mixed(hierarchy.ontology.id_index.hashes[: len(hierarchy)] + salt)
    rows = np.zeros(count, np.int32)  # of each group, the member with the least hash
    least = np.minimum.reduceat(hashes[members.items], members.starts[:-1])
    chosen = np.flatnonzero(hashes == least[hierarchy.group])
    rows[hierarchy.group[chosen] + 1] = chosen

    lower, upper = (hierarchy.group[ends] + 1 for ends in hierarchy.edges)
    links = np.flatnonzero(lower != upper)
    # Hashes settle ties: among parents equally near a top, or among a loop's members for whose link is first.
    children, stated_parents = hierarchy.edges
    tie_breakers = stated_parents if shallowest else children
    links = links[np.argsort(hashes[tie_breakers[links]], kind="stable")]
    links = links[np.argsort(lower[links], kind="stable")]
    parents, depths, sizes = np.zeros(count, np.int32), np.ones(count, np.int32), np.ones(count, np.int32)
    _hang(lower[links], upper[links], shallowest, parents, depths, sizes)

    hashes = np.concatenate([salt, least])
    order = np.lexsort((hashes, -sizes))
    place = np.empty(count, np.int32)
    place[order] = np.arange(count)
    return Tree(
        place[parents[order]],
        depths[order],
        sizes[order],
        hashes[order],
        rows[order],
        place[hierarchy.group + 1],
    )


@kernel
def _hang(lower: Array, upper: Array, shallowest: bool, parents: Array, depths: Array, sizes: Array) -> None:
    """Choose each node's parent from links sorted by child, and fill in the depths and branch sizes."""
    depths[0] = 0
    for link, child in enumerate(lower):
        if not parents[child] or (shallowest and depths[upper[link]] + 1 < depths[child]):
            parents[child], depths[child] = upper[link], depths[upper[link]] + 1
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
