"""The cells of a table as trimmed text, and how its header row is found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import Texts
from ordersketch_core.errors import counted, some
from ordersketch_core.formats.table.cells import filled

IsHeader = Callable[[str], bool]

TOP_ROWS = 30  # the header is among so many rows that are not empty


class HeaderRow(NamedTuple):
    strength: int  # 0 if the table has no header that is known
    position: int


@dataclass(frozen=True)
class Sheet:
    name: str  # of the file
    headers: dict[int, str]  # by the column's position in the file; empty where it has none
    columns: dict[int, Texts]
    numbers: Array  # of the rows, as a spreadsheet counts them
    notices: list[str]

    @classmethod
    def tidied(
        cls, name: str, header: Sequence[str], columns: Sequence[Texts], numbers: Array, notices: list[str]
    ) -> "Sheet":
        """Without stray spaces, empty rows, repeats of the header, and columns that hold nothing at all."""
        headers, kept = {}, {}
        has_text, repeats_header = np.zeros(len(numbers), bool), np.arange(len(numbers))
        for position, column in enumerate(map(pc.utf8_trim_whitespace, columns)):
            title = header[position].strip() if header else ""
            if title or filled(column).any():
                headers[position], kept[position] = title, column
                has_text |= filled(column)
                repeats_header = repeats_header[np.asarray(pc.equal(column.take(repeats_header), title))]
        has_text[repeats_header] &= len(kept) < 2
        return cls(name, headers, kept, numbers, notices).only(has_text)

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, rows: Array) -> "Sheet":
        if rows.all():
            return self
        columns = {position: column.filter(rows) for position, column in self.columns.items()}
        return Sheet(self.name, self.headers, columns, self.numbers[rows], self.notices)

    def title(self, column: int) -> str:
        """A column's header, or else its number."""
        return self.headers[column] or str(column + 1)

    def cell(self, row: int, column: int) -> str:
        """The name that a spreadsheet gives to a cell, such as B7."""
        letters = ""
        while column >= 0:
            letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
        return f"{letters}{self.numbers[row]}"


def find_header(rows: Iterable[Sequence[str]], is_header: IsHeader) -> HeaderRow:
    """The first row with two known headers; failing that, one beside other cells; failing that, one alone."""
    best = HeaderRow(0, -1)
    stripped = ({cell.strip() for cell in row} - {""} for row in rows)
    for position, cells in islice((entry for entry in enumerate(stripped) if entry[1]), TOP_ROWS):
        known = sum(map(is_header, cells))
        strength = min(known, 2) + (known > 0 and len(cells) > 1)
        if strength > best.strength:
            best = HeaderRow(strength, position)
    return best


def row_notice(numbers: Sequence[int] | Array, what: str) -> list[str]:
    """A notice about these rows, if there are any."""
    listed = some([f"row {number}" for number in numbers[:5]], len(numbers))
    return [f"{counted(len(numbers), 'row')} {what}: {listed}."] if len(numbers) else []
