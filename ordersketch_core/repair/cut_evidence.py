"""What speaks against each link of a loop, and how much it weighs.

Two small networks turn clues into log odds. ``python -m benchmarks.cuts --fit`` writes their weights.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.networks import log_odds
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, repeated, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.thesaurus import root_sets
from ordersketch_core.ontology import logic_columns
from ordersketch_core.ontology.kinds import EDIT, IS_A

WEIGHTS = Path(__file__).with_name("cut_weights.npz")
# These three are set by judgement: no public ontology records which of its edits were mistakes.
_MERGED = 2.0  # log odds added to a link that came with a merge
_EDITED = 6.0  # to one from a local edit
_EDITED_LAST = 6.0  # more for the latest edit, and a share of it for earlier ones
_GENUS = -100.0  # a link that a logical definition rests on is cut only where no other will do
_PIECE = 4  # letters in a row, so that "fibroma" meets "neurofibroma"


def suspicion(stage: str, clues: Array) -> Array:
    """The log odds that each link is wrong, at "first_sight", or on "review" with its `Outcome`."""
    return log_odds(WEIGHTS, stage, clues)


class Tangle:
    """One loop and all above it. Members are numbered by id, so that no order of rows can matter.

    Link ``i`` leads from ``child[i]`` up to ``parent[i]``. Links to oneself are kept apart.
    In `parents`, a group above the loop is the single node ``~group``, which is negative.
    """

    def __init__(self, hierarchy: Hierarchy, rows: Array) -> None:
        self.hierarchy = hierarchy
        survey = _survey(hierarchy)
        members = sorted(zip(hierarchy.ontology.ids.take(rows).to_pylist(), rows.tolist(), strict=True))
        self.ids, self.rows = [id for id, _ in members], np.array([row for _, row in members])
        self.labels: list[str] = hierarchy.ontology.labels.take(self.rows).to_pylist()
        wordings = [survey.wordings[row] for _, row in members]
        self.terms, self.definitions, self._roots, self._defining_roots = zip(*wordings, strict=True)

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
        self.is_genus = survey.is_genus[positions]

        # What hangs beneath each member, leaving out the other members.
        below = hierarchy.children.take(self.rows)
        outside = hierarchy.group[below.items] != hierarchy.group[rows[0]]
        self.children = np.bincount(below.owners, outside, len(rows))
        self.beneath = np.bincount(below.owners, outside * survey.beneath[below.items], len(rows))

    def _add_groups_above(self) -> None:
        """Extend `parents` from the loop's own parents up to the roots."""
        waiting = [node for parents in self.parents.values() for node in parents if node < 0]
        for node in waiting:
            if node not in self.parents:
                self.parents[node] = {~group for group in self.hierarchy.group_parents[~node].tolist()}
                waiting += self.parents[node]

    def clues(self) -> Array:
        """For each link, the clues that need no cut to be tried. Any change calls for new `WEIGHTS`."""
        count, child, parent = len(self.ids), self.child, self.parent
        inner_parents = np.bincount(child, minlength=count)
        parent_counts = np.array([len(self.parents[member]) for member in range(count)])
        children = self.children + np.bincount(parent, minlength=count)
        mass = self.beneath + children
        # Where the root itself is in the loop, the member with most beneath it is the best guess at the top.
        heaviest = np.flatnonzero(mass == mass.max()).tolist()
        roots = [node for node, parents in self.parents.items() if not parents]
        depths = self._depths_below(roots, heaviest)
        # How much deeper the parent lies than the child: -1 for a link that leads towards the top.
        rooted_rise, heavy_rise = (depths[:, parent] - depths[:, child]).clip(-1, 2)
        words, defining = self._roots, self._defining_roots
        of_child, of_parent = self._shares(words)
        pieces = [{f" {term} "[at : at + _PIECE] for at in range(len(term) + 3 - _PIECE)} for term in self.terms]
        of_members = np.array(
            [
                np.log(parent_counts),
                parent_counts == 1,
                parent_counts > inner_parents,
                np.log(children),
                children == 1,
                np.log1p(self.beneath),
                np.log1p([len(term) for term in self.terms]),
                np.log1p([len(stems) for stems in words]),
                np.log(inner_parents),
                np.log1p(self.children),
                np.log1p(depths[0]),
                np.log(mass / mass.max()),
            ]
        )
        of_links = [
            rooted_rise,
            rooted_rise < 0,
            heavy_rise,
            heavy_rise * (not roots),
            np.log(mass[child] / mass.max()) * (parent_counts[child] == 1),
            of_child,
            of_parent,
            of_child == 1,
            of_parent == 1,
            *self._shares(pieces),
            *self._citations(words, defining),
            [(upper, lower) in self.links for lower, upper in self.links],
            *_survey(self.hierarchy).base_rates[:, None].repeat(len(child), 1),
        ]
        return np.concatenate([of_members[:, child], of_members[:, parent], of_links]).T

    def _depths_below(self, roots: list[int], heaviest: list[int]) -> Array:
        """Two rows: each member's distance below the nearest root, and below the nearest of the heaviest."""
        below = defaultdict(list)
        for node, parents in self.parents.items():
            for upper in parents:
                below[upper].append(node)
        return np.array([_depths(below, tops, len(self.ids)) for tops in (roots, heaviest)])

    def _citations(self, words: Sequence[set[str]], defining: Sequence[set[str]]) -> tuple[list[float], list[float]]:
        """For each link, the share of the parent's other words that the child's definition uses; and the reverse.

        A definition tends to name the broader concept: "A pneumonia that a virus causes".
        """

        def share(citing: int, cited: int) -> float:
            new = words[cited] - words[citing]
            return len(defining[citing] & new) / len(new) if new else 0

        return [share(*link) for link in self.links], [share(parent, child) for child, parent in self.links]

    def _shares(self, parts: Sequence[set[str]]) -> tuple[Array, Array]:
        """For each link, what its ends have in common: as a share of the child's parts, and the parent's."""
        sizes = np.maximum([len(own) for own in parts], 1)
        shared = np.array([len(parts[child] & parts[parent]) for child, parent in self.links])
        return shared / sizes[self.child], shared / sizes[self.parent]

    def prior_suspicion(self) -> Array:
        """For each link, the log odds to add for its origin, and for a logical definition that rests on it."""
        edits = sorted({edit_number(origin) for origin in set(self.origins)} - {0})
        by_origin = {"": 0.0}
        for rank, number in enumerate(edits, 1):
            by_origin[f"{EDIT}{number}"] = _EDITED + _EDITED_LAST * rank / len(edits)
        priors = np.array([by_origin.get(origin, _MERGED) for origin in self.origins])
        return priors + np.where(self.is_genus, _GENUS, 0)


