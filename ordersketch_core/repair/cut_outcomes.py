"""The links that could be cut in place of another, and what each would do to the hierarchy."""

from collections.abc import Iterable, Mapping
from math import log1p
from statistics import fmean
from typing import NamedTuple

from ordersketch_core.repair.feedback_links import Link

_MOST_ABOVE, _MOST_MEMBERS = 300, 40  # a cut is not reviewed among more concepts than these


class Outcome(NamedTuple):
    """What would follow from cutting one link."""

    orphaned: float  # 1 if the child has no parent left
    parents_left: float  # log(1 + count), as is `redundant`
    lost_by_child: float  # its share of the hypernyms above the loop
    lost_by_all: float  # the same, as a mean over the members
    loses_nothing: float
    redundant: float  # links that other links imply
    any_redundant: float


def outcomes(parents: Mapping[int, set[int]], child: int, parent: int) -> dict[Link, Outcome]:
    """A link that has been cut, and each link that could be cut in its place, with what would follow.

    `parents` must hold no loop. Nothing is returned if the cut is needless or too much is involved.
    """
    above = _upper_sets(parents, parent)
    if child not in above:
        return {}
    bit = {node: 1 << place for place, node in enumerate(above)}
    loop = [node for node, upper in above.items() if upper & bit[child]]  # parents first
    if len(loop) > _MOST_MEMBERS:
        return {}
    members = set(loop)
    beyond = above[parent] & ~sum(bit[member] for member in loop)  # the hypernyms above the loop
    total = beyond.bit_count() or 1

    def outcome_of(cut: Link, parents_first: list[int]) -> Outcome:
        """Rebuild the members' upper sets with the original link restored and `cut` removed."""
        upper = dict(above)
        redundant = 0
        lost = []
        for node in parents_first:
            kept = parents[node] | {parent} if node == child else parents[node]
            if node == cut[0]:
                kept = kept - {cut[1]}
            implied = direct = 0
            for other in kept:
                implied |= upper[other] ^ bit[other]
                direct |= bit[other]
            upper[node] = implied | direct | bit[node]
            redundant += (implied & direct).bit_count()
            lost.append((beyond & ~upper[node]).bit_count() / total)
        left = len(parents[cut[0]])
        if cut[1] in parents[cut[0]]:
            left -= 1
        return Outcome(left == 0, log1p(left), lost[0], fmean(lost), not lost[0], log1p(redundant), redundant > 0)

    found = {}
    crossing = 0  # the links from loop[at:] up to loop[:at]
    for at, member in enumerate(loop):
        # If only one link crosses, cutting it also ends the loop, and loop[at:] then comes first.
        if at == 0 or crossing == 1:
            cut = member, loop[at - 1]
            found[cut] = outcome_of(cut, loop[at:] + loop[:at])
        crossing += sum(member in parents[other] for other in loop[at:])
        crossing -= len(parents[member] & members)
    return found


def _upper_sets(parents: Mapping[int, Iterable[int]], start: int) -> dict[int, int]:
    """The nodes from `start` up, parents first, each with its upper set as bits. Empty if too many."""
    above: dict[int, int] = {}
    path = [(start, iter(parents[start]))]
    while path:
        if len(path) + len(above) > _MOST_ABOVE:
            return {}
        node, untried = path[-1]
        for parent in untried:
            if parent not in above:
                path.append((parent, iter(parents[parent])))
                break
        else:
            upper = 1 << len(above)
            for parent in parents[node]:
                upper |= above[parent]
            above[path.pop()[0]] = upper
    return above
