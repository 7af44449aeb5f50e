"""A folder of named workspaces."""

import hashlib
import os
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from ordersketch_core.base.errors import WorkspaceError
from ordersketch_core.files import profile
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace.file import WorkspaceFile, creating
from ordersketch_core.workspace.workspace import Workspace

ENDING = ".ordersketch"
_SHORTCUT = ".shortcut"  # a text file that holds the path of a workspace elsewhere
_LONGEST_SLUG = 40


@dataclass(frozen=True)
class Saved:
    key: str  # its file's name without the ending
    name: str
    changed: datetime
    is_elsewhere: bool  # so the library only points to it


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
            Saved(key, _name_in(path), datetime.fromtimestamp(path.stat().st_mtime), path.stem != key)
            for key, path in self._paths().items()
        ]
        return sorted(found, key=lambda saved: saved.changed, reverse=True)

    def path(self, key: str) -> Path | None:
        """The file of a saved workspace. A key may come from a URL, so it is looked up and never joined to a path."""
        return self._paths().get(key)

    def key(self, path: Path) -> str:
        """The key of a workspace's file. One that lies elsewhere gets a shortcut, so that its key leads back to it."""
        if path.parent == self.folder and path.suffix == ENDING:
            return path.stem
        key = f"{slug(path.stem)}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
        if not (shortcut := self.folder / f"{key}{_SHORTCUT}").exists():
            with creating(shortcut) as scratch:
                scratch.write_bytes(os.fsencode(path))
        return key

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
        with creating(path) as scratch:
            scratch.write_bytes(content)
            try:
                Workspace.open(scratch)
                with WorkspaceFile(scratch).transaction(writing=True) as store:
                    store.save_settings({"name": name})
            except WorkspaceError as error:
                raise WorkspaceError(str(error).replace(scratch.name, name)) from error
        return Workspace.open(path)

    def delete(self, key: str) -> None:
        """Delete a workspace of the library's own. Of one elsewhere, only the shortcut goes."""
        if path := self.path(key):
            (path if path.stem == key else self.folder / f"{key}{_SHORTCUT}").unlink()

    def _paths(self) -> dict[str, Path]:
        paths = {path.stem: path for path in self.folder.glob(f"*{ENDING}")}
        paths |= {path.stem: Path(os.fsdecode(path.read_bytes())) for path in self.folder.glob(f"*{_SHORTCUT}")}
        return {key: path for key, path in paths.items() if path.is_file()}

    def _unused(self, name: str) -> tuple[str, Path]:
        """A name that is free, numbered if need be, and a new path for it."""
        name = " ".join(name.split()) or "Untitled"
        taken = {saved.name for saved in self.saved()}
        if self.capacity and len(taken) >= self.capacity:
            raise WorkspaceError(f"There is room for {self.capacity} workspaces here. Delete one first.")
        candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
        free = next(candidate for candidate in candidates if candidate not in taken)
        return free, self.folder / f"{slug(free)}-{secrets.token_hex(3)}{ENDING}"


def slug(name: str) -> str:
    """A name, in any script, as the start of a file's name.

    >>> slug("Болезни сердца (2)")
    'болезни-сердца-2'
    """
    letters = (character if unicodedata.category(character)[0] in "LMN" else " " for character in name.lower())
    return "-".join("".join(letters).split())[:_LONGEST_SLUG] or "workspace"


def name_for(file_name: str) -> str:
    return Path(file_name.removesuffix(".gz")).stem


def _name_in(path: Path) -> str:
    try:
        return WorkspaceFile(path).name()
    except WorkspaceError:  # it stays listed; opening it gives the cause
        return path.stem
