"""Loops: concepts that are all above each other, or a link from a concept to itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair.cuts import Cut, suggest_cuts
from ordersketch_core.repair.same_meaning import SameMeaning, same_meanings


@dataclass(frozen=True, eq=False, repr=False)
class Loop:
    """A strongly connected component of the is-a links."""

    hierarchy: Hierarchy
    rows: Array  # of its members, in the order of their ids
    concepts: list[str]  # their ids
    affected: int  # the concepts in or beneath it

    def __repr__(self) -> str:
        return f"Loop({self.concepts!r})"

    @cached_property
    def cuts(self) -> list[Cut]:
        """The links that are most likely wrong, each with its reasons."""
        return suggest_cuts(self.hierarchy, self.rows)

    @property
    def suggested_cuts(self) -> list[tuple[str, str]]:
        """(child, parent) links whose removal ends the loop."""
        return [(cut.child, cut.parent) for cut in self.cuts]

    @cached_property
    def same_meaning(self) -> list[SameMeaning]:
        """Members that seem to be one concept under several names. To merge them is better than to cut."""
        return same_meanings(self.hierarchy, self.rows)


@checked
def find_loops(ontology: Ontology) -> list[Loop]:
    """Find the is-a loops: the strongly connected components of the links, and links from a concept to itself.

    Args:
        ontology: The ontology to search.

    Returns:
        The loops, worst first: that is, by the number of concepts in or beneath them.

    Raises:
        WrongTypeError: If an argument is of another type.

    Example:
        >>> loop = osk.find_loops(osk.read(osk.sample("clinical_with_loops.csv")))[1]
        >>> loop.concepts, loop.suggested_cuts
        (['DEMO:0065', 'DEMO:0066'], [('DEMO:0065', 'DEMO:0066')])
    """
    return loops_in(Hierarchy(ontology))


def loops_in(hierarchy: Hierarchy) -> list[Loop]:
    members = hierarchy.members.take(np.flatnonzero(hierarchy.is_loop))
    ids = hierarchy.ontology.ids.take(members.items).to_pylist()
    affected = hierarchy.below(members.items[members.starts[:-1]]).reached.sizes
    loops = []
    for position in range(len(members)):
        places = sorted(range(*members.starts[position : position + 2]), key=ids.__getitem__)
        concepts = [ids[place] for place in places]
        loops.append(Loop(hierarchy, members.items[places], concepts, int(affected[position])))
    return sorted(loops, key=lambda loop: (-loop.affected, loop.concepts[0]))
