"""A folder of named workspaces."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from ordersketch_core.differences import compare
from ordersketch_core.errors import WorkspaceError
from ordersketch_core.ontology import Ontology
from ordersketch_core.workspace import profile, store
from ordersketch_core.workspace.workspace import Workspace

ENDING = ".ordersketch"


@dataclass(frozen=True)
class Saved:
    key: str  # its file's name without the ending
    name: str
    changed: datetime


@dataclass(frozen=True)
class Library:
    folder: Path
    capacity: int | None = None

    @classmethod
    def of_user(cls) -> "Library":
        return cls(profile.home() / "workspaces")

    def saved(self) -> list[Saved]:
        """The workspaces, most recently changed first."""
        found = [
            Saved(path.stem, _name_in(path), datetime.fromtimestamp(path.stat().st_mtime))
            for path in self.folder.glob(f"*{ENDING}")
        ]
        return sorted(found, key=lambda saved: saved.changed, reverse=True)

    def path(self, key: str) -> Path | None:
        """The file of a saved workspace. A key may come from a link, so it is matched and never joined."""
        return next((path for path in self.folder.glob(f"*{ENDING}") if path.stem == key), None)

    def create(self, name: str, source: Ontology | None) -> Workspace:
        name, path = self._unused(name)
        return Workspace.create(path, source, name)

    def workspace_for(self, source: Ontology) -> Workspace:
        """The latest workspace that was made from this very ontology, with its edits; or else a new one."""
        name = name_for(source.source.name)
        for saved in self.saved():
            if saved.name.startswith(name) and (path := self.path(saved.key)):
                with suppress(WorkspaceError):
                    if not compare((workspace := Workspace.open(path)).source, source):
                        return workspace
        return self.create(name, source)

    def adopt(self, name: str, content: bytes) -> Workspace:
        """Take in a workspace file from elsewhere, once it has been seen to open."""
        name, path = self._unused(name)
        with store.creating(path) as scratch:
            scratch.write_bytes(content)
            try:
                Workspace.open(scratch).ontology  # noqa: B018
                with store.transaction(scratch, writing=True) as file:
                    file.save_settings({"name": name})
            except WorkspaceError as error:
                raise WorkspaceError(str(error).replace(scratch.name, name)) from error
        return Workspace.open(path)

    def delete(self, key: str) -> None:
        if path := self.path(key):
            path.unlink()

    def _unused(self, name: str) -> tuple[str, Path]:
        name = " ".join(name.split()) or "Untitled"
        taken = {saved.name for saved in self.saved()}
        if self.capacity and len(taken) >= self.capacity:
            raise WorkspaceError(f"There is room for {self.capacity} workspaces here. Delete one first.")
        name = next(free for number in count(1) if (free := f"{name} ({number})" if number > 1 else name) not in taken)
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
        return name, self.folder / f"{slug}-{secrets.token_hex(3)}{ENDING}"


def name_for(file_name: str) -> str:
    return Path(file_name.removesuffix(".gz")).stem


def is_workspace(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(len(store.SQLITE_SIGNATURE)) == store.SQLITE_SIGNATURE
    except OSError:
        return False


def _name_in(path: Path) -> str:
    try:
        with store.transaction(path) as file:
            return file.settings()["name"]
    except WorkspaceError:  # it stays listed; opening it gives the cause
        return path.stem
