"""Which row of a table is its header, and which rows above it are titles."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from statistics import median_low
from typing import NamedTuple

from ordersketch_core.base.notices import Notice
from ordersketch_core.files.table.doubts import HEADER_OPTION, doubt, row_doubt, row_notice

Rows = dict[int, list[str]]  # by number, without the empty ones

TOP_ROWS = 30  # the header is among so many rows that are not empty
STRONG = 3  # the strength of a row with two known headers

_LONGEST_HEADER = 80
_CODE_OR_DATE = re.compile(r"\S*\d\S*(?: [\d:]+)?")


@dataclass(frozen=True)
class Clues:
    """What a reader knows about the cells of its tables."""

    is_header: Callable[[str], bool]
    is_value: Callable[[str], bool] = lambda _: False  # such as a concept's name, which speaks against a header
    is_label: Callable[[str], bool] = lambda _: False  # such as "yes", which rules one out
    is_free_text: bool = False  # whether a line may be one cell that has commas
    is_copied: bool = False  # whether the table will be written out again, and so needs a `Sheet.copy`


class HeaderRow(NamedTuple):
    number: int  # 0 if there is none
    start: int  # the number of the first row that is no title
    strength: int = 0  # see `_strength`
    is_sure: bool = True


def top_rows(rows: Iterable[Sequence[str]], stated: int | None) -> Rows:
    stripped = enumerate(([cell.strip() for cell in row] for row in rows), 1)
    return dict(islice((entry for entry in stripped if any(entry[1])), TOP_ROWS + (stated or 0)))


def find_header(top: Rows, clues: Clues, stated: int | None) -> HeaderRow:
    """The row that the user states; or one with known words; or one of words above a column of codes or numbers."""
    if stated:
        return HeaderRow(stated, stated, sum(map(clues.is_header, top.get(stated, []))))
    if stated is None:
        if (known := known_header(top, clues)).number:
            return known
        if (number := possible_header(top)) and _heads_values(top, number, clues):
            return HeaderRow(number, number, is_sure=False)
    return HeaderRow(0, _after_titles(top, clues), is_sure=stated == 0)


def known_header(top: Rows, clues: Clues) -> HeaderRow:
    """The first of the rows with the highest `_strength`, among those that do not look like data."""
    best = HeaderRow(0, 1)
    for number, row in top.items():
        cells = set(row) - {""}
        unknown = [cell for cell in cells if not clues.is_header(cell)]
        strength = _strength(len(cells) - len(unknown), len(cells))
        if strength <= best.strength or any(map(clues.is_label, unknown)):
            continue
        if strength == STRONG:
            start = _start_of_data(top, number)
            if start == number or not _recurs(top, number):
                return HeaderRow(number, start, strength)
        elif (
            not any(map(clues.is_value, unknown))
            and _could_be_header(top, number)
            and not _follows_data(top, number, clues)
        ):
            # One familiar word, such as "Report", may well be a value.
            best = HeaderRow(number, number, strength, not unknown or _heads_values(top, number, clues))
    return best


def possible_header(top: Rows) -> int:
    """The first full row, unless something shows that it is data; else 0."""
    width = _usual_count(top.values())
    number = next((number for number, row in top.items() if _count(row) >= width), 0)
    return number if number and _could_be_header(top, number) else 0


def header_notices(top: Rows, header: HeaderRow) -> list[Notice]:
    titles = [number for number in top if number < header.start]
    comments = [number for number in titles if top[number][0].startswith("#")]
    notices = row_notice(comments, "of comments above the table", "info")
    notices += row_doubt(sorted({*titles} - {*comments}), "above the table, taken as a title", HEADER_OPTION)
    above = [number for number in top if header.start <= number < header.number]
    notices += row_doubt(above, f"above the header in row {header.number}, read like those below it", HEADER_OPTION)
    if top and not header.is_sure:
        row = f"row {header.number or header.start}"
        meaning = "to name the columns" if header.number else "as data, since no row seems to name the columns"
        notices.append(doubt(f"{row.capitalize()} was taken {meaning}.", HEADER_OPTION, [row]))
    return notices


def _strength(known_count: int, cell_count: int) -> int:
    """`STRONG` for two or more known headers, 2 for one beside other cells, 1 for one alone, and 0 for none."""
    if known_count >= 2:
        return STRONG
    if known_count == 1:
        return 2 if cell_count > 1 else 1
    return 0


def _count(row: list[str]) -> int:
    return len(row) - row.count("")


def _usual_count(rows: Iterable[list[str]]) -> int:
    return median_low(list(map(_count, rows)) or [0])


def _below(top: Rows, number: int) -> list[list[str]]:
    return [row for other, row in top.items() if other > number and row != top[number]]


def _recurs(top: Rows, number: int) -> bool:
    """Whether another row has one of this row's cells, as it would if this one named a parent."""
    cells = set(top[number]) - {""}
    return any(cells.intersection(row) for row in top.values() if row != top[number])


def _could_be_header(top: Rows, number: int) -> bool:
    row, width = top[number], _usual_count(_below(top, number))
    is_title = len(row) < width or 2 * _count(row) < width
    return not (is_title or max(map(len, row)) > _LONGEST_HEADER or _recurs(top, number))


def _follows_data(top: Rows, number: int, clues: Clues) -> bool:
    """Whether the rows above this one look like data rather than titles."""
    above = [row for other, row in top.items() if other < number]
    count = _count(top[number])
    if _heads_values(top, number, clues) and not any(_is_value(cell, clues) for row in above for cell in row):
        return False
    if count == 1 and number - 1 in top:
        return True
    return any(_count(row) >= max(count, 2) for row in above)


def _is_value(cell: str, clues: Clues) -> bool:
    return bool(cell) and bool(_CODE_OR_DATE.fullmatch(cell) or clues.is_value(cell) or clues.is_label(cell))


def _heads_values(top: Rows, number: int, clues: Clues) -> bool:
    """Whether the row is all words, and stands above a column of codes, numbers or the reader's own values."""
    row, below = top[number], _below(top, number)
    if any(_is_value(cell, clues) for cell in row if not clues.is_header(cell)):
        return False
    columns = ([other[at] for other in below if at < len(other)] for at, cell in enumerate(row) if cell)
    return any(2 * sum(_is_value(cell, clues) for cell in column) > len(column) for column in columns)


def _start_of_data(top: Rows, header: int) -> int:
    """Sorting a sheet can move its header down, so full rows right above it are data."""
    above = takewhile(top.__contains__, range(header - 1, 0, -1))
    rows = [number for number in above if _count(top[number]) > 1 and not top[number][0].startswith("#")]
    full = _usual_count(_below(top, header)) or _count(top[header])
    return rows[-1] if any(_count(top[number]) >= full for number in rows) else header


def _after_titles(top: Rows, clues: Clues) -> int:
    """With no header, titles are lone cells that an empty row sets apart from wider rows."""
    start = min(top, default=1)
    if all(_count(row) == 1 for row in top.values()):
        return start
    for number, following in pairwise(top):
        if _count(top[number]) > 1 or _recurs(top, number) or clues.is_value("".join(top[number])):
            break
        if following > number + 1:
            start = following
    return start
