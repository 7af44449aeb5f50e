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

    Larger branches come first, so parents come before children. Rows have no say in the order.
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
    """Keep each concept's first stated parent, or else the one nearest to a top."""
    members, count = hierarchy.members, len(hierarchy.members) + 1
    salt = mixed(np.array([seed % 2**64], np.uint64))
    hashes = mixed(hierarchy.ontology.id_index.hashes[: len(hierarchy)] + salt)
    rows = np.zeros(count, np.int32)
    least = np.minimum.reduceat(hashes[members.items], members.starts[:-1])
    chosen = np.flatnonzero(hashes == least[hierarchy.group])
    rows[hierarchy.group[chosen] + 1] = chosen

    lower, upper = (hierarchy.group[ends] + 1 for ends in hierarchy.edges)
    links = np.flatnonzero(lower != upper)
    # A loop has no first link of its own, so its members take turns by hash.
    links = links[np.argsort(hashes[hierarchy.edges[1 if shallowest else 0][links]], kind="stable")]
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
    depths[0] = 0
    for link, child in enumerate(lower):
        if not parents[child] or (shallowest and depths[upper[link]] + 1 < depths[child]):
            parents[child], depths[child] = upper[link], depths[upper[link]] + 1
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
