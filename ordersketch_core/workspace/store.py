"""The workspace file. docs/workspace-format.md describes it, and it must open in every later release."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ordersketch_core.errors import WorkspaceError
from ordersketch_core.ontology import CONCEPTS, FACTS, LINKS, Ontology, Source
from ordersketch_core.workspace.log import Change, Entry

FORMAT_VERSION = 1
SQLITE_SIGNATURE = b"SQLite format 3\0"

_APPLICATION_ID = int.from_bytes(b"OSKW")
_PIECE_BYTES = 2**26  # SQLite holds no value of a gigabyte
_WAIT_SECONDS = 60
_TABLES = {"concept_table": CONCEPTS, "link_table": LINKS, "fact_table": FACTS}
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE sources (id INTEGER PRIMARY KEY, name TEXT, format TEXT, path TEXT, options TEXT, notices TEXT);
    CREATE TABLE parts (source INTEGER, name TEXT, piece INTEGER, bytes BLOB, PRIMARY KEY (source, name, piece));
    CREATE TABLE log (
        number INTEGER PRIMARY KEY, time TEXT, author TEXT, kind TEXT, summary TEXT, why TEXT,
        changes TEXT, details TEXT
    );
"""


class Store:
    """One transaction on a workspace file."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._path, self._run = path, connection.execute

    def settings(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._run("SELECT key, value FROM settings")}

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        for key, value in settings.items():
            self._run("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def entries_after(self, number: int) -> list[Entry]:
        rows = self._run("SELECT * FROM log WHERE number > ? ORDER BY number", (number,))
        with _damage_named(self._path):
            return [
                Entry(*row[:6], tuple(map(Change._make, json.loads(row[6]))), json.loads(row[7]))  # type: ignore[call-arg]
                for row in rows
            ]

    def append(self, entry: Entry) -> None:
        texts = (entry.time, entry.author, entry.kind, entry.summary, entry.why)
        row = (entry.number, *texts, json.dumps(entry.changes), json.dumps(entry.details))
        self._run("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def add_source(self, ontology: Ontology) -> int:
        source = ontology.source
        path = str(source.path) if source.path else None
        row = (source.name, source.format, path, json.dumps(source.options), json.dumps(ontology.notices))
        (id,) = self._run("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", row).fetchone()
        for name in _TABLES:
            sink = pa.BufferOutputStream()
            pq.write_table(getattr(ontology, name), sink, compression="zstd", use_dictionary=["kind", "origin"])
            self._save_part(id, name, sink.getvalue())
        if source.content:
            sink = pa.BufferOutputStream()
            with pa.CompressedOutputStream(sink, "zstd") as stream:
                stream.write(source.content())
            self._save_part(id, "original", sink.getvalue())
        return id

    def source(self, id: int) -> Ontology:
        def original() -> bytes:
            with transaction(self._path) as later, _damage_named(self._path):
                return pa.CompressedInputStream(later._part(id, "original"), "zstd").read()

        with _damage_named(self._path):
            _, name, format, path, options, notices = self._run("SELECT * FROM sources WHERE id = ?", (id,)).fetchone()
            concepts, links, facts = (
                pq.ParquetFile(self._part(id, table)).read().cast(schema).combine_chunks()
                for table, schema in _TABLES.items()
            )
            # Compiled loops trust these rows, and a workspace may have come from anywhere.
            for rows in (links["child"], links["parent"], facts["concept"]):
                if rows.null_count or (
                    len(rows) and not 0 <= pc.min(rows).as_py() <= pc.max(rows).as_py() < len(concepts)
                ):
                    raise ValueError("a link or fact names no concept")
            kept = self._run("SELECT 1 FROM parts WHERE source = ? AND name = 'original'", (id,)).fetchone()
            source = Source(name, format, Path(path) if path else None, json.loads(options), original if kept else None)
            return Ontology(concepts, links, facts, source, tuple(json.loads(notices)))

    def _save_part(self, source: int, name: str, content: pa.Buffer) -> None:
        for piece, start in enumerate(range(0, len(content), _PIECE_BYTES)):
            row = (source, name, piece, memoryview(content)[start : start + _PIECE_BYTES])
            self._run("INSERT INTO parts VALUES (?, ?, ?, ?)", row)

    def _part(self, source: int, name: str) -> pa.BufferReader:
        rows = self._run("SELECT bytes FROM parts WHERE source = ? AND name = ? ORDER BY piece", (source, name))
        return pa.BufferReader(b"".join(piece for (piece,) in rows))


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[Store]:
    """All or nothing, on disk when it ends. A writing one shuts other writers out from its start."""
    with _connection(path) as connection:
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise WorkspaceError(f"{path.name} is not an OrderSketch workspace.")
        if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise WorkspaceError(f"{path.name} was saved by a newer OrderSketch. Update this one to open it.")
        yield Store(path, connection)
        connection.execute("COMMIT")


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` once it is whole. An existing file is never replaced."""
    scratch = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(0o600)
        try:
            yield scratch
            if path.exists():
                raise WorkspaceError(f"{path} exists already. Open it, or choose another name.")
            scratch.rename(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise WorkspaceError(f"{path} could not be created: {error.strerror}.") from error


def create(path: Path, source: Ontology, settings: Mapping[str, Any]) -> None:
    with creating(path) as scratch:
        with _connection(scratch) as connection:
            connection.executescript(_SCHEMA)
        with transaction(scratch, writing=True) as store:
            store.save_settings(settings)
            store.add_source(source)


def snapshot(path: Path) -> bytes:
    """The whole workspace as one file to hand on, without the paths of this computer."""
    with _connection(path) as connection, closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        connection.backup(copy)
        copy.executescript("UPDATE sources SET path = NULL; VACUUM;")
        return copy.serialize()


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise WorkspaceError(f"There is no workspace at {path}.")
    try:
        address = f"{path.absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            yield connection
    except sqlite3.Error as error:
        raise WorkspaceError(f"The workspace {path.name} could not be used ({error}). Nothing was changed.") from error


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError, pa.ArrowException) as error:
        raise WorkspaceError(f"The workspace {path.name} is damaged ({error}).") from error
