"""CSV and its relatives, read as people save them and written safe for a spreadsheet."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import TEXT, Texts, as_bytes, joined, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import HEAD_BYTES, File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.cells import holds, matching
from ordersketch_core.files.table.doubts import row_notice
from ordersketch_core.files.table.header_row import Clues, HeaderRow, Rows, find_header, known_header, top_rows
from ordersketch_core.files.table.sheet import Copy, Sheet

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 16_384  # as in a spreadsheet

_ONE_COLUMN = "\x1f"  # a separator that no text holds
_ONE_COLUMN_SHARE = 0.6  # a real separator must give more of the rows one width than this; set by judgement
_FORMULA = r"[\s']*[=+\-@]"
_NOT_TABLES = {
    "a web page (HTML)": rb"(?i)\s*<(?:!doctype html|html|head|body|table)\b",
    "XML": rb"\s*<(?:\?xml|!--|[\w:]+ xmlns)",
    "JSON": rb'\s*(?:\[\s*)*(?:\{\s*["}]|\[\s*["\]])',
    "a PDF document": rb"%PDF-",
}


def read_sheet(file: File, clues: Clues, options: ReadOptions) -> Sheet:
    content = utf8(file)
    if content.startswith(b"```"):  # as copied out of a chat or a wiki
        content = re.sub(rb"(?m)^```\w*", b"", content)
    for kind, start in _NOT_TABLES.items():
        if re.match(start, content[:1000]):
            raise ReadError(file.name, f"it holds {kind}, not a table or an ontology in a known format.")
    separators = [_ONE_COLUMN, "\t", ",", ";", "|"]
    if stated := re.match(rb'(?i)"?sep=([\t,;|])"?[\t,; ]*(?:\r\n?|\n)', content):
        content, separators = content[stated.end() :], [stated[1].decode()]
    sample = content[:HEAD_BYTES].decode(errors="ignore")
    tops = {separator: top_rows(_parse(sample, separator), options.header_row) for separator in separators}
    if clues.is_free_text and not stated and _has_only_prose_commas(sample, tops[","], clues):
        separators.remove(",")
    separator = max(separators, key=lambda separator: _fit(tops[separator], separator, clues))
    top = {number: [re.sub(f"^'(?={_FORMULA})", "", cell) for cell in row] for number, row in tops[separator].items()}
    header = find_header(top, clues, options.header_row)
    width, _ = _width(top, header)
    limits.check(width, MOST_COLUMNS, "the number of columns")

    content = _with_sound_quotes(file.name, content, separator)
    columns, numbers, ragged = _split(content, separator, width)
    ragged = {number: cells for number, cells in ragged.items() if number >= header.start and _text(cells)}
    long = [number for number, cells in ragged.items() if _text(cells[width:])]
    short = [number for number, cells in ragged.items() if len(cells) < width]
    if len(short) == 1 and short[0] > numbers.max(initial=0) and not content.endswith((b"\n", b"\r")):
        cause = f"the file stops before this row has its {width} cells, so it seems cut short."
        raise ReadError(file.name, cause, f"row {short[0]}")
    notices = row_notice(long, f"with more than {width} cells (is a quote mark missing?), left out", "skipped")
    notices += row_notice(short, f"with fewer than {width} cells, the last ones taken as empty", "assumed")
    for number in long:
        del ragged[number]

    columns, numbers = _with_rows(columns, numbers, ragged)
    if b'"' in content:
        notices += _swallowed_rows(file.name, columns, numbers, separator)
    if len(numbers) and not content.rstrip(b" ").endswith((b"\n", b"\r", b"\x1a")):
        last = f"row {max([numbers[-1], *long])}"
        sentence = f"The last line, {last}, has no line end. If the file was cut short, so was its last cell."
        notices.append(Notice(sentence, "assumed", 1, [last]))
    columns = list(map(_unguarded, columns))
    sheet = Sheet.tidied(file.name, columns, numbers, top, header, notices)
    return replace(sheet, copy=Copy.of(columns, numbers, header)) if clues.is_copied else sheet


def pasted_rows(text: str) -> list[list[str]]:
    """The cells of a block that was copied from a spreadsheet."""
    name = "The pasted rows"
    rows = list(_parse(_with_sound_quotes(name, text.encode(), "\t").decode(), "\t"))
    columns = [texts(cells) for cells in zip_longest(*rows, fillvalue="")]
    _swallowed_rows(name, columns, np.arange(1, len(rows) + 1), "\t")
    return rows


def csv_bytes(table: "pa.Table | pd.DataFrame", separator: str = ",") -> bytes:
    """CSV in which no text is a formula. Beyond ASCII it has the byte-order mark that Excel needs."""
    named = zip(table.column_names, table.columns, strict=True) if isinstance(table, pa.Table) else table.items()
    columns = [pa.concat_arrays([_written([str(name)]), _written(column)]) for name, column in named]
    if not columns:
        return b""
    lines = pc.binary_join_element_wise(*columns, pa.scalar(separator, TEXT))
    content = as_bytes(joined(lines, "\n"))
    return content if content.isascii() else codecs.BOM_UTF8 + content


def _written(column: Any) -> Texts:
    try:
        column = column if isinstance(column, pa.ChunkedArray) else pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and text in one column
        return pa.concat_arrays([_written([value]) for value in column])
    if pa.types.is_nested(column.type):
        return _written(pc.binary_join(column.cast(pa.list_(pa.string())), "|"))
    cells = texts(column.cast(TEXT))
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return cells
    if matching(cells, f"^{_FORMULA}").any():
        cells = pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
    if not any(holds(cells, character) for character in '",;\t\r\n'):
        return cells
    quoted = joined('"', pc.replace_substring(cells, '"', '""'), '"')
    return pc.if_else(matching(cells, r'[",;\t\r\n]'), quoted, cells)


def _unguarded(cells: Texts) -> Texts:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _text(cells: list[str]) -> str:
    return "".join(cells).strip()


def _width(top: Rows, header: HeaderRow) -> tuple[int, float]:
    """How many columns there are, and the share of rows that agree."""
    widths = Counter(len(row) for number, row in top.items() if number >= header.start and number != header.number)
    widths = widths or Counter([1])
    width = len(top[header.number]) if header.number in top else widths.most_common(1)[0][0]
    return width, widths[width] / widths.total()


def _fit(top: Rows, separator: str, clues: Clues) -> tuple[int, float]:
    """A separator's score: the strength of the header that it reveals, then the share of rows of the right width."""
    header = known_header(top, clues)
    width, share = _width(top, header)
    if separator == _ONE_COLUMN:
        return header.strength, _ONE_COLUMN_SHARE
    return header.strength, share if width > 1 else 0


