"""What becomes of one edit of one concept in a new release."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ordersketch_core.arrays.strings import StringIndex, texts
from ordersketch_core.ontology import ALIAS, REPLACED_BY
from ordersketch_core.terms import normalise
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, DROP, LINK, SET, UNLINK, Change
from ordersketch_core.workspace.step import Step

APPLIES, UPSTREAM, CONFLICT = "still applies", "now upstream", "conflicts"
RETIRED, SUPERSEDED = "target retired", "replaced by a later edit"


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


def substituted(changes: Iterable[Change], ids: Mapping[str, str]) -> Iterator[Change]:
    """The changes with other ids in the place of some."""
    for change in changes:
        change = change._replace(concept=ids.get(change.concept, change.concept))
        if change.action in (LINK, UNLINK):
            change = change._replace(key=ids.get(change.key, change.key))
        elif change.key in (REPLACED_BY, ALIAS):
            change = change._replace(value=ids.get(change.value, change.value))
        yield change


class Judge:
    """Applies changes to a step on the new release, or holds them back. `old` is the workspace before."""

    def __init__(self, old: Draft, step: Step, created: list[Change]) -> None:
        self._old, self._step, self._draft, self._release = old, step, step.draft, step.draft.base
        ids, labels = texts([change.concept for change in created]), texts([change.value for change in created])
        self._local = set(ids.filter(self._release.id_index.find(ids) < 0).to_pylist())
        namesakes = StringIndex(normalise(self._release.labels[: len(self._release)])).find(normalise(labels))
        self._namesakes = dict(zip(ids.to_pylist(), namesakes.tolist(), strict=True))

    def replay(self, outcome: Outcome, changes: list[Change]) -> Outcome:
        due = [change for change in changes if not self._is_upstream(change)]
        revived = [change for change in changes if self._comes_back(change)]
        is_new = bool(due) and due[0].action == CREATE
        gone = {id for change in due for id in _needed(change) if self._is_gone(id)}
        if retired := gone | {id for change in revived for id in _ends(change) if self._is_gone(id)}:
            outcome.status, outcome.substitutes = RETIRED, {id: self._replacement(id) for id in sorted(retired)}
            outcome.reason = " ".join(map(self._retirement, sorted(retired)))
            # A new concept stays, so that later edits of it apply; only its link waits.
            waits = [change for change in due if gone and (not is_new or gone.intersection(_needed(change)))]
            outcome.held = waits + revived
        elif reason := self._conflict(changes, due):
            outcome.status, outcome.reason, outcome.held = CONFLICT, reason, due
        elif not due:
            outcome.status = UPSTREAM
        elif is_new and (twin := self._new_namesake(outcome.id)):
            outcome.status = UPSTREAM
            outcome.reason = f"The release has a concept of this name, {twin}. Yours stays until you merge the two."
        for change in due:
            if change.action == CREATE:
                self._step.do(*change._replace(old=change.concept not in self._local))
            elif change not in outcome.held:
                self._step.do(*change)
        return outcome

    def _is_upstream(self, change: Change) -> bool:
        action, id, key, value, *_ = change
        if not self._draft.has(id):
            return action in (UNLINK, DROP) or (action, key) in ((SET, "retired"), (ADD, REPLACED_BY))
        if action in (LINK, UNLINK, ADD, DROP):
            return self._draft.states(change) == (action in (LINK, ADD)) or (key == REPLACED_BY and self._is_gone(id))
        return not self._draft.field(id, "placeholder") if action == CREATE else self._draft.field(id, key) == value

    def _comes_back(self, change: Change) -> bool:
        """Whether what a curator removed has moved to the replacement of a retired concept."""
        if change.action not in (UNLINK, DROP) or not all(map(self._old.is_live, _ends(change))):
            return False
        heirs = {id: self._replacement(id) for id in _ends(change) if self._is_gone(id)}
        if not heirs or not all(heirs.values()):
            return False
        (moved,) = substituted([change], heirs)
        return self._draft.states(moved) and not self._old.states(moved)

    def _is_gone(self, id: str) -> bool:
        return id not in self._local and not 0 <= self._release.row(id) < len(self._release)

    def _replacement(self, id: str) -> str:
        """The one live concept that takes its place, unless that has been retired here."""
        heirs = self._release.successors(id)
        usable = len(heirs) == 1 and (self._old.is_live(heirs[0]) or not self._old.has(heirs[0]))
        return heirs[0] if usable else ""

    def _retirement(self, id: str) -> str:
        label = self._old.field(id, "label") if self._old.has(id) else id
        heirs = " or ".join(f"“{self._release.label(heir)}”" for heir in self._release.successors(id))
        return f"“{label}” ({id}) is retired in the release, " + (
            f"in favour of {heirs}." if heirs else "with no replacement."
        )

    def _new_namesake(self, id: str) -> str:
        twin = self._release.ids[row].as_py() if (row := self._namesakes[id]) >= 0 else ""
        return twin if twin and self._old.base.row(twin) < 0 else ""

    def _conflict(self, changes: list[Change], due: list[Change]) -> str:
        if (id := changes[0].concept) in self._local or changes[0].action == CREATE:
            return ""
        for change in changes:
            if change.action == SET and change in due and (theirs := self._draft.field(id, change.key)) != change.old:
                return f"The release changed the {change.key} too, to “{theirs}”; yours is “{change.value}”."
            if (change.action, change.key) == (ADD, REPLACED_BY) and self._is_gone(id):
                heirs = self._release.successors(id)
                if heirs and heirs != self._release.successors(change.value) and change.value not in heirs:
                    return f"{self._retirement(id)} The concepts that you moved stay under your replacement."
        if {LINK, UNLINK} <= {change.action for change in changes} and due and (row := self._old.base.row(id)) >= 0:
            known = {*self._old.base.stated_parents(row), *(change.key for change in changes)}
            if others := self._release.stated_parents(self._release.row(id)).keys() - known:
                return f"The release moved it too, under “{self._release.label(min(others))}”."
        return ""


def _ends(change: Change) -> list[str]:
    if change.action in (LINK, UNLINK):
        return [change.concept, change.key]
    return [change.concept, change.value] if change.key == REPLACED_BY else [change.concept]


def _needed(change: Change) -> list[str]:
    """The concepts that must be live for a change to make sense."""
    return [] if change.action in (UNLINK, DROP) else _ends(change)
