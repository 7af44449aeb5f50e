"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from ordersketch_core.base import limits
from ordersketch_core.base.errors import ReadError, WriteError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.strings import texts
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.cells import NOT_AVAILABLE
from ordersketch_core.files.table.delimited import MOST_COLUMNS
from ordersketch_core.files.table.doubts import doubt, row_notice
from ordersketch_core.files.table.header_row import STRONG, Clues, find_header, known_header, top_rows
from ordersketch_core.files.table.sheet import Copy, Sheet
from ordersketch_core.files.table.xlsx_cells import cells_without_value, column_number, padded, zero_formats

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_ROWS = 1_048_576
MOST_CHARACTERS = 32_767  # in a cell
MOST_CELLS = 100_000_000  # between a sheet's corners; the empty ones take memory too


def read_sheet(file: File, clues: Clues, options: ReadOptions) -> Sheet:
    """The sheet that the user names, or else the first whose headers are as well known as any other's."""
    if not (sheets := _visible_sheets(file)):
        raise ReadError(file.name, "it is empty.")
    if options.sheet is not None and options.sheet not in sheets:
        raise ReadError(file.name, f"it has no sheet “{options.sheet}”, only {_quoted(list(sheets))}.")
    tops = {
        name: top_rows((list(map(_text, row)) for row in rows), options.header_row) for name, rows in sheets.items()
    }
    strengths = {name: known_header(top, clues).strength for name, top in tops.items()}
    chosen = options.sheet or max(sheets, key=strengths.__getitem__)
    others = [name for name in sheets if name != chosen]
    unasked = [] if options.sheet else others
    notices: list[Notice] = []
    if unasked:
        sentence = f"Only the sheet “{chosen}” was read, not {_quoted(unasked)}."
        notices.append(doubt(sentence, "sheet NAME", unasked[:5], len(unasked)))
    rows, top = sheets[chosen], tops[chosen]
    if file.head.startswith(b"PK") and not _is_open_document(file):
        _make_as_shown(file, chosen, rows)
    else:
        notices += _unformatted_numbers(rows)
    columns = [texts([_text(row[at]) for row in rows]) for at in range(len(rows[0]))]
    header = find_header(top, clues, options.header_row)
    numbers = np.arange(1, len(rows) + 1)
    sheet = Sheet.tidied(file.name, columns, numbers, top, header, notices)
    if clues.is_copied:
        sheet = replace(sheet, copy=Copy.of(columns, numbers, header))
    return replace(sheet, sheets=[chosen, *others], rivals=[name for name in unasked if strengths[name] == STRONG])


def write_sheet(table: pa.Table, stream: IO[bytes], name: str = "Concepts") -> None:
    """Every cell is text, so that none is run as a formula or loses its zeros when it is edited."""
    import xlsxwriter

    check_sheet_fit(table)
    with xlsxwriter.Workbook(stream, {"in_memory": True, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.num_columns - 1, 28, workbook.add_format({"num_format": "@"}))
        bold = workbook.add_format({"bold": True})
        for position, header in enumerate(table.column_names):
            sheet.write_string(0, position, header, bold)
            for row, value in enumerate(table[position].to_pylist(), 1):
                if value.startswith("<r>"):  # in one piece, XlsxWriter would take it for markup
                    sheet.write_rich_string(row, position, "<", "r", value[2:])
                elif value:
                    sheet.write_string(row, position, value)


def check_sheet_fit(table: pa.Table) -> None:
    def check(amount: int, limit: int, what: str) -> None:
        if amount > limit:
            raise WriteError(f"Excel holds at most {limit:,} {what}, not {amount:,}. Write .csv instead.")

    check(len(table) + 1, MOST_ROWS, "rows")
    check(table.num_columns, MOST_COLUMNS, "columns")
    for header, cells in zip(table.column_names, table.columns, strict=True):
        for row in np.flatnonzero(pc.binary_length(cells).to_numpy() > MOST_CHARACTERS):
            length = len(cells[row].as_py().encode("utf-16-le")) // 2
            check(length, MOST_CHARACTERS, f"characters in a cell ({header} of {table[0][row]})")


def _visible_sheets(file: File) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    is_excel = not _is_open_document(file)
    if file.head.startswith(b"PK"):
        _check_size(file)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = {
            entry.name: _rows(workbook.get_sheet_by_name(entry.name, load_merged_cells=is_excel))
            for entry in workbook.sheets_metadata
            if entry.visible == SheetVisibleEnum.Visible and entry.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, OSError) as error:
        cause = f"it is not a workbook, or it is damaged or has a password ({error})."
        raise ReadError(file.name, cause) from error
    return {name: rows for name, rows in sheets.items() if rows}


def _is_open_document(file: File) -> bool:
    return b"vnd.oasis.opendocument" in file.head[:200]


def _check_size(file: File) -> None:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        limits.check(size, limits.WHOLE_FILE_BYTES, f"the unpacked bytes of {file.name}")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', member.read(4096))
            if corner:
                width = column_number(corner[1].decode())
                limits.check(width * int(corner[2]), MOST_CELLS, f"the cells of a sheet in {file.name}")


def _quoted(names: list[str]) -> str:
    return some([f"“{name}”" for name in names])


def _make_as_shown(file: File, name: str, rows: list[list[Any]]) -> None:
    """Add the zeros that Excel shows, and mark the cells that show no value."""
    try:
        with file.open() as stream:
            for row, column, format in zero_formats(stream, name):
                if row < len(rows) and column < len(rows[row]) and isinstance(rows[row][column], float):
                    rows[row][column] = padded(_text(rows[row][column]), format)
            for row, column in cells_without_value(stream, name):
                if row < len(rows) and column < len(rows[row]):
                    rows[row][column] = NOT_AVAILABLE
    except (etree.XMLSyntaxError, KeyError) as error:
        raise ReadError(file.name, f"the workbook is damaged ({error}).") from error


def _unformatted_numbers(rows: list[list[Any]]) -> list[Notice]:
    """The number formats of .xls and .ods cannot be read, so a code that is shown as 0042 may arrive as 42."""
    numbers = [number for number, row in enumerate(rows, 1) if any(type(cell) in (int, float) for cell in row)]
    return row_notice(numbers, "with numbers, read without any zeros that the sheet adds (.xlsx keeps them)", "assumed")


def _rows(sheet: Any) -> list[list[Any]]:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards belongs to each of its rows
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(value: object) -> str:
    """A cell as Excel shows it. Past 15 digits a number is no longer what was typed, and shows it."""
    if isinstance(value, float | int) and not isinstance(value, bool):
        return f"{value:.15G}"
    return str(value)
