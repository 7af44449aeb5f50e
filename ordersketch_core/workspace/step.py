"""An edit in the making: one entry of the log, and one undo."""

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ordersketch_core.errors import EditError
from ordersketch_core.ontology import REPLACED_BY
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, DECIDE, LINK, SET, UNLINK, Change

_RETIREMENT = "retirement"


@dataclass
class Step:
    draft: Draft
    origin: str
    summary: str = ""
    changes: list[Change] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    spoilt: bool = False  # an edit inside it failed half-way

    def do(self, *change: Any, **named: Any) -> None:
        self.changes.append(Change(*change, **named))
        self.draft.apply(self.changes[-1:], self.origin)

    @contextmanager
    def inner(self) -> Iterator[None]:
        """Around each edit within a larger step, whose caller may catch its error and go on."""
        count = len(self.changes)
        try:
            yield
        except Exception:
            self.spoilt |= len(self.changes) > count
            raise

    def set(self, id: str, name: str, value: Any) -> None:
        if (old := self.draft.field(id, name)) != value:
            self.do(SET, id, name, value, old)

    def link(self, child: str, parent: str) -> None:
        """Add a link, unless it is there or would lead from a concept to itself."""
        if child != parent:
            self.ensure(Change(LINK, child, parent))

    def add(self, id: str, kind: str, value: str) -> None:
        self.ensure(Change(ADD, id, kind, value))

    def ensure(self, change: Change) -> None:
        """Add or remove a link or fact, unless that is so already."""
        if self.draft.states(change) != (change.action in (LINK, ADD)):
            self.do(*change)

    def retire(self, id: str, heir: str | None, *, merged: bool = False) -> None:
        if heir:
            self.add(id, REPLACED_BY, heir)
        # A later release may put more concepts beneath this one, and they must go the same way.
        self.do(DECIDE, _RETIREMENT, id, {"parents": list(self.draft.parents(id)), "merged": merged})
        self.set(id, "retired", True)
        self.rehang([id])

    def rehang(self, ids: Iterable[str] | None = None) -> None:
        """Take retired concepts out of the hierarchy; by default, all that were retired here.

        Their children go to the replacement, or else up to the parents. A merged one's parents go to its heir.
        """
        draft, retirements = self.draft, self.draft.decisions[_RETIREMENT]
        ids = [id for id in (retirements if ids is None else ids) if draft.has(id) and not draft.is_live(id)]
        for id in ids:
            children = list(filter(draft.is_live, draft.children(id)))
            heirs = self._standing_for(self._replacements(id)) if children or draft.parents(id) else []
            # A child that lies above the replacement cannot go beneath it too.
            above = set() if retirements[id]["merged"] or not children else self._at_or_above(heirs)
            for child in children:
                self.do(UNLINK, child, id)
                stays_above = child in above or child in heirs or not heirs
                for parent in self._standing_for(self._former_parents(id), {id}) if stays_above else heirs:
                    self.link(child, parent)
            for heir in heirs if retirements[id]["merged"] else ():
                for parent in self._standing_for(draft.parents(id), {id}):
                    self.link(heir, parent)
        for id in ids:
            for parent in draft.parents(id):
                self.do(UNLINK, id, parent)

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

    def _replacements(self, id: str) -> list[str]:
        return [value for kind, value in self.draft.facts(id) if kind == REPLACED_BY]

    def _former_parents(self, id: str) -> list[str]:
        return [*self.draft.decisions[_RETIREMENT].get(id, {}).get("parents", ()), *self.draft.parents(id)]

    def _standing_for(self, ids: Iterable[str], passed: Iterable[str] = ()) -> list[str]:
        """The live ones, and in place of one retired here, whatever took its children."""
        live, seen, queue = [], {*passed}, list(ids)
        for id in queue:
            if id not in seen and self.draft.has(id):
                seen.add(id)
                if self.draft.is_live(id):
                    live.append(id)
                elif id in self.draft.decisions[_RETIREMENT]:
                    queue += self._replacements(id) or self._former_parents(id)
        return live

    def _at_or_above(self, ids: list[str]) -> Set[str]:
        found, queue = {*ids}, list(ids)
        for id in filter(self.draft.is_live, queue):
            queue += (new := self.draft.parents(id).keys() - found)
            found |= new
        return found
