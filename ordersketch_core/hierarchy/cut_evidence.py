"""What speaks against each link of a loop, and how much it weighs.

The weights are log odds, fitted on wrong links planted in HPO: ``python -m benchmarks.cuts --fit``.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log1p
from statistics import fmean
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, repeated, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology import EDIT, IS_A
from ordersketch_core.terms import normalise

# Each clue's weight at first sight, and on review, when the loop's other cuts have been made.
WEIGHTS = {
    "child: parents": (1.98, 2.10),
    "child: one parent": (0.40, 1.01),
    "child: a parent outside": (1.04, 0.77),
    "child: children": (-0.91, -1.04),
    "child: one child": (-0.42, -0.54),
    "child: concepts beneath": (0.44, 0.31),
    "child: label length": (0.79, 0.54),
    "parent: parents": (-2.02, -2.41),
    "parent: one parent": (-0.33, -0.28),
    "parent: a parent outside": (0.15, 0.20),
    "parent: children": (0.69, 0.89),
    "parent: one child": (1.67, 1.62),
    "parent: concepts beneath": (-1.25, -1.41),
    "parent: label length": (0.62, 0.36),
    "parent is farther from a root": (0.33, 0.13),
    "parent is nearer to a root": (-0.77, -0.20),
    "parent is farther from the heaviest": (0.24, 0.22),
    "the same, where there is no root": (0.27, 0.15),
    "weight of a child with one parent": (0.38, 0.48),
    "share of child's words": (-4.49, -3.85),
    "share of parent's words": (-2.20, -1.34),
    "all of child's words": (2.59, 2.12),
    "all of parent's words": (-1.28, -1.55),
    "any shared word": (0.37, -0.01),
    # The fields of `Outcome`, which only a review knows.
    "orphaned": (0.00, -2.85),
    "parents left": (0.00, -1.57),
    "lost by child": (0.00, 0.37),
    "lost by all": (0.00, 1.38),
    "loses nothing": (0.00, 0.72),
    "redundant": (0.00, -3.75),
    "any redundant": (0.00, -0.93),
}
FIRST_SIGHT, ON_REVIEW = np.array([*WEIGHTS.values()]).T
# These three are set by judgement: no public ontology records which of its edits were mistakes.
_MERGED, _EDITED, _EDITED_LAST = 2.0, 6.0, 6.0
_STEM = 6  # letters of a word that count, so that "arteries" meets "arterial"
_MOST_ABOVE, _MOST_MEMBERS = 300, 40  # a cut is not reviewed among more concepts than these


class Outcome(NamedTuple):
    """What would follow from cutting one link."""

    orphaned: float  # 1 if the child has no parent left
    parents_left: float
    lost_by_child: float  # its share of the hypernyms above the loop
    lost_by_all: float
    loses_nothing: float
    redundant: float  # links that other links imply
    any_redundant: float


class Tangle:
    """One loop and all above it. Members are numbered by id, so that no order of rows can matter.

    Link ``i`` leads from ``child[i]`` up to ``parent[i]``. Links to oneself are kept apart.
    """

    def __init__(self, hierarchy: Hierarchy, rows: Array) -> None:
        self.hierarchy, survey = hierarchy, _survey(hierarchy)
        members = sorted(zip(hierarchy.ontology.ids.take(rows).to_pylist(), rows.tolist(), strict=True))
        self.ids, self.rows = [id for id, _ in members], np.array([row for _, row in members])
        labels = hierarchy.ontology.labels.take(self.rows)
        self.labels: list[str] = labels.to_pylist()
        named = zip(normalise(labels).to_pylist(), self.labels, self.ids, strict=True)
        self.terms: list[str] = [term if label != id else "" for term, label, id in named]
        self.words = [{word[:_STEM] for word in term.split()} for term in self.terms]

        number = {row: member for member, (_, row) in enumerate(members)}
        self.parents: dict[int, set[int]] = {member: set() for member in range(len(rows))}  # cuts change it
        self.self_linked: list[int] = []
        inner = []
        stated = survey.links.take(self.rows)
        uppers = hierarchy.edges[1][stated.items].tolist()
        for child, row, link in zip(stated.owners.tolist(), uppers, stated.items.tolist(), strict=True):
            parent = number[row] if row in number else ~int(hierarchy.group[row])
            if parent == child:
                self.self_linked.append(child)
                continue
            self.parents[child].add(parent)
            if parent >= 0:
                inner.append((child, parent, link))
        self._add_groups_above()
        inner.sort()
        self.links = {(child, parent): link for link, (child, parent, _) in enumerate(inner)}
        self.child, self.parent, positions = np.array(inner, np.int64).reshape(-1, 3).T
        self.origins: list[str] = survey.origins.take(positions).to_pylist()

        # What hangs beneath each member, leaving out the other members.
        below = hierarchy.children.take(self.rows)
        outside = hierarchy.group[below.items] != hierarchy.group[rows[0]]
        self.children = np.bincount(below.owners, outside, len(rows))
        self.beneath = np.bincount(below.owners, outside * survey.beneath[below.items], len(rows))

    def _add_groups_above(self) -> None:
        """A group above the loop is one node, with a negative number."""
        waiting = [node for parents in self.parents.values() for node in parents if node < 0]
        for node in waiting:
            if node not in self.parents:
                self.parents[node] = {~group for group in self.hierarchy.group_parents[~node].tolist()}
                waiting += self.parents[node]

    def clues(self) -> Array:
        """For each link, the clues that need no cut to be tried, in the order of `WEIGHTS`."""
        count, child, parent = len(self.ids), self.child, self.parent
        below = defaultdict(list)
        for node, parents in self.parents.items():
            for upper in parents:
                below[upper].append(node)
        inner_parents = np.bincount(child, minlength=count)
        parent_counts = np.array([len(self.parents[member]) for member in range(count)])
        children = self.children + np.bincount(parent, minlength=count)
        mass = self.beneath + children
        # Where the root itself is in the loop, the member with most beneath it is the best guess at the top.
        heaviest = np.flatnonzero(mass == mass.max()).tolist()
        roots = [node for node, parents in self.parents.items() if not parents]
        depths = [_depths(below, tops, count) for tops in (roots, heaviest)]
        rooted_rise, heavy_rise = (np.clip(depth[parent] - depth[child], -1, 2) for depth in depths)
        own_words = np.array([len(words) for words in self.words]).clip(1)
        shared = np.array([len(self.words[lower] & self.words[upper]) for lower, upper in self.links])
        ends = np.array(
            [
                np.log(parent_counts),
                parent_counts == 1,
                parent_counts > inner_parents,
                np.log(children),
                children == 1,
                np.log1p(self.beneath),
                np.log1p([len(term) for term in self.terms]),
            ]
        )
        between = [
            rooted_rise,
            rooted_rise < 0,
            heavy_rise,
            heavy_rise * (not roots),
            np.log(mass[child] / mass.max()) * (parent_counts[child] == 1),
            shared / own_words[child],
            shared / own_words[parent],
            shared == own_words[child],
            shared == own_words[parent],
            shared > 0,
        ]
        return np.vstack([ends[:, child], ends[:, parent], between]).T

    def blame(self) -> Array:
        """For each link, the weight of where it came from."""
        edits = sorted({edit_number(origin) for origin in set(self.origins)} - {0})
        weights = {"": 0.0} | {
            f"{EDIT}{number}": _EDITED + _EDITED_LAST * rank / len(edits)
            for rank, number in enumerate(edits, 1)
        }
        return np.array([weights.get(origin, _MERGED) for origin in self.origins])

    def outcomes(self, child: int, parent: int) -> dict[tuple[int, int], Outcome]:
        """A link that has been cut, and each link that could be cut in its place, with what would follow.

        `parents` must hold no loop. Nothing is returned if the cut is needless or too much is involved.
        """
        above = _upper_sets(self.parents, parent)
        if child not in above:
            return {}
        own = {node: 1 << place for place, node in enumerate(above)}
        loop = [node for node, upper in above.items() if upper & own[child]]  # parents first
        if len(loop) > _MOST_MEMBERS:
            return {}
        beyond = above[parent] & ~sum(own[member] for member in loop)
        total = beyond.bit_count()
        place = {member: at for at, member in enumerate(loop)}
        outcomes, crossing = {}, 0
        for at, member in enumerate(loop):
            # Where one link alone crosses a gap in this order, cutting it turns the order about that gap.
            if at == 0 or crossing == 1:
                cut, upper, redundant, lost = (member, loop[at - 1]), dict(above), 0, []
                for node in loop[at:] + loop[:at]:
                    parents = self.parents[node] | {parent} if node == child else self.parents[node]
                    parents = parents - {cut[1]} if node == member else parents
                    implied = direct = 0
                    for other in parents:
                        implied |= upper[other] ^ own[other]
                        direct |= own[other]
                    upper[node] = implied | direct | own[node]
                    redundant += (implied & direct).bit_count()
                    lost.append((beyond & ~upper[node]).bit_count() / (total or 1))
                left = len(self.parents[member]) - (at > 0)
                outcomes[cut] = Outcome(
                    left == 0, log1p(left), lost[0], fmean(lost), not lost[0], log1p(redundant), redundant > 0
                )
            crossing += sum(member in self.parents[other] for other in loop[at:])
            crossing -= sum(other in place for other in self.parents[member])
        return outcomes


def edit_number(origin: str) -> int:
    """The number of the local edit that an origin names, or 0."""
    number = origin.removeprefix(EDIT)
    return int(number) if number != origin and number.isdecimal() else 0


def _depths(below: Mapping[int, Sequence[int]], tops: Sequence[int], count: int) -> Array:
    depth, waiting = dict.fromkeys(tops, 0), list(tops)
    for node in waiting:
        for lower in below.get(node, ()):
            if lower not in depth:
                depth[lower] = depth[node] + 1
                waiting.append(lower)
    return np.array([depth.get(member, 0) for member in range(count)])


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


class _Survey(NamedTuple):
    """What takes a pass over the whole hierarchy, so that its loops share it."""

    links: Ragged  # of each concept, as positions in `edges`
    origins: Texts
    beneath: Array  # chains of up to three links that end in each concept: a cheap count of descendants


_surveys: WeakKeyDictionary[Hierarchy, _Survey] = WeakKeyDictionary()


def _survey(hierarchy: Hierarchy) -> _Survey:
    if hierarchy not in _surveys:
        child, parent = hierarchy.edges
        beneath = np.ones(len(hierarchy))
        acyclic = hierarchy.group[child] != hierarchy.group[parent]
        for _ in range(3):
            beneath = 1 + np.bincount(parent, beneath[child] * acyclic, len(hierarchy))
        is_a = hierarchy.relation == IS_A
        origins = texts(hierarchy.ontology.live_links["origin"]) if is_a else repeated("", len(child))
        links = Ragged.grouped(child, np.arange(len(child)), len(hierarchy))
        _surveys[hierarchy] = _Survey(links, origins, beneath)
    return _surveys[hierarchy]
