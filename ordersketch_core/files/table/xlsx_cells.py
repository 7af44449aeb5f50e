"""What Calamine, which reads only values, misses in an .xlsx cell: zero padding, as in 0042, and errors."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from lxml import etree

_BUILT_IN = {"2": "0.00"}  # by numFmtId: a format that Excel predefines, so the file does not spell it out
_ZEROS = re.compile(r"(0+)(?:\\?\.(0+))?")


def zero_formats(stream: IO[bytes], sheet: str) -> Iterator[tuple[int, int, str]]:
    """The row and column, from 0, of each number in a sheet whose format is made of zeros; and that format."""
    with zipfile.ZipFile(stream) as archive:
        if "xl/styles.xml" not in archive.namelist() or not (formats := _formats_by_style(archive)):
            return
        with archive.open(_path_of(archive, sheet)) as member:
            for _, row in etree.iterparse(member, tag="{*}row", resolve_entities=False):
                for cell in row:
                    if cell.get("s") in formats and (place := _place(cell)):
                        yield *place, formats[cell.get("s")]
                row.clear()


def cells_without_value(stream: IO[bytes], sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column of the cells that hold an error, such as #N/A, or a formula whose result was not saved."""
    with zipfile.ZipFile(stream) as archive:
        content = archive.read(_path_of(archive, sheet)) if "xl/workbook.xml" in archive.namelist() else b""
    if b't="e"' not in content and b"f>" not in content:  # as in most sheets, which need not be parsed again
        return
    for _, row in etree.iterparse(io.BytesIO(content), tag="{*}row", resolve_entities=False):
        for cell in row:
            is_unsaved = cell.find("{*}f") is not None and not cell.findtext("{*}v") and cell.get("t") != "str"
            if (is_unsaved or cell.get("t") == "e") and (place := _place(cell)):
                yield place
        row.clear()


def padded(number: str, format: str) -> str:
    """Zeros are added, and no digit is rounded away.

    >>> padded("42", "0000"), padded("8.5", "000.00"), padded("1.25", "00")
    ('0042', '008.50', '01.25')
    """
    if not (digits := re.fullmatch(r"(\d+)(?:\.(\d+))?", number)) or not (zeros := _ZEROS.fullmatch(format)):
        return number
    whole = digits[1].zfill(len(zeros[1]))
    decimals = (digits[2] or "").ljust(len(zeros[2] or ""), "0")
    return f"{whole}.{decimals}" if decimals else whole


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _place(cell: Any) -> tuple[int, int] | None:
    name = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", ""))
    return (int(name[2]) - 1, column_number(name[1]) - 1) if name else None


def _formats_by_style(archive: zipfile.ZipFile) -> dict[str, str]:
    styles = _xml(archive, "xl/styles.xml")
    codes = _BUILT_IN | {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iter("{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(formats) if code != "0" and _ZEROS.fullmatch(code)}


def _path_of(archive: zipfile.ZipFile, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in _xml(archive, "xl/workbook.xml").iter("{*}sheet")}
    targets = {entry.get("Id"): entry.get("Target") for entry in _xml(archive, "xl/_rels/workbook.xml.rels")}
    id = sheets[name].xpath("string(@*[local-name() = 'id'])")
    return str(PurePosixPath("/xl", targets[id])).lstrip("/")


def _xml(archive: zipfile.ZipFile, path: str) -> Any:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))
