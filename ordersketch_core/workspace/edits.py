"""The edits that a person can make, each checked and then spelled out as changes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ordersketch_core.base.errors import EditError
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, ANNOTATION, BROAD, DISJOINT, EXACT, NARROW, RELATED, SYNONYM
from ordersketch_core.workspace import retirement, wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.log import CREATE, LINK
from ordersketch_core.workspace.step import Step

_MOST_NAMESAKES = 3


class Editor(ABC):
    """Each method is one step, saved before it returns. `why` goes into the history."""

    @abstractmethod
    def step(self, summary: str = "", why: str = "", kind: str = "") -> AbstractContextManager[Step]: ...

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
            parents = [step.live(parent) for parent in _several(parents)]
            id = create(step, id, label)
            step.say("Added {} as a kind of {}" if parents else "Added {} as a top concept", id, parents)
            step.set(id, "definition", _text(definition or "", "A definition"))
            for parent in parents:
                step.link(id, parent)
            for synonym in _several(synonyms):
                step.add(id, EXACT, _line(synonym, "A synonym"))
            for name in step.draft.names(id):
                warn_of_namesakes(step, id, name)
            return id

    def add_link(self, child: str, parent: str, why: str = "") -> None:
        """Say that `child` is a kind of `parent`. A link that makes a loop is allowed."""
        with self.step(why=why) as step:
            if step.live(parent) in step.draft.parents(step.live(child)):
                raise EditError("That link exists already.")
            step.say("Added the link: {} is a kind of {}", child, parent)
            step.do(LINK, child, parent)

    def remove_link(self, child: str, parent: str, why: str = "") -> None:
        """Remove a link. A logical definition that has this parent as its genus goes with it."""
        with self.step(why=why) as step:
            step.say("Removed the link: {} is a kind of {}", child, parent)
            step.unlink(*_stated_link(step, child, parent))

    def reverse_link(self, child: str, parent: str, why: str = "") -> None:
        with self.step(why=why) as step:
            step.say("Reversed the link: now {} is a kind of {}", step.live(parent), step.live(child))
            step.unlink(*_stated_link(step, child, parent))
            step.link(parent, child)

    def move(self, id: str, old_parent: str, new_parent: str, why: str = "") -> None:
        with self.step(why=why) as step:
            _stated_link(step, step.live(id), old_parent)
            if step.live(new_parent) == id:
                raise EditError("A concept cannot be moved under itself.")
            if new_parent != old_parent:
                step.say("Moved {} from {} to {}", id, old_parent, new_parent)
                step.unlink(id, old_parent)
                step.link(id, new_parent)

    def rename(self, id: str, label: str, why: str = "") -> None:
        """Give a concept another label. A placeholder thereby becomes a concept like any other."""
        with self.step(why=why) as step:
            label = _line(label, "A label")
            if not self._merges_with_namesake(step, step.live(id), label):
                is_same = label == step.draft.label(id)
                step.say("Made {} a concept like any other" if is_same else "Renamed {} to “{label}”", id, label=label)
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
            id, synonym = step.live(id), _line(synonym, "A synonym")
            if kind != EXACT or not self._merges_with_namesake(step, id, synonym):
                step.say("Added the synonym “{synonym}” to {}", id, synonym=synonym)
                for other in _scopes(step, id, synonym) - {kind}:
                    step.drop(id, other, synonym)
                step.add(id, kind, synonym)

    def remove_synonym(self, id: str, synonym: str, why: str = "") -> None:
        with self.step(why=why) as step:
            if not (kinds := _scopes(step, step.live(id), synonym)):
                raise EditError(f"{step.quoted(id)} has no synonym “{synonym}”.")
            step.say("Removed the synonym “{synonym}” from {}", id, synonym=synonym)
            for kind in kinds:
                step.drop(id, kind, synonym)

    def retire(self, id: str, replacement: str | None = None, why: str = "") -> None:
        """Take a concept out of use.

        Its children, and the definitions and relations that name it, go to its replacement.
        With none, its children move up to its parents, and those definitions and relations are removed.
        """
        with self.step(why=why) as step:
            if replacement is None:
                step.say("Retired {}", step.live(id))
            elif step.live(replacement) == step.live(id):
                raise EditError("A concept cannot replace itself.")
            else:
                step.say("Retired {} in favour of {}", id, replacement)
            retirement.retire(step, id, replacement)

    def merge_concepts(self, keep: str, absorb: str, why: str = "") -> None:
        """Make two concepts one. The other is retired, and the kept one gains all that was said of it, and its id."""
        with self.step(why=why) as step:
            draft = step.draft
            if step.live(keep) == step.live(absorb):
                raise EditError("A concept cannot be merged with itself.")
            step.say("Merged {} into {}", absorb, keep)
            if keep in draft.values(absorb, DISJOINT) or absorb in draft.values(keep, DISJOINT):
                both = f"{step.quoted(keep)} and {step.quoted(absorb)}"
                step.ask(Concern("logic", f"The ontology says that nothing is both {both}. That would be removed."))
            own_names = (keep, draft.label(keep))
            for kind, value in draft.facts(absorb):
                if value not in own_names and not kind.startswith((ANNOTATION, *logic.REFERENCES)):
                    step.add(keep, kind, value)
            if (label := draft.label(absorb)) not in (*own_names, absorb):
                step.add(keep, EXACT, label)
            step.set(keep, "definition", draft.field(keep, "definition") or draft.field(absorb, "definition"))
            step.add(keep, ALIAS, absorb)
            retirement.retire(step, absorb, keep, merged=True)

    def _merges_with_namesake(self, step: Step, id: str, name: str) -> bool:
        """Offer a merge if another concept has this name, and make it if that is the choice."""
        if not (others := _namesakes(step, id, name)):
            return False
        concept = step.quoted(id)
        choices = {other: f"They are the same: merge {concept} into {step.quoted(other)}" for other in others}
        choices[id] = "They differ: keep both, under one name"
        keep = step.ask(Concern("name", _taken(step, name, others), f"name of {id}", choices, id, needs_answer=True))
        if keep != id:
            self.merge_concepts(keep, id)
        return keep != id


def create(step: Step, id: str | None, label: str) -> str:
    id = step.new_id() if id is None else _line(id, "An id")
    if step.draft.has(id) or step.draft.alias_owners(id):
        raise EditError(f"The id “{id}” is taken.")
    step.do(CREATE, id, "label", _line(label, "A name"))
    return id


def warn_of_namesakes(step: Step, id: str, name: str) -> None:
    if others := _namesakes(step, id, name):
        step.ask(Concern("name", f"{_taken(step, name, others)} There would be two concepts of that name."))


def _namesakes(step: Step, id: str, name: str) -> list[str]:
    if step.answers is None:  # no one would be shown them, and the first look indexes every term
        return []
    return [other for other in step.draft.named(name) if other != id][:_MOST_NAMESAKES]


def _taken(step: Step, name: str, others: list[str]) -> str:
    return f"“{name}” is already a name of {wording.all_quoted(step.draft, others)}."


def _stated_link(step: Step, child: str, parent: str) -> tuple[str, str]:
    if step.known(parent) not in step.draft.parents(step.known(child)):
        raise EditError(f"There is no link from {step.quoted(child)} to {step.quoted(parent)}.")
    return child, parent


def _scopes(step: Step, id: str, synonym: str) -> set[str]:
    return {kind for kind, value in step.draft.facts(id, SYNONYM) if value == synonym}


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
