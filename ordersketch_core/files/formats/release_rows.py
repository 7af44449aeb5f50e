"""Stream the large delimited files of a release as Arrow tables, a block of lines at a time."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ordersketch_core.base import progress
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import TEXT, Texts, flags, repeated, texts
from ordersketch_core.files.file import HEAD_BYTES, File

NUMBER = pa.int64()  # holds an id of 18 digits exactly
BLOCK_BYTES = 2**22
_HEADER_LINES = 20  # the header is looked for in so many lines

Types = Mapping[str, pa.DataType]


class Release:
    """Reads the files of one release, and keeps the progress and the notices of them all."""

    def __init__(self, title: str, files: Sequence[File]) -> None:
        self.notices: list[Notice] = []
        self._step, self._done, self._size = f"Reading {title}", 0, sum(file.size for file in files)

    def tables(self, file: File, types: Types) -> Iterator[pa.Table]:
        """The wanted columns, in at least one table. A sloppy row is left out, with a notice."""
        yield pa.schema(types).empty_table()
        places: list[str] = []
        sloppy_count = row_count = 0
        with file.open() as stream:
            layout, line = _header(file, stream, types)
            while block := stream.read(BLOCK_BYTES):
                block += stream.readline(BLOCK_BYTES)
                if not block.endswith(b"\n") and layout.is_cut(block):
                    last = line + block.count(b"\n") + 1
                    raise ReadError(file.name, "it is cut short, in the middle of a row.", f"line {last:,}")
                try:
                    table = layout.parse(block)
                    line += len(table)
                except pa.ArrowInvalid:
                    lines = pc.split_pattern(pa.array([block], pa.large_binary()), b"\n").values
                    table, sloppy = layout.salvage(lines, file)
                    places += [f"line {line + at + 1:,} ({layout.fault(lines[at].as_py())})" for at in sloppy[:3]]
                    sloppy_count += len(sloppy)
                    line += len(lines) - 1
                row_count += len(table)
                self._done += len(block)
                progress.report(self._step, min(self._done / max(self._size, 1), 1))
                yield table
        if sloppy_count and not row_count:
            raise ReadError(file.name, f"none of its rows can be read: {some(places, sloppy_count, 1)}.")
        if sloppy_count:
            what = f"{file.name}: {counted(sloppy_count, 'row')} left out:"
            self.notices.append(listing(what, "skipped", places, sloppy_count, 3))


def facts(concepts: Texts, kinds: str | Texts, values: Texts) -> pa.Table:
    """Facts by id, of one kind or each of its own."""
    kinds = repeated(kinds, len(values)) if isinstance(kinds, str) else kinds
    return pa.table({"concept": texts(concepts), "kind": texts(kinds), "value": texts(values)})


def as_ids(numbers: object) -> Texts:
    return texts(pc.cast(numbers, TEXT))


def relation_name(label: str) -> str:
    """A relation's name, as other formats spell theirs.

    >>> relation_name("Finding site")
    'finding_site'
    """
    return "_".join(label.lower().split())


@dataclass(frozen=True)
class _Layout:
    names: list[str]
    types: Types
    separator: str
    quoted: bool  # true of a copy saved by a spreadsheet; in a file as released, quote marks are data

    def parse(self, block: bytes) -> pa.Table:
        quote = '"' if self.quoted else False
        # An Arrow thread that lets go of Python's bytes as the program ends aborts it, so Arrow gets a copy.
        copy = pa.allocate_buffer(len(block))
        pa.FixedSizeBufferWriter(copy).write(block)
        return csv.read_csv(
            pa.BufferReader(copy),
            csv.ReadOptions(column_names=self.names),
            csv.ParseOptions(delimiter=self.separator, quote_char=quote, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=self.types, include_columns=list(self.types), null_values=[]),
        )

    def salvage(self, lines: pa.Array, file: File) -> tuple[pa.Table, list[int]]:
        """The rows of the sound lines, and the positions of the others that are not blank."""
        text, number = r"[^\t\r]*", r" *\d{1,18} *"
        if self.quoted:
            text, number = rf'(?:"(?:[^"\r]|"")*"|[^{self.separator}"\r]*)', rf'(?:"{number}"|{number})'
        fields = [number if self.types.get(name) == NUMBER else text for name in self.names]
        # Seen as text, a line that is not UTF-8 matches no pattern.
        sound = flags(pc.match_substring_regex(lines.view(TEXT), rf"^{self.separator.join(fields)}\r?$"))
        blank = flags(pc.match_substring_regex(lines, r"^[\s,;]*$"))
        kept = pa.LargeListArray.from_arrays([0, sound.sum()], lines.filter(sound))
        block = pc.binary_join(kept, pa.scalar(b"\n", lines.type))[0].as_py()
        try:
            table = self.parse(block) if block else pa.schema(self.types).empty_table()
        except pa.ArrowInvalid as error:
            raise ReadError(file.name, "it holds a row that is too long or is not UTF-8 text.") from error
        return table, np.flatnonzero(~sound & ~blank).tolist()

    def fault(self, line: bytes) -> str:
        try:
            fields = line.decode().rstrip("\r").split(self.separator)
        except UnicodeDecodeError:
            return "not UTF-8 text"
        if len(fields) != len(self.names):
            return f"{counted(len(fields), 'field')}, not {len(self.names)}"
        for name, field in zip(self.names, fields, strict=True):
            if self.types.get(name) == NUMBER and not re.fullmatch(r'[ "]*[0-9]{1,18}[ "]*', field):
                return f"{name} is “{field[:30]}”, not a whole number"
        return "a stray quote mark or line break"

    def is_cut(self, block: bytes) -> bool:
        """Whether the block's last line, which has no line break, seems truncated.

        It does if it lacks fields, or if its last field is only the start of the number in the line above.
        """
        *before, last = (line.split(self.separator.encode()) for line in block.rsplit(b"\n", 2)[-2:])
        above = before[0][-1].strip() if before else b""
        end = last[-1].strip()
        if len(last) < len(self.names):
            return bool(b"".join(last).strip())
        return above.isdigit() and above.startswith(end) and above != end


def _header(file: File, stream: IO[bytes], types: Types) -> tuple[_Layout, int]:
    """The layout that the header states, and the header's line. A title may stand above it."""
    spelling = {name.lower(): name for name in types}
    missing = list(types)
    for line in range(1, _HEADER_LINES + 1):
        text = stream.readline(HEAD_BYTES).removeprefix(codecs.BOM_UTF8).decode(errors="replace")
        if "\r" in text.rstrip() and b"\0" not in file.head:
            raise ReadError(file.name, "its lines end in a bare carriage return. Use the file as released.")
        separator = max("\t,;", key=text.count)
        cells = [cell.strip(' "\r\n').lower() for cell in text.split(separator)]
        names = [spelling.get(cell, cell) for cell in cells]
        missing = min(missing, [name for name in types if name not in names], key=len)
        if not missing:
            return _Layout(names, types, separator, separator != "\t" or '"' in text), line
    if not file.head.strip():
        raise ReadError(file.name, "it is empty.")
    if b"\0" in file.head:
        raise ReadError(file.name, "it is not UTF-8 text. Use the file as released.")
    raise ReadError(file.name, f"its header lacks {some(missing)}.", "line 1")
