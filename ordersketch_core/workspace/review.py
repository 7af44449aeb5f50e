"""All loops and findings of an ontology or a workspace, as plain data."""

from typing import Any

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair import checks
from ordersketch_core.repair.loops import loops_in
from ordersketch_core.workspace import loop_decisions
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.workspace import Workspace


@checked
def review(source: Ontology | Workspace) -> dict[str, list[dict[str, Any]]]:
    """Gather all loops and findings as plain data, as ``ordersketch check --json`` prints them.

    Args:
        source: An ontology, or a workspace, in which loops may have been kept on purpose.

    Returns:
        A dict with `loops` (concepts, labels, accepted, note, suggested_cuts, suggested_merges and suggestions) and
        `findings` (kind, id, other_id and message).

    Raises:
        LimitError: If the hierarchy is too large.

    Example:
        >>> report = osk.review(osk.read(osk.sample("clinical_with_loops.csv")))
        >>> report["loops"][1]["suggestions"]
        ['Remove the link: “Pneumonia” is a kind of “Viral pneumonia”.']
    """
    ontology = source if isinstance(source, Ontology) else source.ontology
    hierarchy = Hierarchy(ontology)
    loops = loops_in(hierarchy)
    draft = Draft(Stated(ontology))
    notes = {} if isinstance(source, Ontology) else loop_decisions.kept(source.draft, loops)
    progress.report("Reviewing the loops")
    report: dict[str, list[dict[str, Any]]] = {"loops": [], "findings": []}
    for loop in loops:
        suggestions = loop_decisions.suggested_decisions(loop)
        report["loops"].append(
            {
                "concepts": loop.concepts,
                "labels": ontology.labels.take(loop.rows).to_pylist(),
                "accepted": loop in notes,
                "note": notes.get(loop),
                "suggested_cuts": loop.suggested_cuts,
                "suggested_merges": [same.ids for same in loop.same_meaning],
                "suggestions": [loop_decisions.decision_sentence(draft, decision) for decision in suggestions],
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
