"""Settle a conflict, so that the concept ends up exactly as the chosen side has it."""

from typing import Literal

import pandas as pd

from ordersketch_core.base.errors import EditError
from ordersketch_core.base.phrasing import listed
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, LOGICAL, RELATED, REPLACED_BY
from ordersketch_core.workspace import conflicts, edits, retirement
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.conflicts import Conflict, Sides
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CONFLICT, CREATE, DECIDE, SET, UNLINK, Change, by_concept, net
from ordersketch_core.workspace.step import Step

Choice = Literal["edited", "replacement", "target", "merge"]


def ways_to_settle(conflict: Conflict, draft: Draft, sides: Sides) -> dict[Choice, str]:
    """The ways to settle a conflict now, each with its label."""
    if conflict.source:
        can_link = draft.is_live(conflict.id) and draft.is_live(conflict.held[0].key)
        return {"edited": "Add the link", "target": "Leave it out"} if can_link else {"target": "Leave it out"}
    if conflict.twin:
        can_merge = draft.is_live(conflict.id) and draft.is_live(conflict.twin)
        return {"merge": "Merge the two", "target": "Keep both"} if can_merge else {"target": "Keep both"}
    if _replacements(conflict, draft):
        return {"edited": sides.keep_edited, "replacement": "Use the replacement", "target": sides.keep_target}
    return {"edited": sides.keep_edited, "target": sides.keep_target}


def held_edits(draft: Draft, sides: Sides) -> pd.DataFrame:
    rows = [
        (
            key,
            held.edit,
            held.id,
            held.label(draft),
            held.status,
            held.reason(draft, sides),
            ways_to_settle(held, draft, sides),
        )
        for key, held in conflicts.waiting_conflicts(draft).items()
    ]
    return pd.DataFrame(rows, columns=["key", "edit", "id", "label", "status", "reason", "choices"])


def settle(step: Step, key: str, choice: Choice, sides: Sides) -> None:
    decisions = step.draft.decisions(CONFLICT)
    if not (stored := decisions.get(key)):
        raise EditError("That has been settled already." if key in decisions else f"No held edit has the key “{key}”.")
    conflict = Conflict.from_json(stored)
    ways = ways_to_settle(conflict, step.draft, sides)
    if choice not in ways:
        raise EditError(f"“{choice}” is no way to settle this. Choose {listed(list(ways), conjunction='or')}.")
    step.do(DECIDE, CONFLICT, key, None)
    if choice == "merge":
        edits.merge_concepts(step, conflict.twin, conflict.id)
        return
    step.say("Chose “{choice}” for “{label}”", choice=ways[choice], label=conflict.label(step.draft))
    if choice == "edited":
        keep_edited(step, conflict)
    elif choice == "replacement":
        _apply(step, _on_replacements(conflict, step.draft))


def end_overtaken(step: Step) -> None:
    """Close each waiting conflict on a point that this step decides, since neither side's version is left."""
    waiting = {key: stored for key, stored in step.before.decisions(CONFLICT).items() if stored}
    changes = by_concept(net(step.changes)) if waiting else {}
    for key, stored in waiting.items():
        if stored["id"] in changes and step.draft.decisions(CONFLICT).get(key):
            conflict = Conflict.from_json(stored)
            if any(map(conflict.is_overtaken_by, changes[conflict.id])):
                step.do(DECIDE, CONFLICT, key, None)
                text = f"A decision on {step.quoted(conflict.id)} is waiting, from edit {conflict.edit}."
                if not conflict.source:  # a link that was only offered is no one's work
                    step.ask(Concern("decision", f"{text} This edit would take its place."))


def keep_edited(step: Step, conflict: Conflict) -> None:
    """Make the held changes, and bring back the concepts that they need."""
    relinked = [change.concept for change in conflict.held if change.is_link and change.concept in conflict.edited]
    queue = [*conflict.gone(step.draft), *(parent for id in relinked for parent in conflict.edited[id].parents)]
    revived = []
    for id in queue:
        if id in conflict.edited and not step.draft.is_live(id):
            _revive(step, id, conflict.edited[id])
            revived.append(id)
            queue += conflict.edited[id].parents
    for id in revived:
        _set_parents(step, id, conflict.edited[id].parents)
        step.add_all(id, [fact for fact in conflict.edited[id].facts if _can_return(step.draft, *fact)])
    _apply(step, conflict)


