"""One relation of an ontology as a graph, and what follows from it on first use."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.hierarchy.components import number_groups
from ordersketch_core.hierarchy.upper_sets import upper_sets
from ordersketch_core.hierarchy.walks import Walks, shortest_chain, walk
from ordersketch_core.ontology.kinds import IS_A
from ordersketch_core.ontology.ontology import Ontology


class Hierarchy:
    """The live concepts and one relation's links.

    A *group* is a loop's members together, or any other concept alone. Groups are numbered parents
    first, and upper sets are sets of groups, so a loop of any size costs as much as one concept.
    """

    def __init__(self, ontology: Ontology, relation: str = IS_A) -> None:
        self.ontology, self.relation = ontology, relation
        self.edges = ontology.edges(relation)
        self.parents = Ragged.grouped(*self.edges, len(ontology))
        self.group, self.members, self.group_parents, self.is_loop = number_groups(self.parents)

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> Ragged:
        return Ragged.grouped(self.edges[1], self.edges[0], len(self))

    @cached_property
    def upper_sets(self) -> Ragged:
        """For each group, the groups above it in ascending order, and last itself."""
        return upper_sets(self.group_parents)

    @cached_property
    def descendant_counts(self) -> Array:
        """For each concept, the number of concepts beneath it, itself included."""
        upper = self.upper_sets
        return np.bincount(upper.items, np.repeat(self.members.sizes, upper.sizes)).astype(np.int64)[self.group]

    def is_a(self, lower: Array, upper: Array) -> Array:
        return self.upper_sets.contains(self.group[lower], self.group[upper])

    def above(self, rows: Array) -> Walks:
        """Each concept's upper set, nearest first, with distances in links of the original graph."""
        return walk(self.parents, rows)

    def below(self, rows: Array) -> Walks:
        """Each concept and all beneath it, nearest first."""
        return walk(self.children, rows)

    def chain(self, lower: int, upper: int) -> list[int]:
        """A shortest chain of links from `lower` up to `upper`, both included; empty if there is none."""
        return shortest_chain(self.parents, lower, upper)

    def cycle(self, child: str, parent: str) -> list[tuple[str, str]]:
        """By id, a shortest cycle of links that starts with this one; empty if it is in no loop."""
        back = self.chain(self.ontology.row(parent), self.ontology.row(child))
        return list(pairwise([child, *self.ontology.ids.take(back).to_pylist()])) if back else []

    def in_loop(self, rows: Array) -> Array:
        return self.is_loop[self.group[rows]]
