"""What a plan would do to the hierarchy, in a few sentences."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.repair.loops import Loop
from ordersketch_core.workspace.plan import Plan

_MOST_DESCRIBED = 3
_MOST_HYPERNYMS = 4  # named in one clause


def effects_on_loop(plan: Plan, loop: Loop) -> list[str]:
    """What would become of a loop, and of the first few concepts whose parents change."""
    before, after = loop.hierarchy, Hierarchy(plan.step.draft.ontology())
    relinked = dict.fromkeys(change.concept for change in plan.net_changes if change.is_link)
    members_first = sorted(relinked, key=lambda id: id not in loop.concepts)
    described = filter(None, (_about_concept(plan, before, after, id) for id in members_first))
    return [_about_loop(after, loop.concepts), *islice(described, _MOST_DESCRIBED)]


def _about_loop(after: Hierarchy, loop: Sequence[str]) -> str:
    rows = after.ontology.id_index.find(texts(loop))
    left = int(after.in_loop(rows[rows < len(after)]).sum())
    return f"A loop would remain, with {counted(left, 'concept')} of these." if left else "The loop would end."


def _about_concept(plan: Plan, before: Hierarchy, after: Hierarchy, id: str) -> str:
    old_row, row = before.ontology.row(id), after.ontology.row(id)
    if not (0 <= old_row < len(before) and row < len(after)):
        return ""
    old, new = _hypernyms(before, old_row), _hypernyms(after, row)
    lost = [other for other in old if other not in new and plan.step.draft.is_live(other)]
    gained = [other for other in new if other not in old]
    clauses = [
        f"{verb} a kind of {some([plan.step.quoted(other) for other in ids[:_MOST_HYPERNYMS]], len(ids))}"
        for verb, ids in (("no longer be", lost), ("become", gained))
        if ids
    ]
    if not clauses:
        return ""
    beneath = len(after.below(np.array([row])).distances) - 1
    return (
        f"{plan.step.quoted(id)} would {', and '.join(clauses)}."
        + (f" It has {counted(beneath, 'concept')} beneath it." if beneath else "")
        + ("" if new else " It would have nothing above it.")
    )


def _hypernyms(hierarchy: Hierarchy, row: int) -> dict[str, None]:
    return dict.fromkeys(hierarchy.ontology.ids.take(hierarchy.above(np.array([row])).reached.items[1:]).to_pylist())
