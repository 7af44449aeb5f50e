"""Replay the local edits on a new release. Each edit of each concept gets an outcome; none is dropped silently."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ordersketch_core.hierarchy.loops import Loop, find_loops
from ordersketch_core.ontology import Ontology
from ordersketch_core.release_notes import diff
from ordersketch_core.terms import normalise_one
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, DECIDE, DROP, LINK, SET, UNLINK, UPGRADE, Change, Log
from ordersketch_core.workspace.replay import APPLIES, CONFLICT, RETIRED, SUPERSEDED, Judge, Outcome, substituted
from ordersketch_core.workspace.step import Step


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

    created = [change for changes in units.values() for change in changes if change.action == CREATE]
    judge, outcomes = Judge(old, step, created), []
    for (edit, id), changes in units.items():
        if changes[0].action == DECIDE:
            for change in changes:
                step.do(*change)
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
    step.rehang()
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
