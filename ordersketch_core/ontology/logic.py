"""Logical definitions, and the other facts by which one concept refers to another.

A logical definition is one fact, whose value has a sorted line for each condition: a relation, a space and an id.

- `ALL_OF`: the concept is exactly what meets all the conditions. An ``is_a`` condition is a *genus*.
- `PARTLY_READ`: the same, but the source states more than these conditions can, such as "only" or a second definition.
- `ANY_OF`: the concept is exactly what meets at least one.

A concept has at most one of the first two. Their conditions are always stated as links and relations too.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ordersketch_core.ontology.kinds import (
    ALL_OF,
    ANY_OF,
    CONSIDER,
    DISJOINT,
    EQUIVALENT,
    IS_A,
    LOGICAL,
    PARTLY_READ,
    RELATION,
    REPLACED_BY,
)

INTERSECTIONS = (ALL_OF, PARTLY_READ)
# Starts of kinds, for `str.startswith`. A retired concept makes no axiom, and none should be made about it.
AXIOMS = (RELATION, LOGICAL, DISJOINT, EQUIVALENT)
REFERENCES = (*AXIOMS, REPLACED_BY, CONSIDER)


class Condition(NamedTuple):
    relation: str
    id: str

    @property
    def is_genus(self) -> bool:
        return self.relation == IS_A


def conditions(definition: str) -> list[Condition]:
    """The conditions in a logical definition's value.

    >>> conditions("is_a X:1\\nsite X:2")
    [Condition(relation='is_a', id='X:1'), Condition(relation='site', id='X:2')]
    """
    return [Condition(*line.partition(" ")[::2]) for line in definition.split("\n")]


def spelled(conditions: Iterable[Condition]) -> str:
    """The value of a logical definition with these conditions."""
    return "\n".join(sorted({f"{relation} {id}" for relation, id in conditions}))


def mentioned(kind: str, value: str) -> list[str]:
    """The ids that a fact refers to."""
    if kind.startswith(LOGICAL):
        return [condition.id for condition in conditions(value)]
    return [value] if kind.startswith(REFERENCES) else []


def redirected(kind: str, value: str, new_ids: Mapping[str, str]) -> str:
    """A fact's value, with other ids in the place of some that it refers to."""
    if kind.startswith(LOGICAL):
        return spelled(Condition(relation, new_ids.get(id, id)) for relation, id in conditions(value))
    return new_ids.get(value, value) if kind.startswith(REFERENCES) else value


def rival_kinds(kind: str) -> tuple[str, ...]:
    """The kinds of definition that a concept cannot be given beside one of this kind."""
    return (ANY_OF,) if kind == ANY_OF else INTERSECTIONS


def is_trivial(kind: str, definition: str) -> bool:
    """Whether a definition has only one condition, and so does not count as a logical definition."""
    return kind != PARTLY_READ and len(conditions(definition)) < 2