def edit_number(origin: str) -> int:
    """The number of the local edit that an origin names, or 0."""
    number = origin.removeprefix(EDIT)
    return int(number) if number != origin and number.isdecimal() else 0


def _depths(below: Mapping[int, Sequence[int]], tops: Sequence[int], count: int) -> list[int]:
    depth, waiting = dict.fromkeys(tops, 0), list(tops)
    for node in waiting:
        for lower in below.get(node, ()):
            if lower not in depth:
                depth[lower] = depth[node] + 1
                waiting.append(lower)
    return [depth.get(member, 0) for member in range(count)]


class _Wording(NamedTuple):
    """A concept's normalised label and definition, and the roots of each, so that "arteries" meets "arterial"."""

    term: str
    definition: str
    roots: set[str]
    defining_roots: set[str]


def _wordings(hierarchy: Hierarchy) -> dict[int, _Wording]:
    ontology, rows = hierarchy.ontology, np.flatnonzero(hierarchy.is_loop[hierarchy.group])
    labels = ontology.labels.take(rows)
    names = pc.if_else(pc.equal(labels, ontology.ids.take(rows)), "", labels)
    plain = [normalise(texts(column)) for column in (names, ontology.concept_table["definition"].take(rows))]
    columns = [*(column.to_pylist() for column in plain), *map(root_sets, plain)]
    return dict(zip(rows.tolist(), map(_Wording, *columns), strict=True))


class _Survey(NamedTuple):
    """What takes a pass over the whole hierarchy, so that its loops share it."""

    links: Ragged  # of each concept, as positions in `edges`
    origins: Texts
    is_genus: Array
    wordings: dict[int, _Wording]  # by row, for the concepts in loops
    beneath: Array  # chains of up to three links that end in each concept: a cheap count of descendants
    base_rates: Array  # the log shares of linked concepts that have several parents, and none


_surveys: WeakKeyDictionary[Hierarchy, _Survey] = WeakKeyDictionary()


def _survey(hierarchy: Hierarchy) -> _Survey:
    if hierarchy not in _surveys:
        child, parent = hierarchy.edges
        beneath: Array = np.ones(len(hierarchy))
        acyclic = hierarchy.group[child] != hierarchy.group[parent]
        for _ in range(3):
            beneath = 1 + np.bincount(parent, beneath[child] * acyclic, len(hierarchy))
        is_a = hierarchy.relation == IS_A
        origins = texts(hierarchy.ontology.live_links["origin"]) if is_a else repeated("", len(child))
        is_genus = logic_columns.is_genus(hierarchy.ontology, child, parent) & is_a
        links = Ragged.grouped(child, np.arange(len(child)), len(hierarchy))
        parent_counts = links.sizes[(links.sizes > 0) | (beneath > 1)]  # of the concepts with any link
        counts = np.array([np.sum(parent_counts > 1), np.sum(parent_counts == 0)])
        base_rates = np.log((counts + 1) / (len(parent_counts) + 100))  # smoothed towards 1 in 100
        _surveys[hierarchy] = _Survey(links, origins, is_genus, _wordings(hierarchy), beneath, base_rates)
    return _surveys[hierarchy]
