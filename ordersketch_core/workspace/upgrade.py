"""Replay the local edits on a new release. Each edit of each concept gets an outcome; none is dropped silently."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from ordersketch_core.arrays.strings import StringIndex, texts
from ordersketch_core.hierarchy.loops import Loop, find_loops
from ordersketch_core.ontology import ALIAS, REPLACED_BY, Ontology
from ordersketch_core.release_notes import diff
from ordersketch_core.terms import normalise, normalise_one
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, DECIDE, DROP, LINK, SET, UNLINK, UPGRADE, Change, Log
from ordersketch_core.workspace.step import Step

APPLIES, UPSTREAM, CONFLICT, RETIRED, SUPERSEDED = (
    "still applies",
    "now upstream",
    "conflicts",
    "target retired",
    "replaced by a later edit",
)


@dataclass
class Outcome:
    edit: int
    summary: str
    id: str
    label: str
    status: str
    reason: str = ""
    held: list[Change] = field(default_factory=list)  # what waits for a person's decision
    substitutes: dict[str, str] = field(default_factory=dict)  # for each retired id in that, its replacement or ""


@dataclass(frozen=True)
class Upgrade:
    old: Draft
    new: Draft
    changes: list[Change]
    outcomes: list[Outcome]

    @cached_property
    def release_notes(self) -> pd.DataFrame:
        """What changed from the old source to the new: see `diff`."""
        return diff(self.old.base, self.new.base)

    @property
    def edits(self) -> pd.DataFrame:
        """edit, summary, id, label, status and reason, for each edit of each concept. Those in trouble come first."""
        columns = ["edit", "summary", "id", "label", "status", "reason"]
        return pd.DataFrame(
            [[getattr(outcome, name) for name in columns] for outcome in self.outcomes], columns=columns
        )

    @cached_property
    def new_loops(self) -> list[Loop]:
        known = {tuple(loop.concepts) for loop in find_loops(self.old.ontology())}
        return [loop for loop in find_loops(self.new.ontology()) if tuple(loop.concepts) not in known]


def waiting(log: Log, settled: Mapping[str, Any]) -> dict[str, Outcome]:
    """The outcomes of the latest upgrade that still need a decision, by key."""
    if not log.in_force or (entry := log.in_force[0]).kind != UPGRADE:
        return {}
    return {
        key: Outcome(**stored | {"held": [Change(*change) for change in stored["held"]]})
        for place, stored in enumerate(entry.details["outcomes"])
        if stored["held"] and (key := f"{entry.number}.{place}") not in settled
    }


def substituted(changes: Iterable[Change], ids: Mapping[str, str]) -> Iterator[Change]:
    """The changes with other ids in the place of some."""
    for change in changes:
        change = change._replace(concept=ids.get(change.concept, change.concept))
        if change.action in (LINK, UNLINK):
            change = change._replace(key=ids.get(change.key, change.key))
        elif change.key in (REPLACED_BY, ALIAS):
            change = change._replace(value=ids.get(change.value, change.value))
        yield change


def replay(log: Log, old_source: Ontology, source: Ontology, spare_ids: Iterator[str]) -> Upgrade:
    old, step = Draft(old_source), Step(Draft(source), "")
    for entry in log.in_force:
        old.apply(entry.changes, entry.origin)
    numbered = list(_numbered_changes(log, old))
    # A local id that the release now uses for something else must not join the two.
    taken = [change for _, change in numbered if change.action == CREATE and _is_taken(old, change.concept, source)]
    renumbered = {change.concept: next(id for id in spare_ids if source.row(id) < 0) for change in taken}
    units: defaultdict[tuple[int, str], list[Change]] = defaultdict(list)
    for edit, change in _net(numbered):
        units[edit, change.concept].extend(substituted([change], renumbered))

    judge, outcomes = _Judge(old, step, units.values()), []
    for (edit, id), changes in units.items():
        if changes[0].action == DECIDE:
            step.changes.extend(changes)
            continue
        label = old.field(id, "label") if old.has(id) else id
        outcome = judge.replay(
            Outcome(edit, log.entries[edit - 1].summary, changes[0].concept, label, APPLIES), changes
        )
        if id in renumbered and changes[0].action == CREATE:
            outcome.status = CONFLICT
            outcome.reason = (
                f"The release uses the id {id} for “{source.label(id)}”, so yours is now "
                f"{renumbered[id]}. {outcome.reason}"
            ).strip()
        outcomes.append(outcome)
    _rehang_beneath_retired(step)
    for edit in sorted({edit for edit, _ in numbered} - {edit for edit, _ in units}):
        outcomes.append(Outcome(edit, log.entries[edit - 1].summary, "", "", SUPERSEDED))
    return Upgrade(
        old,
        step.draft,
        step.changes,
        sorted(outcomes, key=lambda outcome: (outcome.status not in (CONFLICT, RETIRED), outcome.edit)),
    )


def _numbered_changes(log: Log, draft: Draft) -> Iterator[tuple[int, Change]]:
    """Every change in force or still waiting, in order, with the number of the edit that made it."""
    for outcome in waiting(log, draft.decisions[UPGRADE]).values():
        yield from ((outcome.edit, change) for change in outcome.held)
    for entry in log.in_force:
        for change in entry.changes:
            if (change.action, change.concept) != (DECIDE, UPGRADE):
                yield change.edit or entry.number, change._replace(edit=change.edit or entry.number)


def _net(numbered: list[tuple[int, Change]]) -> list[tuple[int, Change]]:
    """The last word on each field, link and fact, unless the edits cancel out. New concepts come first."""
    first: dict[Any, Change] = {}
    last: dict[Any, tuple[int, Change]] = {}
    for edit, change in numbered:
        what = {UNLINK: LINK, DROP: ADD}.get(change.action, change.action)
        key = (what, change.concept, change.key, change.value if what == ADD else "")
        last.pop(key, None)
        last[key] = edit, change._replace(old=first.setdefault(key, change).old)
    net = [
        (edit, change)
        for key, (edit, change) in last.items()
        if change.action == first[key].action and not (change.action == SET and change.value == change.old)
    ]
    return sorted(net, key=lambda item: item[1].action != CREATE)


def _is_taken(old: Draft, id: str, source: Ontology) -> bool:
    theirs = source.concept(id)
    return (
        theirs is not None
        and not theirs.placeholder
        and normalise_one(theirs.label) != normalise_one(old.field(id, "label"))
    )


class _Judge:
    """Applies one edit's changes to one concept, or holds them back."""

    def __init__(self, old: Draft, step: Step, units: Iterable[list[Change]]) -> None:
        self.old, self.step, self.draft, self.source = old, step, step.draft, step.draft.base
        created = [change for changes in units for change in changes if change.action == CREATE]
        self.local = {change.concept for change in created if self.source.row(change.concept) < 0}
        labels = normalise(self.source.labels[: len(self.source)])
        self.namesakes = dict(
            zip(
                [change.concept for change in created],
                StringIndex(labels).find(normalise(texts([change.value for change in created]))).tolist(),
                strict=True,
            )
        )

    def replay(self, outcome: Outcome, changes: list[Change]) -> Outcome:
        due = [change for change in changes if not self._is_upstream(change)]
        is_new = bool(due) and due[0].action == CREATE
        if gone := {id for change in due for id in _needs(change) if self._is_gone(id)}:
            outcome.status, outcome.substitutes = RETIRED, {id: self._replacement(id) for id in sorted(gone)}
            outcome.reason = " ".join(self._retirement(*pair) for pair in outcome.substitutes.items())
            # A new concept stays, so that later edits of it apply; only its link waits.
            outcome.held = [change for change in due if not is_new or gone.intersection(_needs(change))]
        elif reason := self._conflict(changes, due):
            outcome.status, outcome.reason, outcome.held = CONFLICT, reason, due
        elif not due:
            outcome.status = UPSTREAM
        elif (
            is_new
            and (row := self.namesakes[outcome.id]) >= 0
            and self.old.base.row(twin := self.source.ids[row].as_py()) < 0
        ):
            outcome.status = UPSTREAM
            outcome.reason = f"The release has a concept of this name, {twin}. Yours stays until you merge the two."
        for change in due:
            if change not in outcome.held:
                self.step.do(*change)
        return outcome

    def _is_upstream(self, change: Change) -> bool:
        action, id, key, value, *_ = change
        if not self.draft.has(id):
            return (
                action in (UNLINK, DROP) or (action, key) == (SET, "retired") or (key == REPLACED_BY and action == ADD)
            )
        if action in (LINK, UNLINK):
            return (key in self.draft.parents(id)) == (action == LINK)
        if action in (ADD, DROP):
            return ((key, value) in self.draft.facts(id)) == (action == ADD) or (
                key == REPLACED_BY and self._is_gone(id)
            )
        return action == CREATE or self.draft.field(id, key) == value

    def _is_gone(self, id: str) -> bool:
        return id not in self.local and not 0 <= self.source.row(id) < len(self.source)

    def _replacement(self, id: str) -> str:
        seen = set()
        while (concept := self.source.concept(id)) and concept.retired and id not in seen:
            seen.add(id)
            heirs = concept.facts.get(REPLACED_BY, [])
            id = heirs[0] if len(heirs) == 1 else id
        row = self.source.rows(texts([id]))[0]
        return self.source.ids[row].as_py() if row >= 0 else ""

    def _retirement(self, id: str, heir: str) -> str:
        label = self.old.field(id, "label") if self.old.has(id) else id
        return f"“{label}” ({id}) is retired in the release, " + (
            f"and replaced by “{self.source.label(heir)}”." if heir else "with no replacement."
        )

    def _conflict(self, changes: list[Change], due: list[Change]) -> str:
        id = changes[0].concept
        if id in self.local:
            return ""
        for change in due:
            if change.action == SET and (theirs := self.draft.field(id, change.key)) != change.old:
                return f"The release changed the {change.key} too, to “{theirs}”; yours is “{change.value}”."
        if {LINK, UNLINK} <= {change.action for change in changes} and due and (row := self.old.base.row(id)) >= 0:
            known = {*self.old.base.stated_parents(row), *(change.key for change in changes)}
            if elsewhere := [
                parent for parent in self.source.stated_parents(self.source.row(id)) if parent not in known
            ]:
                return f"The release moved it too, under “{self.source.label(elsewhere[0])}”."
        return ""


def _needs(change: Change) -> list[str]:
    """The concepts that must be live for a change to make sense."""
    if change.action in (UNLINK, DROP):
        return []
    other = [change.key] if change.action == LINK else [change.value] if change.key == REPLACED_BY else []
    return [change.concept, *other]


def _rehang_beneath_retired(step: Step) -> None:
    """The release may have linked more concepts to one that was retired or merged here."""
    draft = step.draft
    for change in [
        change for change in step.changes if (change.action, change.key, change.value) == (SET, "retired", True)
    ]:
        id, start = change.concept, len(step.changes)
        heir = next((value for kind, value in draft.facts(id) if kind == REPLACED_BY and draft.is_live(value)), None)
        if not heir and draft.children(id) and (row := draft.base.row(id)) >= 0:
            for parent in draft.base.stated_parents(row):  # back for a moment, for its children to inherit
                step.link(id, parent)
        step.hand_over(id, heir, with_parents=heir is not None and (ALIAS, id) in draft.facts(heir))
        step.changes[start:] = [added._replace(edit=change.edit) for added in step.changes[start:]]