def _has_only_prose_commas(sample: str, top: Rows, clues: Clues) -> bool:
    """Whether a space follows every comma, as in “Diabetes, type 2”, and no header says that they part columns."""
    return not re.search(r",\S", sample) and known_header(top, clues).strength < 2


def _with_sound_quotes(name: str, content: bytes, separator: str) -> bytes:
    """Drop spaces before an opening quote, and refuse one that never closes: Arrow would read on."""
    if b'"' not in content:
        return content
    edge = re.escape(separator).encode() + rb"\r\n"
    quoted = rb'"[^"]*+(?:""[^"]*+)*+"'
    if b' "' in content:
        content = re.sub(rb"(?<![^%b]) *+(%b)" % (edge, quoted), rb"\1", content)
    within_cell, whole_cell = rb'(?<=[^%b])"' % edge, rb"%b(?= *+(?![^%b]))" % (quoted, edge)
    first_words = rb'"[^"%b]*+"(?!")' % edge
    sound = re.match(rb'(?:[^"]*+(?:%b|%b|%b))*+[^"]*+' % (within_cell, whole_cell, first_words), content)
    if sound and sound.end() < len(content):
        line = len(content[: sound.end() + 1].splitlines())
        cause = "a quote mark opens a cell here and none closes it. The file may be cut short."
        raise ReadError(name, cause, f"line {line}")
    return content


def _swallowed_rows(name: str, columns: list[Texts], numbers: Array, separator: str) -> list[Notice]:
    """Report rows that were merged into one cell by two stray quote marks, such as those for inches.

    Such a cell has several lines, with just the separators that would complete each line's row.
    """
    suspects, last = set(), len(columns) - 1
    for position, cells in enumerate(columns):
        if last and holds(cells, separator) and (holds(cells, "\n") or holds(cells, "\r")):
            for row in np.flatnonzero(matching(cells, r"[\r\n]")):
                counts = [line.count(separator) for line in cells[row].as_py().splitlines()]
                if counts == [last - position, *[last] * (len(counts) - 2), position]:
                    suspects.add(numbers[row])
    if suspects and separator == "\t":  # text has commas, but hardly tabs
        cause = "a quote mark opens a cell here that takes in the rows below. Remove it, or double it within quotes."
        raise ReadError(name, cause, f"line {min(suspects)}")
    return row_notice(sorted(suspects), "with a quoted cell whose lines look like further rows", "assumed")


def _split(content: bytes, separator: str, width: int) -> tuple[list[Texts], Array, dict[int, list[str]]]:
    """The columns of the rows that have `width` cells, those rows' numbers, and all other rows by number."""
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number] = next(_parse(row.text, separator))
        return "skip"

    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content or b"\n"),
        # With threads, Arrow does not know the number of a row.
        pyarrow.csv.ReadOptions(use_threads=False, block_size=min(len(content) + 2, 2**30), column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, TEXT)),
    )
    numbers = np.delete(np.arange(len(table) + len(ragged) + 1), [0, *ragged])
    return list(map(texts, table.columns)), numbers, ragged


def _with_rows(columns: list[Texts], numbers: Array, rows: dict[int, list[str]]) -> tuple[list[Texts], Array]:
    if not rows:
        return columns, numbers
    numbers = np.append(numbers, list(rows))
    order = np.argsort(numbers)
    more = [texts([row[at] if at < len(row) else "" for row in rows.values()]) for at in range(len(columns))]
    return [pa.concat_arrays(parts).take(order) for parts in zip(columns, more, strict=True)], numbers[order]
