"""The tables of a workspace file. docs/workspace-format.md describes them, and every later release must open them."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ordersketch_core.base.errors import WorkspaceError
from ordersketch_core.base.notices import Notice
from ordersketch_core.ontology.ontology import CONCEPTS, FACTS, LINKS, Ontology
from ordersketch_core.ontology.source import Identity, Input, Source
from ordersketch_core.workspace.log import Change, Entry

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"OSKW")
SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY, name TEXT, format TEXT, path TEXT, options TEXT, notices TEXT, digest TEXT,
        identity TEXT
    );
    CREATE TABLE parts (source INTEGER, name TEXT, piece INTEGER, bytes BLOB, PRIMARY KEY (source, name, piece));
    CREATE TABLE log (
        number INTEGER PRIMARY KEY, time TEXT, author TEXT, kind TEXT, summary TEXT, why TEXT,
        changes TEXT, details TEXT
    );
"""

_PIECE_BYTES = 2**26  # parts are stored in pieces, since SQLite limits a value to a gigabyte
_TABLES = {"concept_table": CONCEPTS, "link_table": LINKS, "fact_table": FACTS}


class Store:
    """One transaction on a workspace file. Whatever it hands out has been checked against a digest."""

    def __init__(self, name: str, connection: sqlite3.Connection) -> None:
        self.name = name
        self.run = connection.execute

    # Settings, and the checksum over all the rest

    def settings(self) -> dict[str, Any]:
        with self.damage_named():
            settings = self.unchecked_settings()
            if settings.pop("checksum") != self._checksum():
                raise ValueError("its settings do not match their checksum")
            return settings

    def unchecked_settings(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self.run("SELECT key, value FROM settings")}

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        """Every change to the file ends here, since this renews the checksum."""
        for key, value in settings.items():
            self.run("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))
        self.run("REPLACE INTO settings VALUES ('checksum', ?)", (json.dumps(self._checksum()),))

    def _checksum(self) -> str:
        settings = sorted(row for row in self.run("SELECT * FROM settings") if row[0] != "checksum")
        return _digest_of_rows("", [*settings, *self.run("SELECT * FROM sources ORDER BY id")])

    # The log. Its *position* is a digest of all its entries, so two logs that differ never share one.

    def entries_after(self, count: int, position: str) -> list[Entry] | None:
        """What follows the first `count` entries; or None if those did not end at `position`."""
        with self.damage_named():
            rows = self.run("SELECT * FROM log WHERE number > ? ORDER BY number", (count,)).fetchall()
            if _digest_of_rows(position, rows) == self.settings()["position"]:
                return [entry_from(row) for row in rows]
            if count:
                return None
            raise ValueError("its history does not match its checksum")

    def append(self, entry: Entry, position: str) -> None:
        texts = (entry.time, entry.author, entry.kind, entry.summary, entry.why)
        row = (entry.number, *texts, json.dumps(entry.changes), json.dumps(entry.details))
        self.run("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self.save_settings({"position": _digest_of_rows(position, [row])})

    # Sources

    def add_source(self, ontology: Ontology) -> int:
        source = ontology.source
        path = str(source.path) if source.path else None
        row = (source.name, source.format, path, json.dumps(source.options), _notices_as_json(ontology.notices))
        (id,) = self.run("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL) RETURNING id", row).fetchone()
        self.save_identity(id, source.identity)
        self.save_fingerprints(id, source.fingerprints)
        if source.content:
            sink = pa.BufferOutputStream()
            with pa.CompressedOutputStream(sink, "zstd") as stream:
                stream.write(source.content())
            self._save_part(id, "original", sink.getvalue())
        self.save_tables(id, ontology, _TABLES)
        return id

    def save_identity(self, id: int, identity: Identity) -> None:
        self.run("UPDATE sources SET identity = ? WHERE id = ?", (json.dumps(asdict(identity)), id))

    def save_fingerprints(self, id: int, fingerprints: Iterable[str]) -> None:
        self.save_settings({f"fingerprints {id}": list(fingerprints)})

    def _fingerprints(self, id: int) -> tuple[str, ...]:
        return tuple(self.unchecked_settings().get(f"fingerprints {id}", ()))

    def save_tables(self, id: int, ontology: Ontology, names: Iterable[str]) -> None:
        for name in names:
            sink = pa.BufferOutputStream()
            pq.write_table(getattr(ontology, name), sink, compression="zstd", use_dictionary=["kind", "origin"])
            self._save_part(id, name, sink.getvalue())
        self.seal_source(id)

    def seal_source(self, id: int) -> None:
        self.run("UPDATE sources SET digest = ? WHERE id = ?", (_digest_of_parts(self._unchecked_parts(id)), id))
        self.save_settings({})

    def inputs(self, folder: Path) -> tuple[Input, ...]:
        """The file of each source. One that has no fingerprint and is not at its path is assumed to be in `folder`."""
        inputs = []
        for id, name, path in self.run("SELECT id, name, path FROM sources").fetchall():
            if (fingerprints := self._fingerprints(id)) or (path and Path(path).exists()):
                inputs.append(Input(Path(path) if path else None, fingerprints))
            else:
                inputs.append(Input(folder / Path(name).name))
        return tuple(inputs)

    def source_digests(self) -> dict[int, str]:
        return dict(self.run("SELECT id, digest FROM sources").fetchall())

    def source(self, id: int, original: Callable[[str], bytes]) -> Ontology:
        """`original` is called with the source's digest, if and when its file is needed."""
        with self.damage_named():
            _, name, format, path, options, notices, digest, identity = self.run(
                "SELECT * FROM sources WHERE id = ?", (id,)
            ).fetchone()
            parts = self.parts(id)
            concepts, links, facts = (
                pq.ParquetFile(pa.BufferReader(parts[table])).read().cast(schema).combine_chunks()
                for table, schema in _TABLES.items()
            )
            # Compiled loops trust these rows, and a workspace may have come from anywhere.
            for rows in (links["child"], links["parent"], facts["concept"]):
                if rows.null_count or (
                    len(rows) and not 0 <= pc.min(rows).as_py() <= pc.max(rows).as_py() < len(concepts)
                ):
                    raise ValueError("a link or fact names no concept")
            content = partial(original, digest) if "original" in parts else None
            path = Path(path) if path else None
            identity = Identity(**json.loads(identity))
            source = Source(name, format, path, json.loads(options), content, identity, self._fingerprints(id))
            return Ontology(concepts, links, facts, source, tuple(Notice(*parts) for parts in json.loads(notices)))

    def original(self, digest: str) -> bytes:
        """The file that the source with this digest was read from."""
        if not (ids := [id for id, stored in self.source_digests().items() if stored == digest]):
            raise WorkspaceError(f"{self.name} has been replaced by a copy without this release. Open it again.")
        with self.damage_named():
            return pa.CompressedInputStream(pa.BufferReader(self.parts(ids[0])["original"]), "zstd").read()

    def parts(self, id: int) -> dict[str, bytes]:
        with self.damage_named():
            if _digest_of_parts(parts := self._unchecked_parts(id)) != self.source_digests()[id]:
                raise ValueError("its source ontology does not match its checksum")
            return parts

    def _unchecked_parts(self, id: int) -> dict[str, bytes]:
        pieces: dict[str, list[bytes]] = {}
        for name, piece in self.run("SELECT name, bytes FROM parts WHERE source = ? ORDER BY name, piece", (id,)):
            pieces.setdefault(name, []).append(piece)
        return {name: b"".join(own) for name, own in pieces.items()}

    def _save_part(self, source: int, name: str, content: pa.Buffer) -> None:
        self.run("DELETE FROM parts WHERE source = ? AND name = ?", (source, name))
        for piece, start in enumerate(range(0, len(content), _PIECE_BYTES)):
            row = (source, name, piece, memoryview(content)[start : start + _PIECE_BYTES])
            self.run("INSERT INTO parts VALUES (?, ?, ?, ?)", row)

    def check_structure(self) -> None:
        """Damage to an index or to the list of free pages shows in no digest, and would spoil a later edit."""
        with self.damage_named():
            if (verdict := self.run("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise ValueError(" ".join(verdict.split()))

    @contextmanager
    def damage_named(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, OSError, pa.ArrowException) as error:
            raise WorkspaceError(f"The workspace {self.name} is damaged ({error}). Open a backup of it.") from error


def _notices_as_json(notices: Iterable[Notice]) -> str:
    return json.dumps([notice.to_json() for notice in notices])


def entry_from(row: tuple[Any, ...]) -> Entry:
    *heading, changes, details = row
    return Entry(*heading, tuple(map(Change._make, json.loads(changes))), json.loads(details))  # type: ignore[call-arg]


def _digest_of_rows(digest: str, rows: Iterable[tuple[Any, ...]]) -> str:
    """Each row's digest takes in that of the rows before it."""
    for row in rows:
        digest = hashlib.sha256("\0".join([digest, *map(str, row)]).encode()).hexdigest()
    return digest


def _digest_of_parts(parts: Mapping[str, bytes]) -> str:
    return _digest_of_rows("", [(name, hashlib.sha256(content).hexdigest()) for name, content in parts.items()])
