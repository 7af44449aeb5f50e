"""The edits that a person can make, each checked and then spelled out as changes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ordersketch_core.errors import EditError
from ordersketch_core.ontology import (
    ALIAS,
    ANNOTATION,
    BROAD,
    EQUIVALENT,
    EXACT,
    NARROW,
    RELATED,
    RELATION,
    SYNONYM,
)
from ordersketch_core.workspace.log import ADD, CREATE, DROP, LINK, UNLINK
from ordersketch_core.workspace.step import Step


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
            if step.draft.has(id) or step.draft.base.concept(id):
                raise EditError(f"The id “{id}” is taken.")
            parents = [step.live(parent) for parent in _several(parents)]
            step.do(CREATE, id, "label", _line(label, "A label"))
            step.say("Added {}", id)
            step.set(id, "definition", _text(definition or "", "A definition"))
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

    def reverse_link(self, child: str, parent: str, why: str = "") -> None:
        with self.step(why=why) as step:
            step.say("Reversed the link: now {} is a kind of {}", step.live(parent), step.live(child))
            self.remove_link(child, parent)
            step.link(parent, child)

    def move(self, id: str, old_parent: str, new_parent: str, why: str = "") -> None:
        with self.step(why=why) as step:
            step.say("Moved {} from {} to {}", step.live(id), step.known(old_parent), step.live(new_parent))
            if new_parent == id:
                raise EditError("A concept cannot be moved under itself.")
            self.remove_link(id, old_parent)
            step.link(id, new_parent)

    def rename(self, id: str, label: str, why: str = "") -> None:
        """Give a concept another label. A placeholder thereby becomes a concept like any other."""
        with self.step(why=why) as step:
            old, label = step.draft.field(step.live(id), "label"), _line(label, "A label")
            step.summary = step.summary or f"Renamed “{old}” to “{label}”"
            step.set(id, "label", label)
            step.set(id, "placeholder", False)

    def define(self, id: str, definition: str, why: str = "") -> None:
        with self.step(why=why) as step:
            step.say("Changed the definition of {}", step.live(id))
            step.set(id, "definition", _text(definition or "", "A definition"))

    def add_synonym(self, id: str, synonym: str, scope: str = "exact", why: str = "") -> None:
        """`scope` is exact, related, broad or narrow. A synonym that is there already takes the new scope."""
        with self.step(why=why) as step:
            if (kind := f"{SYNONYM}{scope}") not in (EXACT, RELATED, BROAD, NARROW):
                raise EditError("A synonym is exact, related, broad or narrow.")
            label, synonym = step.draft.field(step.live(id), "label"), _line(synonym, "A synonym")
            step.summary = step.summary or f"Added the synonym “{synonym}” to “{label}”"
            for other in _scopes(step, id, synonym) - {kind}:
                step.do(DROP, id, other, synonym)
            step.add(id, kind, synonym)

    def remove_synonym(self, id: str, synonym: str, why: str = "") -> None:
        with self.step(why=why) as step:
            label = step.draft.field(step.live(id), "label")
            if not (kinds := _scopes(step, id, synonym)):
                raise EditError(f"“{label}” has no synonym “{synonym}”.")
            step.summary = step.summary or f"Removed the synonym “{synonym}” from “{label}”"
            for kind in kinds:
                step.do(DROP, id, kind, synonym)

    def retire(self, id: str, replacement: str | None = None, why: str = "") -> None:
        """Take a concept out of use. Its children move to its replacement, or else up to its parents."""
        with self.step(why=why) as step:
            step.say("Retired {}", step.live(id))
            if replacement is not None:
                if step.live(replacement) == id:
                    raise EditError("A concept cannot replace itself.")
                for other, kind in step.draft.referrers(id):
                    step.do(DROP, other, kind, id)
                    if other != replacement:
                        step.add(other, kind, replacement)
            step.retire(id, replacement)

    def merge_concepts(self, keep: str, absorb: str, why: str = "") -> None:
        """Make two concepts one. The kept one gains the other's links, names and id; the other is retired."""
        with self.step(why=why) as step:
            draft = step.draft
            if step.live(keep) == step.live(absorb):
                raise EditError("A concept cannot be merged with itself.")
            step.say("Merged {} into {}", absorb, keep)
            own_names = (keep, draft.field(keep, "label"))
            for kind, value in draft.facts(absorb):
                if kind in (ALIAS, EQUIVALENT) or kind.startswith(RELATION):
                    step.do(DROP, absorb, kind, value)
                if value not in own_names and not kind.startswith(ANNOTATION):
                    step.add(keep, kind, value)
            if (EQUIVALENT, absorb) in draft.facts(keep):
                step.do(DROP, keep, EQUIVALENT, absorb)
            if (label := draft.field(absorb, "label")) not in (*own_names, absorb):
                step.add(keep, EXACT, label)
            step.set(keep, "definition", draft.field(keep, "definition") or draft.field(absorb, "definition"))
            step.add(keep, ALIAS, absorb)
            step.retire(absorb, keep, merged=True)


def _scopes(step: Step, id: str, synonym: str) -> set[str]:
    return {kind for kind, value in step.draft.facts(id) if kind.startswith(SYNONYM) and value == synonym}


def _text(text: str, what: str) -> str:
    if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
        raise EditError(f"{what} must be text, not {text!a}.")
    return text.strip()


def _line(text: str, what: str) -> str:
    if not _text(text, what):
        raise EditError(f"{what} cannot be empty.")
    return " ".join(text.split())


def _several(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(dict.fromkeys(values or ()))
