"""Keep links one by one, and refuse each that would close a loop with those kept before it."""

from collections.abc import Iterable, Iterator, Sequence

Link = tuple[int, int]  # child, parent

_MOST_FOR_BITS = 20_000  # nodes; the bits take the square of this


def closing_links(links: Sequence[Link], count: int) -> list[Link]:
    """The refused links among `count` nodes. No loop is left without them, and each would make one.

    >>> closing_links([(0, 1), (1, 2), (2, 0), (0, 2)], 3)
    [(2, 0)]
    """
    dense = len(links) > 2 * count
    if dense and count <= _MOST_FOR_BITS:
        return list(_by_bits(links, count))
    return list(_by_search(links, count))


def _by_bits(links: Iterable[Link], count: int) -> Iterator[Link]:
    """Keep all that is above and below each node up to date. Quick however dense the links are."""
    above = [1 << node for node in range(count)]
    below = above.copy()
    for child, parent in links:
        if above[parent] >> child & 1:
            yield child, parent
            continue
        raised, lowered = above[parent] & ~above[child], below[child] & ~below[parent]
        for sets, nodes, gained in ((above, lowered, above[parent]), (below, raised, below[child])):
            while nodes:
                node = nodes.bit_length() - 1
                sets[node] |= gained
                nodes ^= 1 << node


def _by_search(links: Iterable[Link], count: int) -> Iterator[Link]:
    """Search from both ends in turn, until they meet or one runs out. Quick where links are few."""
    parents: list[list[int]] = [[] for _ in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    for child, parent in links:
        # Each search has its nodes to visit, its nodes seen, and the links that it follows.
        ours, theirs = ([parent], {parent}, parents), ([child], {child}, children)
        while ours[0]:
            waiting, seen, neighbours = ours
            found = [node for node in neighbours[waiting.pop()] if node not in seen]
            if not theirs[1].isdisjoint(found):
                yield child, parent
                break
            seen.update(found)
            waiting += found
            ours, theirs = theirs, ours
        else:
            parents[child].append(parent)
            children[parent].append(child)
