"""The edits that a person can make, each checked and then spelled out as changes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from ordersketch_core.errors import EditError
from ordersketch_core.ontology import ALIAS, EXACT
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, LINK, SET, UNLINK, Change


@dataclass
class Step:
    """An edit in the making: one entry of the log, and one undo."""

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


class Editor(ABC):
    """Each method is one step, saved before it returns. `why` goes into the history."""

    @abstractmethod
    def step(self, summary: str = "", why: str = "", kind: str = "edit") -> AbstractContextManager[Step]: ...

    @abstractmethod
    def next_id(self) -> str: ...

    def add_concept(
        self,
        id: str | None,
        label: str,
        parents: Iterable[str] = (),
        synonyms: Iterable[str] = (),
        definition: str = "",
        why: str = "",
    ) -> str:
        """Add a concept and return its id. With None for the id, a new one is minted."""
        with self.step(why=why) as step:
            id = self.next_id() if id is None else _line(id, "An id")
            aliases = step.draft.source.ontology.facts(ALIAS)["value"]
            if step.draft.has(id) or aliases.index(id).as_py() >= 0:
                raise EditError(f"The id “{id}” is taken.")
            parents = [step.live(parent) for parent in _several(parents)]
            step.do(CREATE, id, "label", _line(label, "A label"))
            step.say("Added {}", id)
            step.set(id, "definition", definition.strip())
            for parent in parents:
                step.do(LINK, id, parent)
            for synonym in _several(synonyms):
                step.do(ADD, id, EXACT, _line(synonym, "A synonym"))
            return id

    def add_link(self, child: str, parent: str, why: str = "") -> None:
        """Say that `child` is a kind of `parent`. A link that makes a loop is allowed."""
        with self.step(why=why) as step:
            if step.live(parent) in step.draft.parents(step.live(child)):
                raise EditError("That link exists already.")
            step.say("Added the link: {} is a kind of {}", child, parent)
            step.do(LINK, child, parent)

    def remove_link(self, child: str, parent: str, why: str = "") -> None:
        with self.step(why=why) as step:
            if step.known(parent) not in step.draft.parents(step.known(child)):
                raise EditError(f"There is no link from {child} to {parent}.")
            step.say("Removed the link: {} is a kind of {}", child, parent)
            step.do(UNLINK, child, parent)


def _line(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise EditError(f"{what} must be text, not {text!r}.")
    if not text.strip():
        raise EditError(f"{what} cannot be empty.")
    return " ".join(text.split())


def _several(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(dict.fromkeys(values))
