"""The cells of a table as trimmed text, and the roles of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ColumnsUnclearError, ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import Texts, flags, repeated
from ordersketch_core.files.table.cells import NOT_AVAILABLE, filled, holds
from ordersketch_core.files.table.doubts import row_notice
from ordersketch_core.files.table.header_row import HeaderRow, Rows, header_notices
from ordersketch_core.files.table.headers import loose

Roles = dict[str, list[int]]


class Copy(NamedTuple):
    """Every row and column beneath the titles, as it stands in the file."""

    table: pa.Table
    numbers: Array

    @classmethod
    def of(cls, columns: Sequence[Texts], numbers: Array, header: HeaderRow) -> "Copy":
        names = ["".join(cells.filter(numbers == header.number).to_pylist()) for cells in columns]
        is_data = (numbers >= header.start) & (numbers != header.number)
        return cls(pa.table(list(columns), names).filter(is_data), numbers[is_data])


@dataclass(frozen=True)
class Sheet:
    name: str  # of the file
    headers: dict[int, str]  # by the column's position in the file; empty where it has none
    columns: dict[int, Texts]
    numbers: Array  # of the rows, as a spreadsheet counts them
    notices: list[Notice]
    top: Rows  # the first rows as they stand in the file, titles and header too
    header: HeaderRow
    sheets: Sequence[str] = ()  # of a workbook, this one first
    rivals: Sequence[str] = ()  # the other sheets that might as well have been meant
    copy: Copy | None = None  # only if the reader's `Clues` ask for it

    @classmethod
    def tidied(
        cls, name: str, columns: Sequence[Texts], numbers: Array, top: Rows, header: HeaderRow, notices: list[Notice]
    ) -> "Sheet":
        """Without titles, the header and its repeats, stray spaces, empty rows, and columns that hold nothing."""
        if header.number and header.number not in top:
            raise ReadError(name, "this row is empty or not near the top, so it is no header.", f"row {header.number}")
        first_number = header.start + 1 if header.start == header.number else header.start
        start = int(np.searchsorted(numbers, first_number))
        numbers = numbers[start:]
        titles = top.get(header.number) or [""] * len(columns)
        # Statistics packages put single quotes around codes and headers, to keep them text.
        is_quoted = all(len(title) > 1 and title[0] == title[-1] == "'" for title in titles)
        headers, kept = {}, {}
        has_text = np.zeros(len(numbers), bool)
        repeats = np.arange(len(numbers))  # the rows that equal the header in every column so far
        for position, (title, cells) in enumerate(zip(titles, columns, strict=True)):
            cells = cells[start:]
            if is_quoted:
                title, cells = title[1:-1].strip(), pc.replace_substring_regex(cells, r"^\s*'(.*)'\s*$", r"\1")
            cells = pc.utf8_trim_whitespace(pc.utf8_rtrim(cells, "\0") if holds(cells, "\0") else cells)
            if title or filled(cells).any():
                headers[position], kept[position] = title, cells
                has_text |= filled(cells)
                repeats = repeats[np.asarray(pc.equal(cells.take(repeats), title))]
        repeats = repeats[has_text[repeats] & (len(kept) > 1) & (numbers[repeats] != header.number)]
        has_text[repeats] = False
        notices = header_notices(top, header) + row_notice(numbers[repeats], "with the header again", "info") + notices
        return cls(name, headers, kept, numbers, notices, top, header).only(has_text & (numbers != header.number))

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, rows: Array) -> "Sheet":
        if rows.all():
            return self
        columns = {position: column.filter(rows) for position, column in self.columns.items()}
        return replace(self, columns=columns, numbers=self.numbers[rows])

    def without(self, rows: Array, why: str) -> "Sheet":
        """The other rows, and a notice that names these."""
        notices = self.notices + row_notice(self.numbers[rows], f"{why}, left out", "skipped")
        return replace(self.only(~rows), notices=notices)

    def without_errors(self, naming: Sequence[int] = ()) -> "Sheet":
        """With #N/A read as empty. In the `naming` columns it is refused, as the row would join another concept."""
        columns, errors = dict(self.columns), list[str]()
        for column, cells in self.columns.items():
            if (is_error := flags(pc.equal(cells, NOT_AVAILABLE))).any():
                places = [self.cell(row, column) for row in np.flatnonzero(is_error).tolist()]
                if column in naming:
                    cause = "a code or name is missing: the cell holds an error, or a formula with no result."
                    raise ReadError(self.name, cause, f"cell {some(places)}")
                columns[column] = pc.if_else(is_error, "", cells)
                errors += places
        if not errors:
            return self
        opening = f"{counted(len(errors), 'cell')} with an error or a formula that has no result, read as empty:"
        return replace(self, columns=columns, notices=[*self.notices, listing(opening, "assumed", errors)])

    def title(self, column: int) -> str:
        """A column's header, or else its number."""
        return self.headers[column] or str(column + 1)

    def unique_title(self, column: int) -> str:
        """What a user calls a column: its header, or its number if that would not tell it from another."""
        title = self.title(column)
        return title if sum(self.title(other) == title for other in self.columns) == 1 else str(column + 1)

    def named(self, header: str, role: str, several: bool = False) -> list[int]:
        """The column with this header or number. With `several`, all such, and ``|`` may part headers."""
        if not (header := header.strip()):
            return []
        found = (
            [column for column, title in self.headers.items() if title == header]
            or [column for column, title in self.headers.items() if loose(title) == loose(header) != ""]
            or [column for column in self.columns if str(column + 1) == header]
        )
        if several and "|" in header and not found:
            return [column for part in header.split("|") for column in self.named(part, role, several)]
        if not found:
            titles = some([f"“{self.title(column)}”" for column in self.columns], most=12)
            raise ColumnsUnclearError(self.name, f"it has no column “{header}” for {role}, only {titles}.")
        return found if several else found[:1]

    def cell(self, row: int, column: int) -> str:
        """The name that a spreadsheet gives to a cell, such as B7."""
        letters = ""
        while column >= 0:
            letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
        return f"{letters}{self.numbers[row]}"


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    roles: Roles
    shape: str  # empty while a role that is needed has no column

    @property
    def spare(self) -> list[int]:
        """The columns that have no role."""
        return sorted(self.sheet.columns.keys() - {column for columns in self.roles.values() for column in columns})

    def column(self, role: str) -> Texts:
        """The cells that have this role, which are empty if none has."""
        return self.sheet.columns[self.roles[role][0]] if role in self.roles else repeated("", len(self.sheet))

    def without(self, rows: Array, why: str) -> "Layout":
        return replace(self, sheet=self.sheet.without(rows, why))
