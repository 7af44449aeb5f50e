"""An open workspace. It looks at its file before every answer, so other tabs' edits are never missed."""

import re
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from ordersketch_core.base import progress
from ordersketch_core.base.errors import EditError, StalePlanError, WorkspaceError
from ordersketch_core.files import profile
from ordersketch_core.files.reading import read
from ordersketch_core.model import Model, build
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.iris import OURS
from ordersketch_core.ontology.kinds import EDIT, IS_A
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import local_namespace
from ordersketch_core.ontology.source import Identity
from ordersketch_core.workspace import settling, upgrade
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.edits import Editor
from ordersketch_core.workspace.file import WorkspaceFile
from ordersketch_core.workspace.log import CREATE, REDO, UNDO, UPGRADE, Entry, Log, net
from ordersketch_core.workspace.plan import Plan
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.store import Store
from ordersketch_core.workspace.upgrade import Upgrade

SourceLike: TypeAlias = "Ontology | Workspace | str | PathLike[str]"

_LARGE_DRAFT = 2000
_CHANGED_ELSEWHERE = "The workspace was changed elsewhere just now, so nothing was saved. Look again before you go on."


class Workspace(Editor):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.author: str | None = None  # for the history; by default, the name in the user's profile
        self.builds = 0  # how many models it has made
        self._file = WorkspaceFile(path)
        self._lock = threading.RLock()
        self._settings: dict[str, Any] = {}
        self._log, self._position = Log(), ""
        self._source: tuple[object, Stated] = ("", Stated(assemble({"id": []})))  # what it was made of, and itself
        self._draft: Draft | None = None
        self._models: dict[str, Model] = {}
        self._widths: dict[str, int] = {}  # of order codes, chosen by a build and saved with the next edit
        self._open_step: tuple[Step, Store] | None = None
        self._last_minted = 0

    @classmethod
    def create(cls, path: str | PathLike[str], source: "SourceLike | None" = None, name: str | None = None) -> Self:
        """Make a workspace file from an ontology or its file, or an empty one."""
        path = Path(path).expanduser().absolute()
        ontology = assemble({"id": []}) if source is None else as_ontology(source)
        key = secrets.token_hex(8)
        # Part of the key is in the prefix, so that two curators' new ids do not collide.
        settings = {"key": key, "name": name or path.stem, "prefix": f"LOCAL{key[:4].upper()}"}
        settings["iri"] = ontology.source.identity.local or OURS + key
        progress.report("Saving the workspace")
        WorkspaceFile(path).create(ontology, settings | {"dim": 100, "seed": 0, "order_bits": {}})
        return cls.open(path)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        workspace = cls(Path(path).expanduser().absolute())
        with workspace._current() as (_, store):
            store.check_structure()
            for id in store.source_digests().keys() - {workspace._log.source}:
                store.parts(id)
        return workspace

    def __repr__(self) -> str:
        return f"<Workspace {self.name!r} at {self.path}>"

    def refresh(self) -> None:
        """Look at the file now, as every answer does. Raises `WorkspaceError` if it can no longer be followed."""
        with self._current():
            pass

    # What it holds

    @property
    def name(self) -> str:
        return self._settings["name"]

    @property
    def source(self) -> Ontology:
        """The ontology without the local edits."""
        with self._current():
            return self._source[1].ontology

    @property
    def ontology(self) -> Ontology:
        """The ontology with the local edits."""
        with self._current() as (draft, _):
            if draft.size > _LARGE_DRAFT and not self._open_step:  # or each later edit would lay all these anew
                draft = self._draft = draft.rebased()
            return draft.ontology()

    @property
    def draft(self) -> Draft:
        """The same, for questions about one concept. Later edits do not change it."""
        with self._current() as (draft, _):
            return draft

    @property
    def log(self) -> Log:
        with self._current():
            return self._log

    @property
    def position(self) -> str:
        """Names the present state: it is another after every edit, undo and redo."""
        with self._current():
            return self._position

    def history(self) -> pd.DataFrame:
        """number, when, who, what, why and in_force for every entry of the log, newest first.

        An edit is in force unless it is undone, and a redo is in force with the edit that it restored.
        """
        replayed, edit_of = Log(), {}
        for entry in list(self.log.entries):
            replayed.append(entry)
            edit_of[entry.number] = replayed.done[-1].number if entry.kind != UNDO else 0
        done = {entry.number for entry in replayed.done}
        rows = [
            (entry.number, entry.time, entry.author, entry.summary, entry.why, edit_of[entry.number] in done)
            for entry in reversed(replayed.entries)
        ]
        history = pd.DataFrame(rows, columns=["number", "when", "who", "what", "why", "in_force"])
        return history.assign(when=pd.to_datetime(history["when"], utc=True))

    def decisions(self, topic: str) -> dict[str, Any]:
        """What has been decided on a topic, such as which loops stay."""
        return {key: value for key, value in self.draft.decisions(topic).items() if value is not None}

    def to_bytes(self) -> bytes:
        """The workspace as one file, which opens on any computer."""
        return self._file.snapshot()

    # Its models

    @property
    def model(self) -> Model:
        """The is-a model of the ontology as it is now, at the workspace's settings."""
        return self.model_of(IS_A)

    def settings(self, relation: str = IS_A) -> dict[str, Any]:
        """The workspace's arguments to `build`."""
        with self._current():
            kept, widths = self._settings, self._widths | self._settings["order_bits"]
            return {"dim": kept["dim"], "seed": kept["seed"], "order_bits": widths.get(relation)}

    def model_of(self, relation: str) -> Model:
        """After an edit, its answers do not wait for the embeddings."""
        with self._lock:
            ontology, settings = self.ontology, self.settings(relation)
            # Stale models go first, so that two large ones are never held at once.
            self._models = {name: model for name, model in self._models.items() if model.ontology is ontology}
            if relation in self._models and settings.items() <= vars(self._models[relation]).items():
                return self._models[relation]
            self._models.pop(relation, None)
            return self._keep(Model(ontology, relation=relation, **settings))

    def rebuild(self, relation: str = IS_A, **settings: Any) -> Model:
        """Build afresh, and keep the `dim`, `seed` and `order_bits` used until they are next given."""
        with self._lock:
            if self._open_step and self._open_step[0].answers is not None:
                raise EditError("A rebuild changes no concept, so it cannot be planned.")
            self._models.pop(relation, None)
            model = build(self.ontology, relation=relation, **self.settings(relation) | settings)
            with self._current(writing=True) as (_, store):
                widths = self._settings["order_bits"] | {model.relation: model.order_bits}
                store.save_settings({"dim": model.dim, "seed": model.seed, "order_bits": widths})
            return self._keep(model)

    def _keep(self, model: Model) -> Model:
        self._models[model.relation], self._widths[model.relation] = model, model.order_bits
        self.builds += 1
        return model

    # Changing it

    @contextmanager
    def step(self, summary: str = "", why: str = "", kind: str = "") -> Iterator[Step]:
        """Make all edits inside one step with one undo. If any fails, none is saved."""
        with self._lock:
            if self._open_step:
                with self._open_step[0].inner(summary, why, kind):
                    yield self._open_step[0]
                return
            with self._current(writing=True) as (_, store):
                with self._new_step(store, None) as step, step.inner(summary, why, kind):
                    yield step
                self._save(step, store)

    def plan(self, edit: Callable[..., object], /, *arguments: Any, **named: Any) -> Plan:
        """Work out what `edit(*arguments, **named)` would change, and save nothing.

        `edit` is one of this workspace's edits, or any function that makes some.
        """
        return self._plan(partial(edit, *arguments, **named), {})

    def upgrade(self, new_source: SourceLike, why: str = "") -> Upgrade:
        """Move to a new release and carry the local edits over, as one step that can be undone."""
        source = as_ontology(new_source)
        with self.step(f"Moved to the release {source.source.name}", why) as step:
            return upgrade.move_to(step, self._log, self._source[1], source)

    def preview_upgrade(self, new_source: SourceLike) -> Upgrade:
        """What `upgrade` would do."""
        return self.plan(self.upgrade, as_ontology(new_source)).result

    def undo(self, position: str | None = None) -> str:
        """Undo the latest step and return its summary. With `position`, only if the workspace is still there."""
        return self._turn(UNDO, "Undid", position)

    def redo(self, position: str | None = None) -> str:
        return self._turn(REDO, "Redid", position)

    def _plan(self, edit: Callable[[], object], answers: Mapping[str, str]) -> Plan:
        with self._current() as (_, store), self._new_step(store, answers) as step:
            result = edit()
            return Plan(step, self._position, result, partial(self._plan, edit), self._apply)

    def _apply(self, plan: Plan) -> None:
        with self._current(writing=True) as (_, store):
            if plan.is_saved:
                raise StalePlanError("That has been saved already.")
            if plan.position != self._position or self._open_step:
                raise StalePlanError(_CHANGED_ELSEWHERE)
            self._save(plan.step, store)

    @contextmanager
    def _new_step(self, store: Store, answers: Mapping[str, str] | None) -> Iterator[Step]:
        if self._open_step or not self._draft:
            raise EditError("A plan cannot be made inside a step.")
        spare_ids = (f"{self._settings['prefix']}:{number:07}" for number in count(self._last_minted + 1))
        step = Step(self._draft, f"{EDIT}{len(self._log.entries) + 1}", spare_ids, answers)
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

    def _turn(self, kind: str, verb: str, position: str | None) -> str:
        with self._current(writing=True) as (_, store):
            stack = self._log.done if kind == UNDO else self._log.undone
            if position not in (None, self._position):
                raise StalePlanError(_CHANGED_ELSEWHERE)
            if self._open_step or not stack:
                raise EditError(f"There is nothing to {kind}.")
            self._append(store, kind, f"{verb}: {stack[-1].summary}")
            return stack[-1].summary

    def _append(self, store: Store, kind: str, summary: str, *rest: Any) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        author = profile.author() if self.author is None else self.author
        store.append(Entry(len(self._log.entries) + 1, now, author, kind, summary, *rest), self._position)
        if self._widths.keys() - self._settings["order_bits"].keys():
            store.save_settings({"order_bits": self._widths | self._settings["order_bits"]})

    # Following its file

    @contextmanager
    def _current(self, *, writing: bool = False) -> Iterator[tuple[Draft, Store]]:
        """A transaction, with everything in memory brought up to the file."""
        with self._lock:
            if self._open_step:
                yield self._open_step[0].draft, self._open_step[1]
                return
            with self._file.transaction(writing=writing) as store:
                yield self._catch_up(store), store

    def _catch_up(self, store: Store) -> Draft:
        settings = store.settings()
        if self._settings.get("key", settings["key"]) != settings["key"]:
            raise WorkspaceError(f"{self.path.name} is now another workspace. Open it again.")
        self._settings = settings
        if settings["position"] != self._position:
            if (entries := store.entries_after(len(self._log.entries), self._position)) is None:
                entries = store.entries_after(0, "")  # the file was replaced by another copy of itself
                self._log, self._draft = Log(), None
            self._take_in(entries or [])
            self._position = settings["position"]
        if self._draft is None:
            merged = [Identity(**entry.details["identity"]) for entry in self._log.done if "identity" in entry.details]
            if self._source[0] != (parts := (self._log.source, store.source_digests()[self._log.source], merged)):
                self._source = parts, Stated(self._load_source(store, merged))
            self._draft = Draft(self._source[1], self._log.in_force)
        return self._draft

    def _load_source(self, store: Store, merged: list[Identity]) -> Ontology:
        """With the workspace's namespace for local ids, and the prefixes of what was merged in."""
        ontology = store.source(self._log.source, self._file.original)
        identity = replace(ontology.source.identity, local=self._settings["iri"])
        inputs = store.inputs(self.path.parent)
        source = replace(ontology.source, identity=identity, other_inputs=tuple(inputs.values()))
        prefix = self._settings["prefix"]
        for other in [Identity(prefixes={prefix: f"{local_namespace(source)}{prefix}:"}), *merged]:
            identity = identity.including(other)
        return replace(ontology, source=replace(source, identity=identity))

    def _take_in(self, entries: list[Entry]) -> None:
        minted = re.compile(re.escape(self._settings["prefix"]) + r":(\d+)")
        self._draft = self._draft and self._draft.copy()
        for entry in entries:
            self._log.append(entry)
            if entry.kind in (UNDO, REDO, UPGRADE) or "identity" in entry.details:
                self._draft = None
            elif self._draft:
                self._draft.apply(entry.changes, entry.origin)
            for change in entry.changes:
                if change.action == CREATE and (match := minted.fullmatch(change.concept)):
                    self._last_minted = max(self._last_minted, int(match[1]))


def as_ontology(source: SourceLike) -> Ontology:
    source = source.ontology if isinstance(source, Workspace) else source
    return source if isinstance(source, Ontology) else read(source)
