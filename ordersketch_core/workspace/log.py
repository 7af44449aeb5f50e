"""The log: entries that are only ever appended, and the undo stack that they imply."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ordersketch_core.ontology import EDIT

# What a change does. These words are stored in workspaces; docs/workspace-format.md defines them.
CREATE, SET, LINK, UNLINK, ADD, DROP, DECIDE = "create", "set", "link", "unlink", "add", "drop", "decide"
UNDO, REDO, UPGRADE = "undo", "redo", "upgrade"


class Change(NamedTuple):
    """The smallest step of an edit."""

    action: str
    concept: str  # for DECIDE, the topic
    key: str  # a field's name, a parent's id, a fact's kind, or what was decided on
    value: Any = ""
    old: Any = ""  # for SET, the value before, by which an upgrade tells a conflict
    origin: str = ""  # the ontology that it was merged in from, if any
    edit: int = 0  # in an upgrade, the entry that first made it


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