def _can_return(draft: Draft, kind: str, value: str) -> bool:
    if kind == ALIAS:
        return not draft.alias_owners(value)
    return all(draft.is_live(id) or not draft.has(id) for id in logic.mentioned(kind, value))


def _apply(step: Step, conflict: Conflict) -> None:
    draft = step.draft
    held = [change._replace(edit=0) for change in conflict.held if change.action == DECIDE or draft.has(change.concept)]
    for change in held:
        if change.action == DECIDE:
            step.do(*change)
        elif change.action == SET:
            step.set(change.concept, change.key, change.value)
        elif change.is_link and change.concept in conflict.edited:
            _set_parents(step, change.concept, conflict.edited[change.concept].parents)
        elif change.key.startswith(LOGICAL):
            for fact in draft.facts(change.concept, logic.rival_kinds(change.key)):
                step.drop(change.concept, *fact)
        elif change.action == ADD:
            step.add(change.concept, change.key, change.value)
        elif change.is_removal or (draft.is_live(change.key) and change.key != change.concept):
            step.ensure(change)
    for change in held:
        if change.action == ADD and change.key.startswith(LOGICAL):
            step.add(change.concept, change.key, change.value)
        elif change.retires:
            _keep_only_held_replacements(step, change.concept, held)
    retirement.clear_away(step)
    for id in dict.fromkeys(change.concept for change in held):
        step.drop_unfounded_definition(id)


def _keep_only_held_replacements(step: Step, id: str, held: list[Change]) -> None:
    own = [change.value for change in held if change[:3] == (ADD, id, REPLACED_BY)]
    for heir in step.draft.values(id, REPLACED_BY):
        if heir not in own:
            step.drop(id, REPLACED_BY, heir)
    for owner in step.draft.alias_owners(id):
        if owner not in own:
            step.drop(owner, ALIAS, id)


def _set_parents(step: Step, id: str, parents: list[str]) -> None:
    draft = step.draft
    wanted = [heir for parent in parents for heir in draft.successors(parent)]
    for parent in draft.parents(id):
        if parent not in (*parents, *wanted):
            step.do(UNLINK, id, parent)
    for parent in wanted:
        step.link(id, parent)


def _revive(step: Step, id: str, snapshot: conflicts.Snapshot) -> None:
    if not step.draft.has(id):
        step.do(CREATE, id, "label", snapshot.label)
    for name, value in (("retired", False), ("label", snapshot.label), ("definition", snapshot.definition)):
        step.set(id, name, value)
    _keep_only_held_replacements(step, id, [])


def _replacements(conflict: Conflict, draft: Draft) -> dict[str, str]:
    """For each concept that is gone, the one that takes its place. Empty unless all have one that makes sense."""
    heirs = {id: draft.successors(id) for id in conflict.gone(draft)}
    if any(len(found) != 1 or found[0] == conflict.id for found in heirs.values()):
        return {}
    new_ids = {id: found[0] for id, found in heirs.items()}
    moved = [change.substituted(new_ids) for change in conflict.held]
    has_effect = (change.action in (SET, DECIDE) or draft.states(change) == change.is_removal for change in moved)
    return new_ids if any(has_effect) else {}


def _on_replacements(conflict: Conflict, draft: Draft) -> Conflict:
    """The conflict with its changes redirected to the replacements, whose names, definitions and parents stay."""
    new_ids = _replacements(conflict, draft)
    held = []
    for change in conflict.held:
        heir = new_ids.get(change.concept)
        if heir and (change.action, change.key) == (SET, "label"):
            held.append(Change(ADD, heir, RELATED, change.value))
        elif not heir or not _would_overwrite(change, draft, heir):
            held.append(change)
    stay = {id: snapshot for id, snapshot in conflict.edited.items() if id not in new_ids}
    return Conflict(conflict.id, conflict.status, held, stay).substituted(new_ids)


def _would_overwrite(change: Change, draft: Draft, heir: str) -> bool:
    if change.action == SET:
        return change.key != "definition" or bool(draft.field(heir, "definition"))
    return change.key.startswith(LOGICAL)
