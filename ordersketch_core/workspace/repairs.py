"""The repairs that go with the findings of checks."""

import pandas as pd

from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import texts
from ordersketch_core.ontology import logic, logic_columns
from ordersketch_core.workspace.workspace import Workspace

# What a click does. Only the first two are sure to lose nothing, and so may be applied to all at once.
REPAIRS = {
    "redundant_link": "Remove the link",
    "retired_parent": "Move to its replacement",
    "missing_link": "Add the link",
}
_SAFE_IN_BULK = ("redundant_link", "retired_parent")


def repairable(kind: str, findings: pd.DataFrame) -> pd.DataFrame:
    if kind == "retired_parent":
        return findings[findings["third_id"] != ""]
    return findings if kind in REPAIRS else findings[:0]


def repairable_in_bulk(workspace: Workspace, kind: str, findings: pd.DataFrame) -> pd.DataFrame:
    """Those whose repair needs no judgement, and touches no logical definition."""
    if kind not in _SAFE_IN_BULK:
        return findings[:0]
    ontology, findings = workspace.ontology, repairable(kind, findings)
    children, parents = (ontology.id_index.find(texts(findings[end])) for end in ("id", "other_id"))
    return findings[~logic_columns.is_genus(ontology, children, parents)]


def repair(workspace: Workspace, kind: str, findings: pd.DataFrame) -> None:
    """Repair these findings of one kind, as one step. Of several, only those that are `repairable_in_bulk`."""
    findings = repairable_in_bulk(workspace, kind, findings) if len(findings) > 1 else repairable(kind, findings)
    with workspace.step(f"Repaired {counted(len(findings), kind.replace('_', ' '))}" if len(findings) > 1 else ""):
        for found in findings.itertuples():
            if kind == "redundant_link":
                workspace.remove_link(found.id, found.other_id)
            elif kind == "retired_parent":
                _move_to_replacement(workspace, found.id, found.other_id, found.third_id)
            else:
                workspace.add_link(found.id, found.other_id)


def _move_to_replacement(workspace: Workspace, id: str, retired: str, replacement: str) -> None:
    with workspace.step() as step:
        definitions = step.draft.facts(id, logic.INTERSECTIONS)
        workspace.move(id, retired, replacement)
        for kind, value in definitions:
            step.add(id, kind, logic.redirected(kind, value, {retired: replacement}))
