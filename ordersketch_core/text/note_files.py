"""Notes from text files, or from a column of a table. They are only ever held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays.strings import Texts, joined, texts
from ordersketch_core.errors import ReadError, some
from ordersketch_core.formats.decoding import utf8
from ordersketch_core.formats.files import File
from ordersketch_core.formats.table import read_rows

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_TEXT_HEADERS = (
    "text",
    "note_text",
    "note",
    "notes",
    "report",
    "narrative",
    "body",
    "content",
    "comment",
    "abstract",
)
_NAME_HEADERS = ("note_id", "document", "id", "mrn", "patient_id", "patient")


@dataclass(frozen=True, eq=False)
class Notes:
    names: Texts
    texts: Texts
    columns: Sequence[str] = ()  # of the table, the one that was read first

    def named(self, mentions: pd.DataFrame) -> pd.DataFrame:
        """The mentions, with their notes' names in a second column."""
        named = mentions.copy()
        named.insert(1, "note", self.names.take(mentions["document"].to_numpy()).to_pandas().array)
        return named


def read_notes(files: Sequence[File], column: str | None = None) -> Notes:
    """Each text file is one note; each row of a table is one. By default the column is the likeliest."""
    parts = [
        _from_table(file, column, len(files) > 1) if file.name.lower().endswith(_TABLES) else _from_text(file)
        for file in files
    ]
    names, notes = (
        pa.concat_arrays([texts([]), *(getattr(part, side) for part in parts)]) for side in ("names", "texts")
    )
    return Notes(names, notes, next((part.columns for part in parts if part.columns), ()))


def _from_text(file: File) -> Notes:
    if file.head.startswith((b"%PDF", b"PK\x03\x04", b"{\\rtf")):
        raise ReadError(file.name, "it is a formatted document. Save it as plain text first.")
    return Notes(texts([file.name]), texts([utf8(file).decode() if file.size else ""]))


def _from_table(file: File, column: str | None, among_others: bool) -> Notes:
    table, numbers, notices = read_rows(file, [*_TEXT_HEADERS, *_NAME_HEADERS, *filter(None, [column])])
    if notices := [notice for notice in notices if "left out" in notice]:  # a lost note would be a wrong answer
        raise ReadError(file.name, f"not every row can be read. {notices[0]}")
    headers = table.column_names
    if not headers or (column and column not in headers):
        raise ReadError(file.name, f"it has no column “{column}”, only {some(headers)}." if column else "it is empty.")
    column = column or max(
        headers,
        key=lambda name: (
            name in _TEXT_HEADERS[:4],
            name in _TEXT_HEADERS,
            pc.sum(pc.binary_length(table[name])).as_py() or 0,
        ),
    )
    name = next((name for name in (*_NAME_HEADERS, headers[0]) if name in headers and name != column), None)
    names = texts(table[name]) if name else joined("row ", texts(pa.array(np.asarray(numbers)).cast(pa.string())))
    return Notes(
        joined(f"{file.name}: ", names) if among_others else names,
        texts(table[column]),
        [column, *(other for other in headers if other != column)],
    )
