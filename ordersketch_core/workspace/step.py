"""An edit in the making: one entry of the log, and one undo."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ordersketch_core.base.errors import EditError, WrongTypeError
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ANY_OF, LOGICAL, RELATION
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace import wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, DROP, LINK, SET, UNLINK, Change
from ordersketch_core.workspace.stated import Fact

_MOST_SUMMARISED = 3


@dataclass
class Step:
    before: Draft
    origin: str
    spare_ids: Iterator[str]
    answers: Mapping[str, str] | None = None  # by concern; None where no one will be shown the concerns
    kind: str = "edit"
    why: str = ""
    source: Ontology | None = None  # the new release, in an upgrade
    changes: list[Change] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    concerns: list[Concern] = field(default_factory=list)
    spoilt: bool = False  # an edit inside it failed half-way
    _said: list[Callable[[], str]] = field(default_factory=list)  # the summary's sentences, worded on demand
    _starts: list[int] = field(default_factory=list)  # where in `_said` each open inner edit begins

    def __post_init__(self) -> None:
        self.draft = self.before.copy()

    @contextmanager
    def inner(self, summary: str = "", why: str = "", kind: str = "") -> Iterator[None]:
        """Wrap one edit within the step. An edit that changes nothing is left out of the summary."""
        count_before = len(self.changes)
        self.why = self.why or why.strip()
        self.kind = kind or self.kind
        self._starts.append(len(self._said))
        try:
            yield
            if len(self.changes) == count_before and self.source is None:
                del self._said[self._starts[-1] :]
            elif summary:
                self.sum_up(summary)
        except Exception:
            self.spoilt |= len(self.changes) > count_before  # the caller may catch the error and go on
            raise
        finally:
            self._starts.pop()

    def checkpoint(self) -> Callable[[], None]:
        """A function that takes the step back to where it is now."""
        lists: list[list[Any]] = [self.changes, self.concerns, self._said]
        lengths = [len(items) for items in lists]
        draft = self.draft.copy()

        def restore() -> None:
            self.draft = draft
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]

        return restore

    # Changes

    def do(self, *change: Any, **named: Any) -> None:
        self.changes.append(Change(*change, **named))
        self.draft.apply(self.changes[-1:], self.origin)

    def ensure(self, change: Change) -> None:
        """Add or remove a link or fact, unless that is so already."""
        if self.draft.states(change) == change.is_removal:
            self.do(*change)

    def set(self, id: str, name: str, value: Any) -> None:
        if (old := self.draft.field(id, name)) != value:
            self.do(SET, id, name, value, old)

    def link(self, child: str, parent: str) -> None:
        """Add a link, unless it is there or would lead from a concept to itself."""
        if child != parent:
            self.ensure(Change(LINK, child, parent))

    def unlink(self, child: str, parent: str) -> None:
        """Remove a link, and with it a logical definition that rests on it."""
        self.ensure(Change(UNLINK, child, parent))
        self.drop_unfounded_definition(child)

    def add(self, id: str, kind: str, value: str) -> None:
        """Add a fact, unless it is there, refers to its own concept, or is a definition that cannot stand."""
        if id in logic.mentioned(kind, value):
            return
        if kind in (*logic.INTERSECTIONS, ANY_OF):
            rivals = self.draft.facts(id, logic.rival_kinds(kind))
            if rivals or logic.is_trivial(kind, value) or not self._is_founded(id, kind, value):
                return
        self.ensure(Change(ADD, id, kind, value))

    def add_all(self, id: str, facts: Iterable[Fact]) -> None:
        for kind, value in sorted(facts, key=lambda fact: fact[0].startswith(LOGICAL)):  # these rest on the others
            self.add(id, kind, value)

    def drop(self, id: str, kind: str, value: str) -> None:
        self.ensure(Change(DROP, id, kind, value))

    def drop_unfounded_definition(self, id: str) -> None:
        for kind, value in self.draft.facts(id, logic.INTERSECTIONS):
            if not self._is_founded(id, kind, value):
                self.drop(id, kind, value)

    def _is_founded(self, id: str, kind: str, definition: str) -> bool:
        """Whether the concept has every link and relation that a logical definition requires of it."""
        return kind == ANY_OF or all(
            self.draft.states(
                Change(LINK, id, part.id) if part.is_genus else Change(ADD, id, RELATION + part.relation, part.id)
            )
            for part in logic.conditions(definition)
        )

    # What the person is told and asked

    def say(self, sentence: str, *ids: str | list[str], **texts: str) -> None:
        """Add to the summary. Concepts, or lists of them, fill the numbered braces, and texts the named ones."""
        self._said.append(partial(self._worded, sentence, ids, texts))

    def sum_up(self, summary: str) -> None:
        """Put one sentence in place of all that the current edit has said."""
        self._said[self._starts[-1] :] = [lambda: summary]

    @property
    def summary(self) -> str:
        sentences = [word() for word in self._said[:_MOST_SUMMARISED]]
        if (more := len(self._said) - len(sentences)) > 0:
            sentences.append(f"And {counted(more, 'more edit')}")
        return ". ".join(sentences) or "Several edits"

    def ask(self, concern: Concern) -> str:
        """Raise a concern, and return the choice that was made on it, or else its default."""
        if (answer := (self.answers or {}).get(concern.key, "")) in concern.choices:
            concern = replace(concern, choice=answer, needs_answer=False)
        self.concerns.append(concern)
        return concern.choice

    def quoted(self, id: str) -> str:
        """A concept as the person saw it before this step, if it was there."""
        return wording.quoted(self.before if self.before.has(id) else self.draft, id)

    def _worded(self, sentence: str, ids: tuple[str | list[str], ...], texts: Mapping[str, str]) -> str:
        names = (self.quoted(id) if isinstance(id, str) else wording.all_quoted(self.draft, id) for id in ids)
        return sentence.format(*names, **texts)

    # Ids

    def new_id(self) -> str:
        return next(id for id in self.spare_ids if not self.draft.has(id))

    def known(self, id_or_term: str) -> str:
        """The id of the concept, live or retired, that has this id, or else of the live one with this alias or term."""
        if not isinstance(id_or_term, str):
            raise WrongTypeError(f"A concept is given by its id or a term, as text, and not as {id_or_term!a}.")
        if self.draft.has(id_or_term):
            return id_or_term
        ids = self.draft.alias_owners(id_or_term) or self.draft.named(id_or_term)
        if len(ids) > 1:
            raise EditError(f"“{id_or_term}” names several concepts ({some(ids)}). Give the id of one.")
        if not ids:
            raise EditError(f"No concept has the id or term “{id_or_term}”.")
        return ids[0]

    def live(self, id_or_term: str) -> str:
        """As `known`, but a retired concept is refused."""
        if self.draft.field(id := self.known(id_or_term), "retired"):
            raise EditError(f"“{self.draft.label(id)}” ({id}) is retired.")
        return id
