"""A curator's decisions on loops, and the report of them for the ontology's owners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ordersketch_core.errors import EditError, counted, some
from ordersketch_core.hierarchy.loops import Loop
from ordersketch_core.ontology import Ontology
from ordersketch_core.workspace.log import DECIDE
from ordersketch_core.workspace.workspace import Workspace

Action = Literal["remove", "reverse", "merge", "keep"]

_TOPIC = "loop"
_REPORT = ["loop", "decision", "id", "label", "other_id", "other_label", "note", "who", "when"]


@dataclass(frozen=True)
class Decision:
    action: Action
    ids: tuple[str, ...]  # a link's child and parent; or the concepts to merge, the one to keep first
    reasons: tuple[str, ...] = ()

    def sentence(self, ontology: Ontology) -> str:
        first, *others = (f"“{ontology.label(id)}”" for id in self.ids)
        if self.action == "merge":
            return f"Merge {some(others)} into {first}, as one meaning."
        return f"{self.action.capitalize()} the link: {first} is a kind of {some(others)}."


def suggested(loop: Loop, prefix: str = "") -> list[Decision]:
    """Merges where the evidence says that members mean the same, and otherwise the cuts that end the loop.

    A merge keeps an id with `prefix`, if it has one.
    """
    merges = [
        Decision("merge", tuple(sorted(same.ids, key=lambda id: not id.startswith(prefix))), tuple(same.reasons))
        for same in loop.same_meaning
    ]
    return merges or [Decision("remove", (cut.child, cut.parent), tuple(cut.reasons)) for cut in loop.cuts]


def merged_prefixes(loops: Sequence[Loop]) -> list[str]:
    """The prefixes of the ids that suggested merges would choose between."""
    return sorted(
        {id.partition(":")[0] + ":" for loop in loops for same in loop.same_meaning for id in same.ids if ":" in id}
    )


def cycle_for(loop: Loop, decision: Decision) -> list[tuple[str, str]]:
    """A short cycle of links that shows what a suggestion is about."""
    hierarchy, (first, second, *_) = loop.hierarchy, decision.ids
    if decision.action == "merge":
        row = hierarchy.ontology.row
        second, first = hierarchy.ontology.ids[hierarchy.chain(row(second), row(first))[1]].as_py(), second
    return hierarchy.cycle(first, second)


def kept_notes(workspace: Workspace, loops: Sequence[Loop]) -> list[str | None]:
    """For each loop, the note with which it was kept as it is, or None. Other members make it another loop."""
    kept = workspace.decisions(_TOPIC)
    return [kept.get(_key(loop)) for loop in loops]


def open_loops(workspace: Workspace) -> list[Loop]:
    loops = workspace.model.loops
    return [loop for loop, note in zip(loops, kept_notes(workspace, loops), strict=True) if note is None]


def decide(workspace: Workspace, loop: Loop, decision: Decision, why: str = "") -> None:
    label, (first, *others) = loop.hierarchy.ontology.label, decision.ids
    with workspace.step(why=why, kind=_TOPIC) as step:
        if decision.action == "keep":
            if not why.strip():
                raise EditError("Add a note that says why this loop should stay.")
            step.say("Kept the loop through {} as it is", loop.concepts[0])
            step.do(DECIDE, _TOPIC, _key(loop), why)
        edits = {
            "remove": workspace.remove_link,
            "reverse": workspace.reverse_link,
            "merge": workspace.merge_concepts,
        }
        members = some([label(id) for id in loop.concepts[:5]], len(loop.concepts))
        for other in others or [""]:
            if decision.action != "keep":
                edits[decision.action](first, other)
            row = [
                members,
                decision.action,
                first,
                label(first),
                other,
                label(other),
                why or " ".join(decision.reasons),
            ]
            step.details.setdefault("decisions", []).append(row)


def reopen(workspace: Workspace, loop: Loop) -> None:
    with workspace.step(kind=_TOPIC) as step:
        step.say("Put the loop through {} back in the queue", loop.concepts[0])
        step.do(DECIDE, _TOPIC, _key(loop), None)
        step.details["decisions"] = [
            ["", "reopen", loop.concepts[0], step.draft.field(loop.concepts[0], "label"), "", "", ""]
        ]


def accept_suggestions(workspace: Workspace, loops: Sequence[Loop], prefix: str = "", why: str = "") -> None:
    """Apply what is suggested for each loop, as one step with one undo."""
    plan = [(loop, decision) for loop in loops for decision in suggested(loop, prefix)]
    with workspace.step(f"Accepted the suggestions for {counted(len(loops), 'loop')}", why, _TOPIC):
        for loop, decision in plan:
            decide(workspace, loop, decision, why)


def report(workspace: Workspace) -> pd.DataFrame:
    """Each decision in force. For a link, `id` is its child; for a merge, the concept that was kept."""
    rows = [
        (*row, entry.author, entry.time) for entry in workspace.log.done for row in entry.details.get("decisions", ())
    ]
    return pd.DataFrame(rows, columns=_REPORT)


def _key(loop: Loop) -> str:
    return "\n".join(loop.concepts)
