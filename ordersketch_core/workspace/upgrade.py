"""Carry the local edits over to a new release. Each gets an outcome; none is dropped silently."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.errors import EditError
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags
from ordersketch_core.language.normalising import normalise, normalise_one
from ordersketch_core.matching.term_map import UNDECIDED
from ordersketch_core.ontology.kinds import ALIAS
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.release_notes import diff
from ordersketch_core.repair.loops import Loop, find_loops
from ordersketch_core.workspace import concerns, conflicts, settling, term_decisions, wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.conflicts import APPLIES, CONFLICTS, RETIRED, UPSTREAM, Conflict, Sides
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import (
    CONFLICT,
    CREATE,
    DECIDE,
    LOOP,
    MAPPING,
    PERSONAL,
    TERM,
    Change,
    Log,
    by_concept,
    net,
)
from ordersketch_core.workspace.reconcile import Reconciled, reconcile
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.step import Step

SIDES = Sides("You", "The release", "Keep mine", "Follow the release")
SUPERSEDED = "replaced by a later edit"

_LEAST_SHARED = 0.5  # warn if a release keeps a smaller share of the old one's concepts; set by judgement


class Outcome(NamedTuple):
    edit: int
    id: str
    label: str
    status: str
    reason: str = ""


@dataclass(frozen=True)
class Upgrade:
    """What a move to a new release does, as `Workspace.upgrade` gives it."""

    edits: pd.DataFrame  # edit, summary, id, label, status and reason. Those in trouble come first
    _sources: tuple[Ontology, Ontology]
    _drafts: tuple[Draft, Draft]

    @cached_property
    def release_notes(self) -> pd.DataFrame:
        """What changed from the old source to the new: see `diff`."""
        return diff(*self._sources)

    @cached_property
    def new_loops(self) -> list[Loop]:
        """The loops that the edited ontology has after the move, and had not before."""
        old, new = (find_loops(draft.ontology()) for draft in self._drafts)
        known = {tuple(loop.concepts) for loop in old}
        return [loop for loop in new if tuple(loop.concepts) not in known]


def move_to(step: Step, log: Log, old_source: Stated, source: Ontology) -> Upgrade:
    """Make `step` the move to a new release."""
    if step.changes or step.source is not None:
        raise EditError("An upgrade must be a step of its own.")
    step.source, step.draft = source, Draft(Stated(source))
    made = [change._replace(edit=change.edit or entry.number) for entry in log.in_force for change in entry.changes]
    changes = net(made)
    new_ids = {id: step.new_id() for id in _ids_now_taken(changes, step.before, old_source.ontology, source)}
    changes = [_renumbered(change, new_ids) for change in changes]
    edited = Draft(old_source)
    edited.apply(changes, "")

    decisions = [change for change in changes if change.action == DECIDE and change.value is not None]
    for change in decisions:
        if change.concept in (LOOP, MAPPING):
            step.do(*change)
    reconciled = reconcile([change for change in changes if change.action != DECIDE], edited, step)
    term_decisions.carry_over(step, [change for change in decisions if change.concept == TERM], edited)
    created_in = {change.concept: change.edit for change in changes if change.action == CREATE}
    open_now = list(reconciled.conflicts)
    ended: list[Conflict] = []
    for key, earlier in conflicts.waiting_conflicts(step.before).items():
        earlier = earlier.substituted(new_ids)
        if not earlier.source:
            (ended if _has_ended(earlier, step) else open_now).append(earlier)
        elif _is_still_missing(earlier.held[0], step.draft):  # it is no edit, and so has no outcome
            step.do(DECIDE, CONFLICT, key, earlier.to_json())
    for place, conflict in enumerate(open_now):
        step.do(DECIDE, CONFLICT, f"{len(log.entries) + 1}.{place}", conflict.to_json())

    in_trouble = [
        *(
            Outcome(held.edit, held.id, held.label(step.draft), held.status, held.reason(step.draft, SIDES))
            for held in open_now
        ),
        *(
            Outcome(created_in[new], new, edited.label(new), CONFLICTS, _about_new_id(id, new, source))
            for id, new in new_ids.items()
        ),
    ]
    extended = list(_extended_outcomes(reconciled.consequences, changes, step.draft))
    outcomes = [
        *in_trouble,
        *(Outcome(conflict.edit, conflict.id, conflict.label(step.draft), UPSTREAM) for conflict in ended),
        *_settled_outcomes(reconciled, edited, {(outcome.edit, outcome.id) for outcome in in_trouble}),
        *extended,
        *_decision_outcomes(decisions, step.draft),
        *_term_outcomes(decisions, edited, step.draft),
        *_superseded(made, changes),
    ]
    upgrade = Upgrade(_table(outcomes, log), (old_source.ontology, source), (step.before, step.draft))
    if step.answers is not None:
        step.concerns += _concerns(upgrade, step.draft, old_source.ontology, source)
        step.concerns += [concern for concern in reconciled.concerns if concern.kind != "loop"]  # those are above
        step.concerns += [Concern("unseen", outcome.reason) for outcome in extended]
    return upgrade


def _ids_now_taken(changes: Sequence[Change], old: Draft, old_source: Ontology, source: Ontology) -> Iterator[str]:
    """The ids of local concepts that the release uses for something else. They need new ids, to stay apart."""
    for id in (change.concept for change in changes if change.action == CREATE):
        if not (theirs := source.find(id)) or theirs.placeholder:
            continue
        earlier = old_source.find(id)  # the source may have merged it away, and a person brought it back
        if normalise_one(theirs.label) != normalise_one(old.label(id)) and not (earlier and not earlier.placeholder):
            yield id


def _renumbered(change: Change, new_ids: Mapping[str, str]) -> Change:
    if change.action == CREATE and change.concept in new_ids:
        change = change._replace(old="")  # the new id is no placeholder of any release
    return change.substituted(new_ids) if new_ids else change


def _about_new_id(id: str, new_id: str, source: Ontology) -> str:
    return f"The release uses the id {id} for “{source.label_of(id)}”, so yours is now {new_id}."


def _is_still_missing(link: Change, draft: Draft) -> bool:
    return draft.is_live(link.concept) and draft.is_live(link.key) and not draft.states(link)


def _has_ended(conflict: Conflict, step: Step) -> bool:
    """Whether a conflict from an earlier release leaves nothing to choose in this one."""
    if conflict.twin:
        return not (step.draft.is_live(conflict.id) and step.draft.is_live(conflict.twin))
    trial = Step(step.draft, step.origin, step.spare_ids)
    settling.keep_edited(trial, conflict)
    return all(change.action == DECIDE for change in net(trial.changes))


def _settled_outcomes(reconciled: Reconciled, edited: Draft, told: set[tuple[int, str]]) -> Iterator[Outcome]:
    statuses = {(change.edit, change.concept): UPSTREAM for change in reconciled.already_there}
    statuses |= {(change.edit, change.concept): APPLIES for change in reconciled.applied}
    for (edit, id), status in statuses.items():
        if (edit, id) not in told:
            yield Outcome(edit, id, edited.label(id), status)


def _extended_outcomes(consequences: Sequence[Change], changes: Sequence[Change], draft: Draft) -> Iterator[Outcome]:
    """What local retirements and merges do to the statements that are new in the release."""
    retired_in = {change.concept: change.edit for change in changes if change.retires}
    for id, own in by_concept(consequences).items():
        named = (other for change in own for other in (id, *change.targets, *draft.values(id, ALIAS)))
        edit = max(retired_in.get(other, 0) for other in named) or max(retired_in.values())
        said = " ".join(wording.change_sentence(draft, change) for change in own)
        reason = f"The release says more about a concept that you retired or merged, and that follows it. {said}"
        yield Outcome(edit, id, draft.label(id), APPLIES, reason)


def _decision_outcomes(decisions: Sequence[Change], draft: Draft) -> Iterator[Outcome]:
    for edit in dict.fromkeys(change.edit for change in decisions if change.concept == MAPPING):
        yield Outcome(edit, "", "", APPLIES)
    if not (kept := [change for change in decisions if change.concept == LOOP]):
        return
    loop_of = {id: loop.concepts for loop in find_loops(draft.ontology()) for id in loop.concepts}
    for change in kept:
        members = change.key.split("\n")
        if loop_of.get(members[0]) == members:
            status, reason = APPLIES, "The loop is still there, and stays kept."
        elif any(id in loop_of for id in members):
            status, reason = CONFLICTS, "The loop has other members now, so it is back in the queue on Loops."
        else:
            status, reason = UPSTREAM, "The loop is gone."
        yield Outcome(change.edit, members[0], draft.label(members[0]), status, reason)


def _term_outcomes(decisions: Sequence[Change], edited: Draft, draft: Draft) -> list[Outcome]:
    """One for each text whose concept changes, and one for all the other texts of an edit."""
    if not (on_texts := [change for change in decisions if change.concept == TERM]):
        return []
    before = term_decisions.standing({change.key: change.value for change in on_texts}, edited.ontology())
    after = term_decisions.standing(draft.decisions(TERM), draft.ontology()).loc[before.index]
    outcomes = []
    for change, was, now in zip(on_texts, before.itertuples(), after.itertuples(), strict=True):
        if now.match == UNDECIDED:
            reason = f"The text “{now.text}” is back for review on Map terms. {now.reason}"
            outcomes.append(Outcome(change.edit, change.value["id"], change.value["label"], RETIRED, reason))
        elif (now.id, now.label) != (was.id, was.label):
            reason = f"The text “{now.text}” now maps to “{now.label}” ({now.id})."
            outcomes.append(Outcome(change.edit, now.id, now.label, APPLIES, reason))
        else:
            outcomes.append(Outcome(change.edit, "", "", APPLIES))
    return list(dict.fromkeys(outcomes))


def _superseded(made: Sequence[Change], surviving: Sequence[Change]) -> list[Outcome]:
    edits = {change.edit for change in made if change.action != DECIDE or change.concept in PERSONAL}
    return [Outcome(edit, "", "", SUPERSEDED) for edit in edits - {change.edit for change in surviving}]


def _table(outcomes: Sequence[Outcome], log: Log) -> pd.DataFrame:
    ordered = sorted(outcomes, key=lambda outcome: (outcome.status not in (CONFLICTS, RETIRED), outcome.edit))
    table = pd.DataFrame(ordered, columns=Outcome._fields)
    table.insert(1, "summary", [log.entries[outcome.edit - 1].summary for outcome in ordered])
    return table


def _concerns(upgrade: Upgrade, draft: Draft, old: Ontology, new: Ontology) -> Iterator[Concern]:
    if (shared := _shared_concepts(old, new)) < _LEAST_SHARED * len(old):
        yield Concern(
            "release",
            f"This may not be a release of the same ontology: it has only {shared:,} of your source’s "
            f"{counted(len(old), 'concept')}, and the others would leave the workspace. "
            "To bring a different ontology in beside yours, use Merge.",
        )
    for loop in upgrade.new_loops:
        hierarchy, child = loop.hierarchy, loop.concepts[0]
        parent = next(parent for parent in draft.parents(child) if parent in loop.concepts)
        yield concerns.loop_concern(draft, hierarchy.cycle(child, parent))


def _shared_concepts(old: Ontology, new: Ontology) -> int:
    """Count the concepts with the same id and label. Ids alone say little: two tables may both count from 1."""
    rows = new.id_index.find(old.ids[: len(old)])
    found = np.flatnonzero(rows >= 0)
    return int(flags(pc.equal(normalise(old.labels.take(found)), normalise(new.labels.take(rows[found])))).sum())
