"""Conflicts between local edits (the *edited* side) and a *target*, such as a new release, that they are carried to.

The target's version stays in force until a person settles the conflict.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import LOGICAL
from ordersketch_core.workspace import wording
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import CONFLICT, RETIREMENT, SET, Change
from ordersketch_core.workspace.stated import Fact

APPLIES, UPSTREAM, CONFLICTS, RETIRED = "still applies", "now upstream", "conflicts", "target retired"
SET_ASIDE = "set aside"


class Sides(NamedTuple):
    """What to call the two sides, at the start of a sentence and on their buttons."""

    edited: str
    target: str
    keep_edited: str
    keep_target: str


class Snapshot(NamedTuple):
    """A concept as the edited side had it."""

    label: str
    definition: str
    parents: list[str]
    facts: list[Fact]  # kept only if the target lacks the concept, and without those that name another that it lacks


@dataclass(frozen=True)
class Conflict:
    """Changes to one concept that do not fit the target, and so are `held` back."""

    id: str
    status: str
    held: list[Change]
    edited: dict[str, Snapshot]  # of the live concepts that the held changes name, and any gone ones above those
    twin: str = ""  # the target's concept of the same name, to merge with
    edit: int = 0  # the latest entry of the log behind it
    source: str = ""  # if it is a link that a merge set aside, the ontology that has it

    @classmethod
    def of(cls, id: str, status: str, held: list[Change], edited: Draft, target: Draft) -> "Conflict":
        """A conflict over the `held` changes, with snapshots of the concepts needed to apply them later."""

        def can_stand(fact: Fact) -> bool:
            return all(target.is_live(other) or not edited.is_live(other) for other in logic.mentioned(*fact))

        subjects = dict.fromkeys([id, *(change.concept for change in held)])
        queue = [*subjects, *(other for change in held for other in change.targets)]
        snapshots = {}
        for name in queue:
            if name not in snapshots and edited.is_live(name):
                parents = list(edited.parents(name))
                facts = [] if target.is_live(name) else [fact for fact in edited.facts(name) if can_stand(fact)]
                snapshots[name] = Snapshot(edited.label(name), edited.field(name, "definition"), parents, facts)
                queue += parents if name in subjects or not target.is_live(name) else []
        return cls(id, status, held, snapshots, edit=max((change.edit for change in held), default=0))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Conflict":
        held = [Change(*change) for change in stored["held"]]
        edited = {id: Snapshot(*snapshot) for id, snapshot in stored["edited"].items()}
        return cls(**{**stored, "held": held, "edited": edited})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def substituted(self, new_ids: Mapping[str, str]) -> "Conflict":
        """The same conflict, with other ids in the place of some."""
        edited = {
            new_ids.get(id, id): snapshot._replace(parents=[new_ids.get(parent, parent) for parent in snapshot.parents])
            for id, snapshot in self.edited.items()
        }
        held = [change.substituted(new_ids) for change in self.held]
        return replace(self, id=new_ids.get(self.id, self.id), held=held, edited=edited)

    def gone(self, target: Draft) -> list[str]:
        """The concepts that the held changes need, and that the target has retired or removed."""
        needed = [
            self.id,
            *(id for change in self.held if not change.is_removal for id in (change.concept, *change.targets)),
        ]
        return [id for id in dict.fromkeys(needed) if id in self.edited and not target.is_live(id)]

    def is_overtaken_by(self, change: Change) -> bool:
        """Whether a later change to its concept retires it, or alters a field or the parents in dispute."""
        if self.source:
            return change.retires or change[:3] == self.held[0][:3]
        if change.action == SET:
            return change.retires or any(held[:3] == change[:3] for held in self.held)
        return change.is_link and any(held.is_link and held.concept == self.id for held in self.held)

    def label(self, target: Draft) -> str:
        return self.edited[self.id].label if self.id in self.edited else target.label(self.id)

    def reason(self, target: Draft, sides: Sides) -> str:
        """What each side says now."""
        if self.source:
            child, parent = (wording.quoted(target, id) for id in (self.id, self.held[0].key))
            parents = wording.all_quoted(target, target.live_parents(self.id)) or "nothing"
            return f"{self.source} says that {child} is a kind of {parent}. Here it is under {parents}."
        if self.twin:
            return f"{sides.target} has a concept with this name too: “{target.label(self.twin)}” ({self.twin})."
        sentences = [self._on_edited_side(target, sides)]
        if gone := self.gone(target):
            sentences += [self._about_retired(target, sides, id) for id in gone]
        elif not target.is_live(self.id):
            sentences.append(self._about_retired(target, sides, self.id))
        else:
            sentences.append(self._on_target_side(target, sides))
        return " ".join(filter(None, sentences))

    def _on_edited_side(self, target: Draft, sides: Sides) -> str:
        if self.id not in self.edited:
            return f"{sides.edited} retired or merged it."
        if any(change.is_link for change in self.held):
            parents = [self._quoted(target, id) for id in self.edited[self.id].parents]
            return f"{sides.edited} put it under {' and '.join(parents) or 'nothing'}."
        fields = [change for change in self.held if change.action == SET]
        if len(self.held) == len(fields) == 1:
            return f"{sides.edited} changed its {_FIELD_NAMES.get(fields[0].key, 'state')} to “{fields[0].value}”."
        return f"{sides.edited} edited it."

    def _on_target_side(self, target: Draft, sides: Sides) -> str:
        first = self.held[0]
        if first.action == SET and first.key in _FIELD_NAMES:
            return f"{sides.target} has “{target.field(self.id, first.key)}”."
        parents = wording.all_quoted(target, target.live_parents(self.id)) or "nothing"
        definitions = [
            f" There, {wording.statement(self.id, *fact, lambda id: wording.quoted(target, id))}."
            for fact in target.facts(self.id, LOGICAL)
        ]
        return f"{sides.target} has it under {parents}.{''.join(definitions)}"

    def _about_retired(self, target: Draft, sides: Sides, id: str) -> str:
        heirs = " or ".join(wording.quoted(target, heir) for heir in target.successors(id))
        fate = f"in favour of {heirs}" if heirs else "with no replacement"
        if id in target.decisions(RETIREMENT):
            return f"A later edit retired {self._quoted(target, id)} {fate}."
        return f"{sides.target} has retired {self._quoted(target, id)} {fate}."

    def _quoted(self, target: Draft, id: str) -> str:
        is_renamed = id in self.edited and not target.is_live(id)  # as a retired concept's label often is
        return f"“{self.edited[id].label}”" if is_renamed else wording.quoted(target, id)


_FIELD_NAMES = {"label": "name", "definition": "definition"}


def waiting_conflicts(draft: Draft) -> dict[str, Conflict]:
    """The conflicts that no one has settled, by key. One's own edits come before the links of a merge."""
    waiting = [(key, Conflict.from_json(stored)) for key, stored in draft.decisions(CONFLICT).items() if stored]
    return dict(sorted(waiting, key=lambda item: bool(item[1].source)))


def waiting_by_kind(draft: Draft) -> tuple[dict[str, Conflict], dict[str, Conflict]]:
    """The edits that wait, and the links that merges set aside."""
    waiting = waiting_conflicts(draft)
    links = {key: conflict for key, conflict in waiting.items() if conflict.source}
    return {key: conflict for key, conflict in waiting.items() if key not in links}, links
