"""A workspace's file on disk: how it is made, locked and copied."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from ordersketch_core.base.errors import WorkspaceError
from ordersketch_core.files.outputs import scratch_beside
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace.store import APPLICATION_ID, FORMAT_VERSION, SCHEMA, Store

_WAIT_SECONDS = 60


class WorkspaceFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._migrated: tuple[object, sqlite3.Connection] | None = None  # the state of an older file, and its copy

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[Store]:
        """All or nothing, on disk when it ends. A writing one shuts other writers out from its start.

        A file of an older format is migrated by its first write. Until then, a migrated copy is read.
        """
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            if self._format(connection) == FORMAT_VERSION:
                self._migrated = None
                yield Store(self.path.name, connection)
            elif writing:
                yield self._migrate(connection)
            else:
                yield Store(self.path.name, self._migrated_copy(connection))
            connection.execute("COMMIT")

    def name(self) -> str:
        """The workspace's name, without reading or checking the rest."""
        with self._connection() as connection:
            store = Store(self.path.name, connection)
            with store.damage_named():
                return str(store.unchecked_settings()["name"])

    def original(self, digest: str) -> bytes:
        with self.transaction() as store:
            return store.original(digest)

    def create(self, source: Ontology, settings: Mapping[str, Any]) -> None:
        with creating(self.path) as scratch:
            file = WorkspaceFile(scratch)
            with file._connection() as connection:
                connection.executescript(SCHEMA)
            with file.transaction(writing=True) as store:
                store.save_settings({**settings, "position": ""})
                store.add_source(source)

    def snapshot(self) -> bytes:
        """The whole workspace as one file to hand on, without the paths of this computer."""
        with self._connection() as connection, closing(_copy_in_memory(connection)) as copy:
            store = Store(self.path.name, copy) if self._format(copy) == FORMAT_VERSION else self._migrate(copy)
            store.settings()  # damage must not get a fresh checksum
            copy.execute("UPDATE sources SET path = NULL")
            store.save_settings({})
            copy.execute("VACUUM")
            return copy.serialize()

    def _format(self, connection: sqlite3.Connection) -> int:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID or version < 1:
            raise WorkspaceError(f"{self.path.name} is not an OrderSketch workspace.")
        if version > FORMAT_VERSION:
            raise WorkspaceError(f"{self.path.name} was saved by a newer OrderSketch. Update this one to open it.")
        return version

    def _migrate(self, connection: sqlite3.Connection) -> Store:
        from ordersketch_core.workspace.migration import from_format_1

        from_format_1(store := Store(self.path.name, connection))
        return store

    def _migrated_copy(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        status = self.path.stat()
        state = (status.st_ino, status.st_size, status.st_mtime_ns)
        if not self._migrated or self._migrated[0] != state:
            self._migrate(copy := _copy_in_memory(connection))
            self._migrated = state, copy
        return self._migrated[1]

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if not self.path.is_file():
            raise WorkspaceError(f"There is no workspace at {self.path}.")
        try:
            address = sqlite_address(self.path.absolute())
            with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
                try:
                    connection.execute("PRAGMA synchronous = EXTRA")
                    connection.execute("PRAGMA fullfsync = ON")  # or macOS leaves the edit in the drive's cache
                except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes
                    raise sqlite3.DatabaseError("its tables are damaged") from error
                yield connection
        except sqlite3.Error as error:
            raise WorkspaceError(
                f"The workspace {self.path.name} could not be used ({error}). Nothing was changed."
            ) from error


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` once it is whole. An existing file is never replaced."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_beside(path) as scratch:
            scratch.touch(0o600)
            yield scratch
            if path.exists():
                raise WorkspaceError(f"{path} exists already. Open it, or choose another name.")
            scratch.rename(path)
    except OSError as error:
        raise WorkspaceError(f"{path} could not be created: {error.strerror}.") from error


def sqlite_address(path: PurePath) -> str:
    r"""SQLite takes no host in a URI, so a network share's goes into the path.

    >>> from pathlib import PureWindowsPath
    >>> [sqlite_address(PureWindowsPath(path)) for path in (r"\\server\share\a b", r"C:\a")]
    ['file:////server/share/a%20b?mode=rw', 'file:///C:/a?mode=rw']
    """
    return f"file://{'' if path.as_posix().startswith('/') else '/'}{quote(os.fsencode(path.as_posix()), '/:')}?mode=rw"


def _copy_in_memory(connection: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.backup(copy)
    return copy
