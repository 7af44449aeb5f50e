"""An open workspace. It looks at its file before every answer, so other tabs' edits are never missed."""

import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from ordersketch_core import formats, progress
from ordersketch_core.assembly import assemble
from ordersketch_core.errors import EditError, WorkspaceError
from ordersketch_core.model import Model, build
from ordersketch_core.ontology import IS_A, Ontology
from ordersketch_core.workspace import profile, store
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.edits import Editor
from ordersketch_core.workspace.effects import Effects
from ordersketch_core.workspace.log import CREATE, DECIDE, REDO, UNDO, UPGRADE, Entry, Log
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.store import Store
from ordersketch_core.workspace.upgrade import Upgrade, replay

SourceLike: TypeAlias = "Ontology | Workspace | str | PathLike[str]"

_FIRST_SOURCE = 1
_LARGE_DRAFT = 2000


class Workspace(Editor):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.author: str | None = None  # for the history; by default, the name in the user's profile
        self.builds = 0  # how many models it has made
        self._lock = threading.RLock()
        self._settings: dict[str, Any] = {}
        self._log = Log()
        self._source = (0, assemble({"id": []}))  # its number in the file, and itself
        self._draft: Draft | None = None
        self._ontology: Ontology | None = None
        self._models: dict[str, Model] = {}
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
        progress.report("Saving the workspace")
        store.create(path, ontology, settings | {"dim": 100, "seed": 0, "order_bits": {}})
        return cls.open(path)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        workspace = cls(Path(path).expanduser().absolute())
        with workspace._current():
            return workspace

    def __repr__(self) -> str:
        return f"<Workspace {self.name!r} at {self.path}>"

    @property
    def name(self) -> str:
        return self._settings["name"]

    @property
    def source(self) -> Ontology:
        """The ontology without the local edits."""
        with self._current():
            return self._source[1]

    @property
    def ontology(self) -> Ontology:
        """The ontology with the local edits."""
        with self._current() as (draft, _):
            if self._open_step:
                return draft.ontology()
            if self._ontology is None:
                self._ontology = draft.ontology()
                if draft.size > _LARGE_DRAFT:  # or every later edit would lay all these changes anew
                    self._draft = draft.stacked(self._ontology)
            return self._ontology

    @property
    def model(self) -> Model:
        """The is-a model of the ontology as it is now, at the workspace's settings."""
        return self.model_of(IS_A)

    def settings(self, relation: str = IS_A) -> dict[str, Any]:
        """The workspace's arguments to `build`."""
        with self._current():
            kept = self._settings
            return {"dim": kept["dim"], "seed": kept["seed"], "order_bits": kept["order_bits"].get(relation)}

    def model_of(self, relation: str) -> Model:
        with self._lock:
            model = self._models.get(relation)
            if model and model.ontology is self.ontology and self.settings(relation).items() <= vars(model).items():
                return model
            del model  # so that two large models are never held at once
            return self._build(relation, {})

    def rebuild(self, relation: str = IS_A, **settings: Any) -> Model:
        """Build afresh, and keep the `dim`, `seed` and `order_bits` used until they are next given."""
        return self._build(relation, settings, embedded=True)

    def _build(self, relation: str, settings: dict[str, Any], *, embedded: bool = False) -> Model:
        """After an edit, answers do not wait for the embeddings."""
        with self._lock:
            self._models.pop(relation, None)
            model = (build if embedded else Model)(
                self.ontology, relation=relation, **self.settings(relation) | settings
            )
            widths = self._settings["order_bits"] | {model.relation: model.order_bits}
            used = {"dim": model.dim, "seed": model.seed, "order_bits": widths}
            if changed := {key: value for key, value in used.items() if value != self._settings[key]}:
                with self._current(writing=True) as (_, file):
                    file.save_settings(changed)
            self._models[model.relation] = model
            self.builds += 1
            return model

    @property
    def log(self) -> Log:
        with self._current():
            return self._log

    def history(self) -> pd.DataFrame:
        """number, when, who, what, why and in_force for every entry of the log, newest first."""
        log = self.log
        done = {entry.number for entry in log.done}
        rows = [
            (entry.number, entry.time, entry.author, entry.summary, entry.why, entry.number in done)
            for entry in reversed(log.entries)
        ]
        history = pd.DataFrame(rows, columns=["number", "when", "who", "what", "why", "in_force"])
        return history.assign(when=pd.to_datetime(history["when"], utc=True))

    @contextmanager
    def step(self, summary: str = "", why: str = "", kind: str = "edit") -> Iterator[Step]:
        """Make all edits inside one step with one undo. If any fails, none is saved."""
        with self._lock:
            if self._open_step:
                with self._open_step[0].inner():
                    yield self._open_step[0]
                return
            try:
                with self._current(writing=True) as (draft, file):
                    step = Step(draft, self._entry(kind, summary).origin, summary)
                    self._open_step = step, file
                    yield step
                    if step.spoilt:
                        raise EditError("An edit in this step failed half-way, so none of it was saved.")
                    entry = self._entry(kind, step.summary or "Several edits", why, tuple(step.changes), step.details)
                    if step.changes or step.details:
                        file.append(entry)
            except BaseException:
                self._draft = None  # it holds changes that were not saved
                raise
            finally:
                self._open_step = None

    def preview(self, edit: Callable[[], object]) -> Effects:
        """What an edit would change. It is made and taken back, and nothing is saved."""
        with self._lock:
            before = self.model.hierarchy
            with self._current() as (draft, file):
                step = Step(draft.stacked(self.ontology), self._entry("edit", "").origin)
                self._open_step = step, file
                try:
                    edit()
                    return Effects(before, step.draft, step.changes)
                finally:
                    self._open_step = None

    def upgrade(self, new_source: SourceLike, why: str = "") -> Upgrade:
        """Move to a new release and replay the local edits on it, as one step that can be undone."""
        if self._open_step:
            raise EditError("An upgrade must be a step of its own.")
        source = as_ontology(new_source)
        with (
            self.step(f"Moved to the release {source.source.name}", why, UPGRADE) as step,
            self._current() as (_, file),
        ):
            upgrade = self.preview_upgrade(source)
            step.changes = upgrade.changes
            step.details = {"source": file.add_source(source), "outcomes": [*map(asdict, upgrade.outcomes)]}
        return upgrade

    def preview_upgrade(self, new_source: SourceLike) -> Upgrade:
        """What `upgrade` would do."""
        with self._current():
            return replay(
                self._log,
                self.source,
                as_ontology(new_source),
                map(self._minted, count(self._last_minted + 1)),
            )

    def decisions(self, topic: str) -> dict[str, Any]:
        """What has been decided on a topic, such as which loops stay."""
        with self._current() as (draft, _):
            return {key: value for key, value in draft.decisions[topic].items() if value is not None}

    def undo(self, number: int | None = None) -> str:
        """Undo the latest step and return its summary. With `number`, only if that step is the latest."""
        return self._turn(UNDO, "Undid", number)

    def redo(self, number: int | None = None) -> str:
        return self._turn(REDO, "Redid", number)

    def next_id(self) -> str:
        """An id under the workspace's own prefix that no concept has had, even in a step since undone."""
        with self._current() as (draft, _):
            while draft.has(id := self._minted(self._last_minted + 1)):
                self._last_minted += 1
            return id

    def to_bytes(self) -> bytes:
        """The workspace as one file, which opens on any computer."""
        return store.snapshot(self.path)

    def _minted(self, number: int) -> str:
        return f"{self._settings['prefix']}:{number:07}"

    def _turn(self, kind: str, verb: str, number: int | None) -> str:
        with self._current(writing=True) as (_, file):
            stack = self._log.done if kind == UNDO else self._log.undone
            if self._open_step or not stack:
                raise EditError(f"There is nothing to {kind}.")
            if number not in (None, stack[-1].number):
                raise EditError("The workspace was changed elsewhere just now. Look again before you go on.")
            file.append(self._entry(kind, f"{verb}: {stack[-1].summary}"))
            return stack[-1].summary

    def _entry(self, kind: str, summary: str, *rest: Any) -> Entry:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        author = profile.author() if self.author is None else self.author
        return Entry(len(self._log.entries) + 1, now, author, kind, summary, *rest)

    @contextmanager
    def _current(self, *, writing: bool = False) -> Iterator[tuple[Draft, Store]]:
        """A transaction, with everything in memory brought up to the file."""
        with self._lock:
            if self._open_step:
                yield self._open_step[0].draft, self._open_step[1]
                return
            with store.transaction(self.path, writing=writing) as file:
                yield self._catch_up(file), file

    def _catch_up(self, file: Store) -> Draft:
        settings = file.settings()
        if self._settings.get("key", settings["key"]) != settings["key"]:
            raise WorkspaceError(f"{self.path.name} is now another workspace. Open it again.")
        self._settings = settings
        minted = re.compile(re.escape(settings["prefix"]) + r":(\d+)")
        for entry in file.entries_after(len(self._log.entries)):
            self._log.append(entry)
            if any(change.action != DECIDE for change in entry.changes) or entry.kind in (
                UNDO,
                REDO,
                UPGRADE,
            ):
                self._ontology = None
                self._models.clear()
            if entry.kind in (UNDO, REDO) or "source" in entry.details:
                self._draft = None
            elif self._draft:  # our own step is in it already, and to apply one twice changes nothing
                self._draft.apply(entry.changes, entry.origin)
            for change in entry.changes:
                if change.action == CREATE and (match := minted.fullmatch(change.concept)):
                    self._last_minted = max(self._last_minted, int(match[1]))
        if self._draft is None:
            entries = self._log.in_force
            source = entries[0].details.get("source", _FIRST_SOURCE) if entries else _FIRST_SOURCE
            if self._source[0] != source:
                self._source = source, file.source(source)
            self._draft = Draft(self._source[1])
            for entry in entries:
                self._draft.apply(entry.changes, entry.origin)
        return self._draft


def as_ontology(source: SourceLike) -> Ontology:
    source = source.ontology if isinstance(source, Workspace) else source
    return source if isinstance(source, Ontology) else formats.read(source)
