"""Breadth-first walks along links: every distance and chain that users see comes from here."""

from typing import NamedTuple

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.base.ragged import Ragged


class Walks(NamedTuple):
    reached: Ragged  # for each start, itself and then all that it reaches, nearest first
    distances: Array  # in links, for each of `reached.items`


def walk(neighbours: Ragged, origins: Array) -> Walks:
    """All that each origin reaches by following `neighbours`, and how far away it is."""
    parts = in_parallel(lambda part: _walk_from(neighbours, np.array(origins[part], np.int32)), len(origins))
    if len(parts) == 1:
        return parts[0]
    columns = zip(*((reached.sizes, reached.items, distances) for reached, distances in parts), strict=True)
    sizes, items, distances = map(np.concatenate, columns)
    return Walks(Ragged.sized(sizes, items), distances)


def _walk_from(neighbours: Ragged, origins: Array) -> Walks:
    """Run the kernel, and double its output arrays whenever it stops for lack of room."""
    starts = np.zeros(len(origins) + 1, np.int64)
    seen = np.zeros(len(neighbours), np.bool_)
    found = np.empty((2, len(neighbours) + 32 * len(origins)), np.int32)  # nodes, and their distances
    done = 0
    while (done := _walk(neighbours.starts, neighbours.items, origins, done, seen, starts, *found)) < len(origins):
        limits.check(starts[done], limits.UPPER_SET_ENTRIES, "the total size of the upper sets")
        larger = np.empty((2, 2 * found.shape[1]), np.int32)
        larger[:, : starts[done]] = found[:, : starts[done]]
        found = larger
    return Walks(Ragged(starts, found[0, : starts[-1]]), found[1, : starts[-1]])


def shortest_chain(neighbours: Ragged, origin: int, goal: int) -> list[int]:
    """The nodes from `origin` to `goal`, both included; empty if `goal` cannot be reached."""
    came_from = {origin: origin}
    queue = [origin]
    for node in queue:
        if node == goal:
            chain = [goal]
            while chain[-1] != origin:
                chain.append(came_from[chain[-1]])
            return chain[::-1]
        for neighbour in neighbours[node].tolist():
            if neighbour not in came_from:
                came_from[neighbour] = node
                queue.append(neighbour)
    return []


@kernel
def _walk(
    link_starts: Array,
    neighbours: Array,
    origins: Array,
    first: int,
    seen: Array,
    starts: Array,
    reached: Array,
    distances: Array,
) -> int:
    """Walk from each origin from `first` on. Returns the first one that might not have had room."""
    for position in range(first, len(origins)):
        head = starts[position]
        if head + len(seen) > len(reached):
            return position
        reached[head], distances[head] = origins[position], 0
        seen[origins[position]] = True
        end = head + 1  # reached[head:end] is the queue
        while head < end:
            for link in range(link_starts[reached[head]], link_starts[reached[head] + 1]):
                if not seen[neighbours[link]]:
                    reached[end], distances[end] = neighbours[link], distances[head] + 1
                    seen[neighbours[link]] = True
                    end += 1
            head += 1
        for place in range(starts[position], end):
            seen[reached[place]] = False
        starts[position + 1] = end
    return len(origins)
