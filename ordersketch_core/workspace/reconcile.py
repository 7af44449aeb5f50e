"""Carry one side's changes over to another side that grew from the same start, by their net effect on each concept.

It does not matter where either side comes from. `edited` is the ontology that the changes led to, and the
*target* is the draft of the step that receives them. What the two disagree on is held back as a `Conflict`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, ANY_OF, IS_A, RELATION, REPLACED_BY
from ordersketch_core.ontology.ontology import first_live
from ordersketch_core.workspace import concerns, retirement
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.conflicts import CONFLICTS, RETIRED, UPSTREAM, Conflict
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import CREATE, DECIDE, RETIREMENT, SET, Change, by_concept, net
from ordersketch_core.workspace.step import Step

Statement = tuple[str, str]  # is_a and a parent, or a fact's kind and value


@dataclass
class Reconciled:
    applied: list[Change] = field(default_factory=list)
    already_there: list[Change] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    consequences: list[Change] = field(default_factory=list)  # of retirements, on the target's own links and facts
    concerns: list[Concern] = field(default_factory=list)  # about the consequences


def reconcile(changes: Sequence[Change], edited: Draft, step: Step) -> Reconciled:
    """Make in `step` those of the net `changes` that fit the target."""
    return _Reconciler(edited, step).run(changes)


class _Reconciler:
    def __init__(self, edited: Draft, step: Step) -> None:
        self.edited = edited
        self.step = step
        self.target = step.draft
        self.start = step.draft.copy()  # the target before any change is carried over
        self.result = Reconciled()

    def run(self, changes: Sequence[Change]) -> Reconciled:
        # Other changes need the new and the revived concepts, so those come first.
        self._carry([change for change in changes if self._brings_to_life(change)])
        rest = [change for change in changes if not self._brings_to_life(change)]
        for id in [change.concept for change in changes if change.retires]:
            if status := self._disagreement_on_retiring(id):
                held = dict.fromkeys(_retirement_and_what_follows(id, self.edited, rest))
                self._hold(id, status, [*held, *self._how_retired(id)])
                rest = [change for change in rest if change not in held]
        for id, own in by_concept(rest).items():
            self._reconcile_concept(id, own)
        self._extend_retirements()
        for conflict in self.result.conflicts:
            self._place_meanwhile(conflict)
        self._offer_merges_with_twins()
        return self.result

    def _extend_retirements(self) -> None:
        """Apply the edited side's retirements to the children and references that only the target has."""
        before, start = self.target.copy(), len(self.step.changes)
        retirement.clear_away(self.step)
        self.result.consequences = net(self.step.changes[start:])
        self.result.concerns = concerns.found_in(before, self.target, self.result.consequences)

    def _reconcile_concept(self, id: str, changes: list[Change]) -> None:
        if not self.edited.is_live(id):
            self._carry(changes)
        elif self._is_gone(id):
            self._hold(id, RETIRED, changes)
        else:
            self._reconcile_place(id, [change for change in changes if _is_about_place(change)])
            for change in changes:
                if change.action == SET and self.target.field(id, change.key) not in (change.old, change.value):
                    self._hold(id, CONFLICTS, [change])
                elif not _is_about_place(change):
                    self._carry([change])

    def _reconcile_place(self, id: str, changes: list[Change]) -> None:
        blocked = [change for change in changes if not change.is_removal and any(map(self._is_gone, change.targets))]
        if blocked and not self.start.has(id):  # a new concept keeps its other parents meanwhile
            self._carry([change for change in changes if change not in blocked])
            self._hold(id, RETIRED, blocked)
        elif blocked:  # half a move is never made
            self._hold(id, RETIRED, changes)
        elif changes and self._places_clash(id, changes):
            self._hold(id, CONFLICTS, changes)
        else:
            self._carry(changes)

    def _places_clash(self, id: str, changes: list[Change]) -> bool:
        """Whether both sides' changes together would give the concept a place that neither meant."""
        edited, target = _statements(self.edited, id), _statements(self.target, id)
        added = {_statement(change) for change in changes if not change.is_removal}
        removed = {_statement(change) for change in changes if change.is_removal}
        together = target - removed | added
        if added and together == target:
            return False
        for kinds in ((IS_A,), logic.INTERSECTIONS, (ANY_OF,)):
            # The edited side removed one of this kind, and the target has one that the edited side never saw.
            if _values(kinds, removed) and _values(kinds, target - removed - edited):
                return True
        if len(_values(logic.INTERSECTIONS, together)) > 1 or len(_values((ANY_OF,), together)) > 1:
            return True
        needed = {
            (IS_A if part.is_genus else RELATION + part.relation, part.id)
            for definition in _values(logic.INTERSECTIONS, together)
            for part in logic.conditions(definition)
        }

        def has_parent(side: set[Statement]) -> bool:
            return any(not self._is_gone(parent) for parent in _values((IS_A,), side))

        is_orphaned = has_parent(edited) and has_parent(target) and not has_parent(together)
        return is_orphaned or not needed <= together

    def _disagreement_on_retiring(self, id: str) -> str:
        """The status of the conflict over a concept that the edited side retired; empty if there is none."""
        if not self.start.has(id) and self.edited.base.row(id) < 0:  # only the edited side ever had it
            return ""
        heirs = self.edited.successors(id)
        if self.start.is_live(id):
            return RETIRED if any(map(self._is_gone, heirs)) else ""
        own_heirs = [
            heir for theirs in self.start.successors(id) for heir in self.edited.successors(theirs) or [theirs]
        ]
        agree = set(own_heirs) == set(heirs) and not any(map(self._is_gone, heirs))
        return "" if agree else CONFLICTS

    def _offer_merges_with_twins(self) -> None:
        """Offer a merge wherever the edited side gave a concept a name that the target has since given to another."""
        offered = set()
        for change in self.result.applied:
            if change.gives_name and (id := change.concept) not in offered and self.target.is_live(id):
                namesakes = (other for other in self.start.named(change.value) if other != id)
                twins = (other for other in namesakes if other not in self.edited.named(change.value))
                if twin := next(filter(self.target.is_live, twins), None):
                    offered.add(id)
                    self.result.conflicts.append(Conflict(id, UPSTREAM, [], {}, twin, change.edit))

    def _place_meanwhile(self, conflict: Conflict) -> None:
        """Put a new concept whose parents are gone under their replacements or parents, so that it is no orphan."""
        target, id = self.target, conflict.id
        if not self.start.is_live(id) and target.is_live(id) and not target.live_parents(id):

            def heirs(gone: str) -> Iterable[str]:
                found = target.successors(gone)
                return found if len(found) == 1 and id not in found else self.edited.parents(gone)

            for parent in first_live(self.edited.parents(id), target.is_live, heirs):
                self.step.link(id, parent)

    def _carry(self, changes: Iterable[Change]) -> None:
        for change in changes:
            if self._is_there(change):
                self.result.already_there.append(change)
                continue
            self.result.applied.append(change)
            if change.action == SET:
                change = change._replace(old=self.target.field(change.concept, change.key))
            elif change.action == CREATE:
                change = change._replace(old=self.target.has(change.concept))
            for made in [change, *(self._how_retired(change.concept) if change.retires else ())]:
                self.step.do(*made)

    def _how_retired(self, id: str) -> list[Change]:
        decision = self.edited.decisions(RETIREMENT).get(id)
        return [Change(DECIDE, RETIREMENT, id, decision)] if decision else []

    def _is_there(self, change: Change) -> bool:
        id, target = change.concept, self.target
        if not target.has(id):
            return change.action != CREATE
        if change.action == CREATE:
            return not target.field(id, "placeholder")
        if change.action == SET:
            return target.field(id, change.key) == change.value
        return target.states(change) != change.is_removal

    def _brings_to_life(self, change: Change) -> bool:
        is_revival = (change.key, change.value) == ("retired", False) and self.start.has(change.concept)
        return change.action == CREATE or (change.action == SET and is_revival)

    def _is_gone(self, id: str) -> bool:
        return self.edited.is_live(id) and not self.target.is_live(id)

    def _hold(self, id: str, status: str, changes: list[Change]) -> None:
        self.result.conflicts.append(Conflict.of(id, status, changes, self.edited, self.target))


