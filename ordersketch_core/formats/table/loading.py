"""Any user's table as text, whether it is a workbook or delimited."""

from collections.abc import Collection

import pyarrow as pa

from ordersketch_core.arrays import Array
from ordersketch_core.formats.files import File
from ordersketch_core.formats.table import delimited, workbook
from ordersketch_core.formats.table.headers import loose
from ordersketch_core.formats.table.sheet import IsHeader, Sheet


def load(file: File, is_header: IsHeader) -> Sheet:
    return (workbook if file.head.startswith(workbook.SIGNATURES) else delimited).read_sheet(file, is_header)


def read_rows(file: File, header_words: Collection[str]) -> tuple[pa.Table, Array, list[str]]:
    """A table of text, the number that each of its rows has in the file, and notices.

    The header is a row near the top with some of `header_words`, in any case or punctuation; those
    columns take the caller's spelling. Without one, all rows are data and columns are "1", "2", ...
    """
    words = {loose(word): word for word in header_words}
    sheet = load(file, lambda cell: loose(cell) in words)
    columns: dict[str, pa.Array] = {}
    for count, (position, header) in enumerate(sheet.headers.items(), 1):
        name = words.get(loose(header), header) or str(count)
        columns[f"{name} ({count})" if name in columns else name] = sheet.columns[position]
    return pa.table(columns), sheet.numbers, sheet.notices
