"""An edit in the making: one entry of the log, and one undo."""

from dataclasses import dataclass, field
from typing import Any

from ordersketch_core.errors import EditError
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, LINK, SET, UNLINK, Change


@dataclass
class Step:
    draft: Draft
    origin: str
    summary: str = ""
    changes: list[Change] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    def do(self, *change: Any, **named: Any) -> None:
        self.changes.append(Change(*change, **named))
        self.draft.apply(self.changes[-1:], self.origin)

    def set(self, id: str, name: str, value: Any) -> None:
        if (old := self.draft.field(id, name)) != value:
            self.do(SET, id, name, value, old)

    def link(self, child: str, parent: str) -> None:
        """Add a link, unless it is there or would lead from a concept to itself."""
        if child != parent and parent not in self.draft.parents(child):
            self.do(LINK, child, parent)

    def add(self, id: str, kind: str, value: str) -> None:
        if (kind, value) not in self.draft.facts(id):
            self.do(ADD, id, kind, value)

    def hand_over(self, id: str, heir: str | None, *, with_parents: bool) -> None:
        """Take a concept out of the hierarchy. Its children go to its heir, or else to its parents."""
        draft = self.draft
        stated = draft.parents(id)
        parents = [parent for parent in stated if parent != id and draft.is_live(parent)]
        for parent in stated:
            self.do(UNLINK, id, parent)
        for child in filter(draft.is_live, draft.children(id)):
            self.do(UNLINK, child, id)
            for parent in [heir] if heir and child != heir else parents:
                self.link(child, parent)
        if heir and with_parents:
            for parent in parents:
                self.link(heir, parent)

    def say(self, sentence: str, *ids: str) -> None:
        """Summarise the step, unless a larger one has. Labels fill the braces."""
        self.summary = self.summary or sentence.format(*(f"“{self.draft.field(id, 'label')}”" for id in ids))

    def known(self, id: str) -> str:
        if not isinstance(id, str) or not self.draft.has(id):
            raise EditError(f"No concept has the id “{id}”.")
        return id

    def live(self, id: str) -> str:
        if self.draft.field(self.known(id), "retired"):
            raise EditError(f"“{self.draft.field(id, 'label')}” ({id}) is retired.")
        return id