def _is_about_place(change: Change) -> bool:
    """A concept's links and axioms rest on one another, so they are judged together."""
    return change.is_link or change.key.startswith(logic.AXIOMS)


def _retirement_and_what_follows(id: str, edited: Draft, changes: Sequence[Change]) -> list[Change]:
    """The retired concept's own changes, those that moved its children and references, and its heir's gains."""
    moved = {change.concept for change in changes if change.is_removal and id in change.targets}
    heirs = edited.values(id, REPLACED_BY)
    edit = next((change.edit for change in changes if change.concept == id and change.retires), None)

    def follows(change: Change) -> bool:
        if change.concept in heirs and (change.edit == edit or (change.key, change.value) == (ALIAS, id)):
            return change.action != CREATE
        return change.concept in moved and bool(change.targets)

    return [change for change in changes if change.concept == id or follows(change)]


def _statement(change: Change) -> Statement:
    return (IS_A, change.key) if change.is_link else (change.key, change.value)


def _statements(draft: Draft, id: str) -> set[Statement]:
    return {*((IS_A, parent) for parent in draft.parents(id)), *draft.facts(id, logic.AXIOMS)}


def _values(kinds: Sequence[str], statements: Iterable[Statement]) -> list[str]:
    return [value for kind, value in statements if kind in kinds]
