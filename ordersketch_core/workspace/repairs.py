"""The repairs that go with the findings of checks."""

import pandas as pd

from ordersketch_core.errors import counted
from ordersketch_core.workspace.workspace import Workspace

# What a click does. Only the first two are sure to lose nothing, and so may be applied to all at once.
REPAIRS = {
    "redundant_link": "Remove the link",
    "retired_parent": "Move to its replacement",
    "missing_link": "Add the link",
}
SAFE_IN_BULK = ("redundant_link", "retired_parent")


def repairable(kind: str, findings: pd.DataFrame) -> pd.DataFrame:
    if kind == "retired_parent":
        return findings[findings["third_id"] != ""]
    return findings if kind in REPAIRS else findings[:0]


def repair(workspace: Workspace, kind: str, findings: pd.DataFrame) -> None:
    """Repair these findings of one kind, as one step."""
    findings = repairable(kind, findings)
    with workspace.step(f"Repaired {counted(len(findings), kind.replace('_', ' '))}" if len(findings) > 1 else ""):
        for found in findings.itertuples():
            if kind == "redundant_link":
                workspace.remove_link(found.id, found.other_id)
            elif kind == "retired_parent":
                workspace.move(found.id, found.other_id, found.third_id)
            else:
                workspace.add_link(found.id, found.other_id)
