"""Which links to remove so that a loop ends."""

from dataclasses import dataclass

from ordersketch_core.arrays import Array
from ordersketch_core.hierarchy.graph import Hierarchy


@dataclass(frozen=True)
class Cut:
    """A link that is probably wrong."""

    child: str
    parent: str
    reasons: list[str]


def suggest_cuts(hierarchy: Hierarchy, rows: Array) -> list[Cut]:
    """Links whose removal ends the loop of `rows`, most certain first. None of them is needless."""
    members = rows.tolist()
    ids = dict(zip(members, hierarchy.ontology.ids.take(rows).to_pylist(), strict=True))
    labels = dict(zip(members, hierarchy.ontology.labels.take(rows).to_pylist(), strict=True))
    parents = {row: hierarchy.parents[row].tolist() for row in members}
    links = [(child, parent) for child in members for parent in parents[child] if parent in ids]
    above = {row: {row} for row in members}
    cuts = []
    for child, parent in sorted(links, key=lambda link: (len(parents[link[0]]), ids[link[0]], ids[link[1]])):
        if child in above[parent]:
            reason = f"“{labels[parent]}” is already a kind of “{labels[child]}”."
            cuts.append(Cut(ids[child], ids[parent], [reason]))
        else:
            for upper in above.values():
                if child in upper:
                    upper |= above[parent]
    return cuts[::-1]
