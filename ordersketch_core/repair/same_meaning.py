"""Evidence that members of a loop are one concept under several names."""

from dataclasses import dataclass

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.normalising import normalise_one
from ordersketch_core.ontology.kinds import EQUIVALENT, EXACT


@dataclass(frozen=True)
class SameMeaning:
    ids: list[str]  # the best one to keep comes first
    reasons: list[str]


@dataclass(frozen=True)
class _Member:
    id: str
    label: str
    definition: str
    names: set[str]  # normalised: the label and the exact synonyms
    equivalents: set[str]


def same_meanings(hierarchy: Hierarchy, rows: Array) -> list[SameMeaning]:
    """Sets of members that are declared equivalent, or are each other's parent and share a name or definition."""
    ontology, parents = hierarchy.ontology, hierarchy.parents.take(rows)
    links = set(zip(rows[parents.owners].tolist(), parents.items.tolist(), strict=True))
    pairs = {link for link in links if link[::-1] in links}
    declared = ontology.equivalences
    pairs.update(map(tuple, declared[np.isin(declared, rows).all(axis=1)].tolist()))

    def member(row: int) -> _Member:
        facts, label = ontology.stated_facts(row), ontology.labels[row].as_py()
        names = {normalise_one(name) for name in [label, *(value for kind, value in facts if kind == EXACT)]}
        equivalents = {value for kind, value in facts if kind == EQUIVALENT}
        definition = ontology.concept_table["definition"][row].as_py()
        return _Member(ontology.ids[row].as_py(), label, definition, names - {""}, equivalents)

    members = {row: member(row) for pair in pairs if pair[0] != pair[1] for row in pair}
    # For each member, the members found to be the same as it so far, and why.
    joined: dict[int, tuple[set[int], list[str]]] = {row: ({row}, []) for row in members}
    ordered = {tuple(sorted(pair, key=lambda row: members[row].id)) for pair in pairs if pair[0] != pair[1]}
    for first, second in sorted(ordered, key=lambda pair: [members[row].id for row in pair]):
        if (reasons := _reasons(members[first], members[second])) and second not in joined[first][0]:
            union = joined[first][0] | joined[second][0], [*joined[first][1], *joined[second][1], *reasons]
            joined.update(dict.fromkeys(union[0], union))

    def best_kept_first(row: int) -> tuple[bool, int, str]:
        placeholder = ontology.concept_table["placeholder"][row].as_py()
        return placeholder, -len(hierarchy.children[row]) - len(hierarchy.parents[row]), members[row].id

    found = [
        SameMeaning([members[other].id for other in sorted(rows, key=best_kept_first)], reasons)
        for row, (rows, reasons) in joined.items()
        if reasons and row == min(rows)
    ]
    return sorted(found, key=lambda same: same.ids)


def _reasons(first: _Member, second: _Member) -> list[str]:
    both = f"“{first.label}” ({first.id}) and “{second.label}” ({second.id})"
    reasons = []
    if first.id in second.equivalents or second.id in first.equivalents:
        reasons.append(f"The source declares {both} equivalent.")
    if shared := first.names & second.names:
        reasons.append(f"{both} are both called “{min(shared)}”.")
    if first.definition and first.definition == second.definition:
        reasons.append(f"{both} have the same definition.")
    return reasons
