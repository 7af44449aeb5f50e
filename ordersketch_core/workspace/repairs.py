"""The repairs that go with the findings of checks."""

import pandas as pd

from ordersketch_core.base.arguments import expect_columns
from ordersketch_core.base.errors import EditError, UsageError
from ordersketch_core.base.phrasing import counted, listed
from ordersketch_core.base.strings import texts
from ordersketch_core.model import Model
from ordersketch_core.ontology import logic, logic_columns
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace import edits
from ordersketch_core.workspace.step import Step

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


def repairable_in_bulk(ontology: Ontology, kind: str, findings: pd.DataFrame) -> pd.DataFrame:
    """Those whose repair needs no judgement, and touches no logical definition."""
    if kind not in _SAFE_IN_BULK:
        return findings[:0]
    findings = repairable(kind, findings)
    children, parents = (ontology.id_index.find(texts(findings[end])) for end in ("id", "other_id"))
    return findings[~logic_columns.is_genus(ontology, children, parents)]


def repair(step: Step, model: Model, kind: str, findings: pd.DataFrame | None) -> None:
    """Repair these findings of one kind, or all. Of several, only those that are `repairable_in_bulk`."""
    if kind not in REPAIRS:
        raise UsageError(f"There is no repair for “{kind}”, only for {listed(list(REPAIRS))}.")
    if findings is None and kind not in _SAFE_IN_BULK:
        raise UsageError(f"Only {listed(_SAFE_IN_BULK)} can be repaired all at once. Pass one finding of “{kind}”.")
    current = model.findings(kind)
    findings = repairable_in_bulk(model.ontology, kind, current) if findings is None else _still_held(findings, current)
    if len(findings) > 1 and kind not in _SAFE_IN_BULK:
        raise UsageError("These findings are guesses, so each must be repaired on its own.")
    if len(findings) > 1:
        findings = repairable_in_bulk(step.draft.ontology(), kind, findings)
    for found in repairable(kind, findings).itertuples():
        if kind == "redundant_link":
            edits.remove_link(step, found.id, found.other_id)
        elif kind == "retired_parent":
            _move_to_replacement(step, found.id, found.other_id, found.third_id)
        else:
            edits.add_link(step, found.id, found.other_id)
    if len(findings) > 1:
        step.sum_up(f"Repaired {counted(len(findings), kind.replace('_', ' '))}")


def _still_held(findings: pd.DataFrame, current: pd.DataFrame) -> pd.DataFrame:
    """The current findings that these are. A link that was redundant before an edit may be needed after it."""
    expect_columns("findings", findings, "id", "other_id")
    held = findings[["id", "other_id"]].astype("str").drop_duplicates().merge(current, how="left")
    if len(stale := held["id"][held["third_id"].isna()]):
        raise EditError(
            f"The finding about {stale.iloc[0]} is of another kind, or no longer holds. Nothing was changed."
        )
    return held


def _move_to_replacement(step: Step, id: str, retired: str, replacement: str) -> None:
    definitions = step.draft.facts(id, logic.INTERSECTIONS)
    edits.move(step, id, retired, replacement)
    for kind, value in definitions:
        step.add(id, kind, logic.redirected(kind, value, {retired: replacement}))
