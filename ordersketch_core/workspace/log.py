"""The log: entries that are only ever appended, and the undo stack that they imply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, EDIT, EXACT

# These words are stored in workspaces; docs/workspace-format.md defines them.
CREATE, SET, LINK, UNLINK, ADD, DROP, DECIDE = "create", "set", "link", "unlink", "add", "drop", "decide"
UNDO, REDO, UPGRADE = "undo", "redo", "upgrade"
LOOP, MAPPING, TERM, RETIREMENT, CONFLICT = "loop", "mapping", "term", "retirement", "conflict"  # topics of decisions
PERSONAL = (LOOP, MAPPING, TERM)  # the topics that a person decides on. The others are bookkeeping

FIRST_SOURCE = 1

_OPPOSITE = {UNLINK: LINK, DROP: ADD}


class Change(NamedTuple):
    """The smallest step of an edit."""

    action: str
    concept: str  # for DECIDE, the topic
    key: str  # a field's name, a parent's id, a fact's kind, or what was decided on
    value: Any = ""
    old: Any = ""  # for SET, the value before; for CREATE, whether the id is there already, as a placeholder
    origin: str = ""  # the ontology that it was merged in from, if any
    edit: int = 0  # in an upgrade, the entry that first made it

    @property
    def is_link(self) -> bool:
        return self.action in (LINK, UNLINK)

    @property
    def is_fact(self) -> bool:
        return self.action in (ADD, DROP)

    @property
    def is_removal(self) -> bool:
        return self.action in _OPPOSITE

    @property
    def retires(self) -> bool:
        return (self.action, self.key, self.value) == (SET, "retired", True)

    @property
    def gives_name(self) -> bool:
        """Whether its value becomes the concept's label or exact synonym."""
        return self.key == "label" if self.action in (CREATE, SET) else (self.action, self.key) == (ADD, EXACT)

    @property
    def targets(self) -> list[str]:
        """The other concepts that it refers to."""
        if self.is_fact:
            return logic.mentioned(self.key, self.value)
        return [self.key] if self.is_link else []

    def substituted(self, new_ids: Mapping[str, str]) -> "Change":
        """The same change, with other ids in the place of some."""

        def new(id: str) -> str:
            return new_ids.get(id, id)

        if (self.action, self.concept) == (DECIDE, TERM):  # its key is a text, even if that reads like an id
            return self._replace(value=self.value and self.value | {"id": new(self.value["id"])})
        if self.action == DECIDE:
            return self._replace(key=new(self.key))
        if self.is_link:
            return self._replace(concept=new(self.concept), key=new(self.key))
        if self.is_fact:
            value = new(self.value) if self.key == ALIAS else logic.redirected(self.key, self.value, new_ids)
            return self._replace(concept=new(self.concept), value=value)
        return self._replace(concept=new(self.concept))


def net(changes: Iterable[Change]) -> list[Change]:
    """The net effect: the last change to each field, link and fact, without those that cancel out.

    New concepts come first, so that the result can be applied in order.
    """
    first: dict[Any, Change] = {}
    last: dict[Any, Change] = {}
    for change in changes:
        action, id, key, value = change[:4]
        subject = (_OPPOSITE.get(action, action), id, key, value if action in (ADD, DROP) else "")
        earliest = first.setdefault(subject, change)
        last.pop(subject, None)
        last[subject] = change if earliest is change else change._replace(old=earliest.old)
    kept = [
        change
        for subject, change in last.items()
        if change.action == first[subject].action and not (change.action == SET and change.value == change.old)
    ]
    return sorted(kept, key=lambda change: change.action != CREATE)


def by_concept(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped: dict[str, list[Change]] = {}
    for change in changes:
        grouped.setdefault(change.concept, []).append(change)
    return grouped


@dataclass(frozen=True)
class Entry:
    number: int
    time: str  # ISO 8601, UTC
    author: str
    kind: str  # UNDO, REDO, UPGRADE, or else the sort of edit
    summary: str
    why: str = ""
    changes: tuple[Change, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        return f"{EDIT}{self.number}"


@dataclass
class Log:
    entries: list[Entry] = field(default_factory=list)
    done: list[Entry] = field(default_factory=list)
    undone: list[Entry] = field(default_factory=list)  # those that can be redone, the next one last

    def append(self, entry: Entry) -> None:
        if entry.kind == UNDO:
            self.undone.append(self.done.pop())
        elif entry.kind == REDO:
            self.done.append(self.undone.pop())
        else:
            self.done.append(entry)
            self.undone.clear()
        self.entries.append(entry)

    @property
    def in_force(self) -> list[Entry]:
        """The entries to apply to the current source. An upgrade carries over those before it."""
        upgrades = [place for place, entry in enumerate(self.done) if entry.kind == UPGRADE]
        return self.done[max(upgrades, default=0) :]

    @property
    def source(self) -> int:
        """The number of the current source."""
        return next((entry.details["source"] for entry in reversed(self.done) if entry.kind == UPGRADE), FIRST_SOURCE)
