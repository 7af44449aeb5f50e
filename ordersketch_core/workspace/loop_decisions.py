"""A curator's decisions on loops, and the report of them for the ontology's owners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ordersketch_core.base.errors import EditError
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.repair.loops import Loop, find_loops
from ordersketch_core.workspace import wording
from ordersketch_core.workspace.concerns import Concern, lost_definitions
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import DECIDE, LOOP
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.workspace import Workspace

Action = Literal["remove", "reverse", "merge", "keep"]

_REPORT = ["loop", "decision", "id", "label", "other_id", "other_label", "note", "who", "when"]


@dataclass(frozen=True)
class Decision:
    action: Action
    ids: tuple[str, ...]  # a link's child and parent; or the concepts to merge, the one to keep first
    reasons: tuple[str, ...] = ()

    def sentence(self, draft: Draft) -> str:
        first, others = wording.quoted(draft, self.ids[0]), wording.all_quoted(draft, self.ids[1:])
        if self.action == "merge":
            return f"Merge {others} into {first}, as one meaning."
        return f"{self.action.capitalize()} the link: {first} is a kind of {others}."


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
    kept = workspace.decisions(LOOP)
    return [kept.get(_key(loop)) for loop in loops]


def open_loops(workspace: Workspace) -> list[Loop]:
    loops = workspace.model.loops
    return [loop for loop, note in zip(loops, kept_notes(workspace, loops), strict=True) if note is None]


def decide(workspace: Workspace, loop: Loop, decision: Decision, why: str = "") -> None:
    with workspace.step(why=why, kind=LOOP) as step:
        _carry_out(workspace, step, loop, decision, why)
        _record(step, loop, decision, why)


def reopen(workspace: Workspace, loop: Loop) -> None:
    with workspace.step(kind=LOOP) as step:
        step.say("Put the loop through {} back in the queue", loop.concepts[0])
        step.do(DECIDE, LOOP, _key(loop), None)
        step.details["decisions"] = [
            ["", "reopen", loop.concepts[0], step.draft.field(loop.concepts[0], "label"), "", "", ""]
        ]


def accept_suggestions(workspace: Workspace, loops: Sequence[Loop], prefix: str = "", why: str = "") -> None:
    """Apply what is suggested for each loop, and then for what is left of it, as one step with one undo.

    A suggestion that would remove a logical definition is left out, and its loop stays for a person to decide.
    """
    with workspace.step(why=why, kind=LOOP) as step:
        queue, unfinished, is_follow_up = list(loops), set[str](), False
        while queue:
            for loop in queue:
                for decision in suggested(loop, prefix):
                    if not _accept(workspace, step, loop, decision, why, is_follow_up):
                        unfinished.update(loop.concepts)
            members = {id for loop in queue for id in loop.concepts} - unfinished
            queue = [loop for loop in find_loops(step.draft.ontology()) if loop.concepts[0] in members]
            is_follow_up = True
        ended = sum(unfinished.isdisjoint(loop.concepts) for loop in loops)
        rest = f", and left {len(loops) - ended:,} to review" if unfinished else ""
        step.sum_up(f"Accepted the suggestions for {counted(ended, 'loop')}{rest}")


def _accept(workspace: Workspace, step: Step, loop: Loop, decision: Decision, why: str, is_follow_up: bool) -> bool:
    take_back, start = step.checkpoint(), len(step.changes)
    _carry_out(workspace, step, loop, decision, why)
    if lost_definitions(step.draft, step.changes[start:]):
        take_back()
        text = f"This is left out, since it would remove a logical definition. {decision.sentence(step.before)}"
        step.ask(Concern("left out", text))
        return False
    if is_follow_up:
        step.ask(
            Concern("unseen", f"A loop needs a further repair, which was not listed. {decision.sentence(step.before)}")
        )
    _record(step, loop, decision, why)
    return True


def _carry_out(workspace: Workspace, step: Step, loop: Loop, decision: Decision, why: str) -> None:
    if decision.action == "keep":
        if not why.strip():
            raise EditError("Add a note that says why this loop should stay.")
        step.say("Kept the loop through {} as it is", loop.concepts[0])
        step.do(DECIDE, LOOP, _key(loop), why)
    elif decision.action == "merge":
        if len(decision.ids) < 2:
            raise EditError("Choose at least two concepts that mean the same.")
        with workspace.step():
            for other in decision.ids[1:]:
                workspace.merge_concepts(decision.ids[0], other)
            step.sum_up(
                f"Merged {wording.all_quoted(step.before, decision.ids[1:])} into {step.quoted(decision.ids[0])}"
            )
    else:
        (workspace.remove_link if decision.action == "remove" else workspace.reverse_link)(*decision.ids)


def _record(step: Step, loop: Loop, decision: Decision, why: str) -> None:
    label, (first, *others) = loop.hierarchy.ontology.label, decision.ids
    members, note = some([label(id) for id in loop.concepts[:5]], len(loop.concepts)), why or " ".join(decision.reasons)
    for other in others or [""]:
        row = [members, decision.action, first, label(first), other, label(other), note]
        step.details.setdefault("decisions", []).append(row)


def report(workspace: Workspace) -> pd.DataFrame:
    """Each decision in force. For a link, `id` is its child; for a merge, the concept that was kept."""
    rows = [
        (*row, entry.author, entry.time) for entry in workspace.log.done for row in entry.details.get("decisions", ())
    ]
    return pd.DataFrame(rows, columns=_REPORT)


def _key(loop: Loop) -> str:
    return "\n".join(loop.concepts)
