"""An open workspace file. It is looked at before every answer, so other tabs' edits are never missed."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ordersketch_core.base.errors import EditError, StalePlanError, WorkspaceError
from ordersketch_core.files import profile
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import EDIT
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import local_namespace
from ordersketch_core.ontology.source import Identity
from ordersketch_core.workspace import settling
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.file import WorkspaceFile
from ordersketch_core.workspace.log import CREATE, REDO, UNDO, UPGRADE, Entry, Log, net
from ordersketch_core.workspace.plan import Plan
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.store import Store

_LARGE_DRAFT = 2000  # concepts touched. Past this, the edits are folded into the draft's base
_CHANGED_ELSEWHERE = "The workspace was changed elsewhere just now, so nothing was saved. Look again before you go on."


class Journal:
    """Keeps the settings, log, source and draft in step with the file, and appends to its log.

    Its attributes are up to date only inside `current`.
    """

    def __init__(self, path: Path) -> None:
        self.file = WorkspaceFile(path)
        self.lock = threading.RLock()
        self.author: str | None = None
        self.settings: dict[str, Any] = {}
        self.log = Log()
        self.position = ""  # a digest of the whole log, which names the workspace's state
        self.source = Stated(assemble({"id": []}))
        self.unsaved_widths: dict[str, int] = {}  # of order codes by relation: chosen by a build, saved with an edit
        self._source_key: object = None  # what `source` was loaded from
        self._draft: Draft | None = None
        self._open_step: tuple[Step, Store] | None = None
        self._last_minted = 0  # the highest number in a local id so far

    # Following the file

    @contextmanager
    def current(self, *, writing: bool = False) -> Iterator[tuple[Draft, Store]]:
        """A transaction, with everything in memory brought up to the file."""
        with self.lock:
            if self._open_step:
                step, store = self._open_step
                yield step.draft, store
                return
            with self.file.transaction(writing=writing) as store:
                yield self._catch_up(store), store

    def verify(self) -> None:
        """Check the parts of the file that no answer has needed yet, such as earlier releases."""
        with self.current() as (_, store):
            store.check_structure()
            for id in store.source_digests().keys() - {self.log.source}:
                store.parts(id)

    def ontology(self) -> Ontology:
        with self.current() as (draft, _):
            if draft.size > _LARGE_DRAFT and not self._open_step:  # or each later edit would apply them all again
                draft = self._draft = draft.rebased()
            return draft.ontology()

    def _catch_up(self, store: Store) -> Draft:
        settings = store.settings()
        if self.settings.get("key", settings["key"]) != settings["key"]:
            raise WorkspaceError(f"{self.file.path.name} is now another workspace. Open it again.")
        self.settings = settings
        if settings["position"] != self.position:
            if (entries := store.entries_after(len(self.log.entries), self.position)) is None:
                entries = store.entries_after(0, "")  # the file was replaced by another copy of itself
                self.log, self._draft = Log(), None
            self._take_in(entries or [])
            self.position = settings["position"]
        if self._draft is None:
            merged = [Identity(**entry.details["identity"]) for entry in self.log.done if "identity" in entry.details]
            key = (self.log.source, store.source_digests()[self.log.source], merged)
            if key != self._source_key:
                self.source, self._source_key = Stated(self._load_source(store, merged)), key
            self._draft = Draft(self.source, self.log.in_force)
        return self._draft

    def _load_source(self, store: Store, merged: list[Identity]) -> Ontology:
        """The current source, with the workspace's namespace for local ids and the prefixes of what was merged in."""
        ontology = store.source(self.log.source, self.file.original)
        identity = replace(ontology.source.identity, local=self.settings["iri"])
        source = replace(ontology.source, identity=identity, other_inputs=store.inputs(self.file.path.parent))
        prefix = self.settings["prefix"]
        for other in [Identity(prefixes={prefix: f"{local_namespace(source)}{prefix}:"}), *merged]:
            identity = identity.including(other)
        return replace(ontology, source=replace(source, identity=identity))

    def _take_in(self, entries: list[Entry]) -> None:
        """Append entries to the log in memory, and apply them to the draft, or drop it if it must be rebuilt."""
        minted = re.compile(re.escape(self.settings["prefix"]) + r":(\d+)")
        self._draft = self._draft and self._draft.copy()
        for entry in entries:
            self.log.append(entry)
            if entry.kind in (UNDO, REDO, UPGRADE) or "identity" in entry.details:
                self._draft = None
            elif self._draft:
                self._draft.apply(entry.changes, entry.origin)
            for change in entry.changes:
                if change.action == CREATE and (match := minted.fullmatch(change.concept)):
                    self._last_minted = max(self._last_minted, int(match[1]))

    # Changing it

    @property
    def is_planning(self) -> bool:
        return self._open_step is not None and self._open_step[0].answers is not None

    @contextmanager
    def step(self, summary: str = "", why: str = "", kind: str = "") -> Iterator[Step]:
        """A new step that is saved at the end, or a part of the one that is open."""
        with self.lock:
            if self._open_step:
                step, _ = self._open_step
                with step.inner(summary, why, kind):
                    yield step
                return
            with self.current(writing=True) as (_, store):
                with self._new_step(store, None) as step, step.inner(summary, why, kind):
                    yield step
                self._save(step, store)

    def plan(self, edit: Callable[[], object], answers: Mapping[str, str]) -> Plan:
        with self.current() as (_, store), self._new_step(store, answers) as step:
            result = edit()
            return Plan(step, self.position, result, partial(self.plan, edit), self._apply)

    def undo_or_redo(self, kind: str, position: str | None) -> str:
        """Returns the summary of the entry that is undone or redone."""
        with self.current(writing=True) as (_, store):
            stack, verb = (self.log.done, "Undid") if kind == UNDO else (self.log.undone, "Redid")
            if position not in (None, self.position):
                raise StalePlanError(_CHANGED_ELSEWHERE)
            if self._open_step or not stack:
                raise EditError(f"There is nothing to {kind}.")
            self._append(store, kind, f"{verb}: {stack[-1].summary}")
            return stack[-1].summary

    def _apply(self, plan: Plan) -> None:
        with self.current(writing=True) as (_, store):
            if plan.is_saved:
                raise StalePlanError("That has been saved already.")
            if plan.position != self.position or self._open_step:
                raise StalePlanError(_CHANGED_ELSEWHERE)
            self._save(plan.step, store)

    @contextmanager
    def _new_step(self, store: Store, answers: Mapping[str, str] | None) -> Iterator[Step]:
        if self._open_step or not self._draft:
            raise EditError("A plan cannot be made inside a step.")
        spare_ids = (f"{self.settings['prefix']}:{number:07}" for number in count(self._last_minted + 1))
        step = Step(self._draft, f"{EDIT}{len(self.log.entries) + 1}", spare_ids, answers)
        self._open_step = step, store
        try:
            yield step
            if step.source is None:
                settling.end_overtaken(step)
        finally:
            self._open_step = None
        if step.spoilt:
            raise EditError("An edit in this step failed half-way, so none of it was saved.")

    def _save(self, step: Step, store: Store) -> None:
        changes = tuple(net(step.changes))
        if step.source is not None:
            self._append(store, UPGRADE, step.summary, step.why, changes, {"source": store.add_source(step.source)})
        elif changes:
            self._append(store, step.kind, step.summary, step.why, changes, step.details)

    def _append(self, store: Store, kind: str, summary: str, *rest: Any) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        author = profile.author() if self.author is None else self.author
        store.append(Entry(len(self.log.entries) + 1, now, author, kind, summary, *rest), self.position)
        if self.unsaved_widths.keys() - self.settings["order_bits"].keys():
            store.save_settings({"order_bits": self.unsaved_widths | self.settings["order_bits"]})
