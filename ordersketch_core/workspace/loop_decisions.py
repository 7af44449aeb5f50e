"""A curator's decisions on loops, and the report of them for the ontology's owners."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import pandas as pd

from ordersketch_core.base.arguments import expect
from ordersketch_core.base.errors import EditError, UsageError
from ordersketch_core.base.phrasing import counted, listed, some
from ordersketch_core.repair.loops import Loop, find_loops
from ordersketch_core.workspace import edits, wording
from ordersketch_core.workspace.concerns import Concern, lost_definitions
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import DECIDE, LOOP, Log
from ordersketch_core.workspace.step import Step

Action = Literal["remove", "reverse", "merge", "keep"]

_REPORT = ["loop", "decision", "id", "label", "other_id", "other_label", "note", "who", "when"]


@dataclass(frozen=True)
class Decision:
    """What to do about a loop, for `Workspace.decide_loop`.

    Args:
        action: remove or reverse a link, merge concepts, or keep the loop.
        ids: The link's child and parent; or the concepts to merge, first the one that stays; or any member.
        reasons: Sentences for the report, in case the edit gives no reason of its own.

    Raises:
        UsageError: If the action is unknown, or a link is not given by two concepts.

    Example:
        >>> osk.Decision("remove", ("Pneumonia", "Viral pneumonia")).ids
        ('Pneumonia', 'Viral pneumonia')
    """

    action: Action
    ids: tuple[str, ...]
    reasons: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        expect("action", self.action, str)
        expect("ids", self.ids, tuple | list)
        expect("reasons", self.reasons, tuple | list)
        if self.action not in get_args(Action):
            raise UsageError(f"A decision is to {listed(get_args(Action), conjunction='or')}.")
        if self.action in ("remove", "reverse") and len(self.ids) != 2:
            raise UsageError("A link is given by two concepts: its child and its parent.")


def decision_sentence(draft: Draft, decision: Decision) -> str:
    first, others = wording.quoted(draft, decision.ids[0]), wording.all_quoted(draft, decision.ids[1:])
    if decision.action == "merge":
        return f"Merge {others} into {first}, as one meaning."
    return f"{decision.action.capitalize()} the link: {first} is a kind of {others}."


def suggested_decisions(loop: Loop, prefix: str = "") -> list[Decision]:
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
    hierarchy, ontology = loop.hierarchy, loop.hierarchy.ontology
    first, second, *_ = decision.ids
    if decision.action != "merge":
        return hierarchy.cycle(first, second)
    # The two need not be linked directly, so start with the first link on the way from one to the other.
    chain = hierarchy.chain(ontology.row(second), ontology.row(first))
    return hierarchy.cycle(second, ontology.ids[chain[1]].as_py())


def as_loop(step: Step, loop: Loop | str) -> Loop:
    return as_loops(step, [loop])[0]


def as_loops(step: Step, given: Iterable[Loop | str] | Loop) -> list[Loop]:
    """Each loop, or the one that a concept is in."""
    given = [given] if isinstance(given, str | Loop) else list(given)
    if all(isinstance(loop, Loop) for loop in given):
        return [loop for loop in given if isinstance(loop, Loop)]
    loop_of = {id: loop for loop in find_loops(step.draft.ontology()) for id in loop.concepts}
    ids = [loop.concepts[0] if isinstance(loop, Loop) else step.live(loop) for loop in given]
    if outside := [id for id in ids if id not in loop_of]:
        raise EditError(f"{step.quoted(outside[0])} is in no loop.")
    return list(dict.fromkeys(loop_of[id] for id in ids))


def kept(draft: Draft, loops: Sequence[Loop]) -> dict[Loop, str]:
    """The note of each loop that was kept as it is. A loop whose members have changed no longer counts as kept."""
    notes = draft.decisions(LOOP)
    return {loop: note for loop in loops if (note := notes.get(_key(loop)))}


def decide(step: Step, loop: Loop, decision: Decision, why: str) -> None:
    decision = Decision(decision.action, tuple(map(step.known, decision.ids)), decision.reasons)
    if outside := [id for id in decision.ids if id not in loop.concepts]:
        raise EditError(f"{step.quoted(outside[0])} is not in this loop.")
    _carry_out(step, loop, decision, why)
    _record(step, loop, decision, why)


def reopen(step: Step, loop: Loop) -> None:
    if kept(step.draft, [loop]):
        first = loop.concepts[0]
        step.say("Put the loop through {} back in the queue", first)
        step.do(DECIDE, LOOP, _key(loop), None)
        step.details.setdefault("decisions", []).append(["", "reopen", first, step.draft.label(first), "", "", ""])


def accept_suggestions(step: Step, loops: Sequence[Loop], prefix: str, why: str) -> None:
    """Apply what is suggested for each loop, and then for what is left of it."""
    queue = list(loops)
    unfinished: set[str] = set()  # the members of loops in which a suggestion was left out
    is_follow_up = False
    while queue:
        for loop in queue:
            for decision in suggested_decisions(loop, prefix):
                if not _accept(step, loop, decision, why, is_follow_up):
                    unfinished.update(loop.concepts)
        members = {id for loop in queue for id in loop.concepts} - unfinished
        queue = [loop for loop in find_loops(step.draft.ontology()) if loop.concepts[0] in members]
        is_follow_up = True
    ended = sum(unfinished.isdisjoint(loop.concepts) for loop in loops)
    rest = f", and left {len(loops) - ended:,} to review" if unfinished else ""
    step.sum_up(f"Accepted the suggestions for {counted(ended, 'loop')}{rest}")


def _accept(step: Step, loop: Loop, decision: Decision, why: str, is_follow_up: bool) -> bool:
    """Carry out a suggestion, unless it would remove a logical definition. Returns whether it was carried out."""
    take_back = step.checkpoint()
    start = len(step.changes)
    _carry_out(step, loop, decision, why)
    if lost_definitions(step.draft, step.changes[start:]):
        take_back()
        text = (
            f"This is left out, since it would remove a logical definition. {decision_sentence(step.before, decision)}"
        )
        step.ask(Concern("left out", text))
        return False
    if is_follow_up:
        step.ask(
            Concern(
                "unseen",
                f"A loop needs a further repair, which was not listed. {decision_sentence(step.before, decision)}",
            )
        )
    _record(step, loop, decision, why)
    return True


def _carry_out(step: Step, loop: Loop, decision: Decision, why: str) -> None:
    if decision.action == "keep":
        if not why.strip():
            raise EditError("Add a note that says why this loop should stay.")
        step.say("Kept the loop through {} as it is", loop.concepts[0])
        step.do(DECIDE, LOOP, _key(loop), why)
    elif decision.action == "merge":
        if len(decision.ids) < 2:
            raise EditError("Choose at least two concepts that mean the same.")
        with step.inner():
            for other in decision.ids[1:]:
                edits.merge_concepts(step, decision.ids[0], other)
            step.sum_up(
                f"Merged {wording.all_quoted(step.before, decision.ids[1:])} into {step.quoted(decision.ids[0])}"
            )
    elif decision.action == "remove":
        edits.remove_link(step, *decision.ids)
    else:
        edits.reverse_link(step, *decision.ids)


def _record(step: Step, loop: Loop, decision: Decision, why: str) -> None:
    """Add the decision's rows for `report` to the step."""
    label = loop.hierarchy.ontology.label_of
    first, *others = decision.ids or loop.concepts[:1]
    members = some([label(id) for id in loop.concepts[:5]], len(loop.concepts))
    note = why or " ".join(decision.reasons)
    for other in others or [""]:
        row = [members, decision.action, first, label(first), other, label(other), note]
        step.details.setdefault("decisions", []).append(row)


def report(log: Log) -> pd.DataFrame:
    rows = [(*row, entry.author, entry.time) for entry in log.done for row in entry.details.get("decisions", ())]
    return pd.DataFrame(rows, columns=_REPORT)


def _key(loop: Loop) -> str:
    return "\n".join(loop.concepts)
