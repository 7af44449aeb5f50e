"""Any user's table as text, whether it is a workbook or delimited."""

from collections.abc import Collection

import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table import delimited, workbook
from ordersketch_core.files.table.header_row import Clues
from ordersketch_core.files.table.headers import loose
from ordersketch_core.files.table.sheet import Sheet

ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def load(file: File, clues: Clues, options: ReadOptions) -> Sheet:
    return (workbook if file.head.startswith(workbook.SIGNATURES) else delimited).read_sheet(file, clues, options)


def read_rows(file: File, header_words: Collection[str]) -> tuple[pa.Table, Array, list[Notice]]:
    """A table whose headers a standard fixes, the number that each of its rows has in the file, and notices.

    Columns with one of `header_words`, in any case or punctuation, take the caller's spelling. With no
    such words, every row is data, and columns are "1", "2", ...
    """
    words = {loose(word): word for word in header_words}
    sheet = load(file, Clues(lambda cell: loose(cell) in words, lambda _: not words), ReadOptions())
    columns: dict[str, pa.Array] = {}
    for count, (position, header) in enumerate(sheet.headers.items(), 1):
        name = words.get(loose(header), header) or str(count)
        columns[f"{name} ({count})" if name in columns else name] = sheet.columns[position]
    return pa.table(columns), sheet.numbers, sheet.notices
