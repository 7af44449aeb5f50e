"""All loops and findings of an ontology or a workspace, as plain data."""

from typing import Any

from ordersketch_core.base import progress
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair import checks
from ordersketch_core.repair.loops import loops_in
from ordersketch_core.workspace import loop_decisions
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.workspace import Workspace


def review(source: Ontology | Workspace) -> dict[str, list[dict[str, Any]]]:
    ontology = source if isinstance(source, Ontology) else source.ontology
    hierarchy = Hierarchy(ontology)
    loops, draft = loops_in(hierarchy), Draft(Stated(ontology))
    notes = [None] * len(loops) if isinstance(source, Ontology) else loop_decisions.kept_notes(source, loops)
    progress.report("Reviewing the loops")
    report: dict[str, list[dict[str, Any]]] = {"loops": [], "findings": []}
    for loop, note in zip(loops, notes, strict=True):
        report["loops"].append(
            {
                "concepts": loop.concepts,
                "labels": ontology.labels.take(loop.rows).to_pylist(),
                "accepted": note is not None,
                "note": note,
                "suggested_cuts": loop.suggested_cuts,
                "suggested_merges": [same.ids for same in loop.same_meaning],
                "suggestions": [decision.sentence(draft) for decision in loop_decisions.suggested(loop)],
            }
        )
    progress.report("Running the checks")
    for kind in checks.CHECKS:
        found = checks.findings(hierarchy, kind)
        rows = zip(found["id"].tolist(), found["other_id"].tolist(), checks.sentences(kind, found), strict=True)
        report["findings"] += [
            {"kind": kind, "id": id, "other_id": other, "message": message} for id, other, message in rows
        ]
    return report
