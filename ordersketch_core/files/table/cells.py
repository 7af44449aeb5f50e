r"""Values within cells: several with ``|`` between, and escapes for what a cell could not otherwise hold.

``\|`` is a bar within a value, and ``\u0020`` is any character by its number, such as a space at the
edge. Every other backslash is itself. Escapes are rare, so only the cells with one pass through Python.
"""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import TEXT, Texts, buffers, flags, texts
from ordersketch_core.ontology.iris import OBO_IRI

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# What a spreadsheet makes of a code that it takes for a number, a date, a time or a formula.
DAMAGED_ID = (
    rf"^(?:\d(?:[.,]\d+)?[Ee]\+\d\d+|\d\d?-{_MONTH}(?:-\d+)?|{_MONTH}-\d\d"
    r"|\d\d?/\d\d?/(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d(?: [\d:]+)?|\d\d:\d\d:00|#(?:NAME\?|REF!|VALUE!))$"
)
NOT_AVAILABLE = "#N/A"  # how a spreadsheet shows a lookup that found nothing

_CONTROL = "\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff"
# XlsxWriter takes text that starts with <r> for markup, and _x0041_ is a workbook's own escape.
_MAY_NEED_ESCAPE = rf"[{_CONTROL}\\]|^[\s\pZ]|[\s\pZ]$|^<r>|^#N/A$|_x[0-9A-Fa-f]{{4}}"
_NEEDS_ESCAPE = re.compile(
    r"\A#(?=N/A\Z)|"
    rf"[{_CONTROL}]|\A\s|\s\Z|\\(?=u[0-9A-F]{{4}}|[|\\{_CONTROL}]|\s?\Z|_x)|\A<(?=r>)|_(?=x[0-9A-Fa-f]{{4}})"
)
_ESCAPE = re.compile(r"\\u(?!D[89A-F])([0-9A-F]{4})")


def filled(cells: Texts) -> Array:
    return np.diff(buffers(cells)[0]) > 0


def holds(cells: Texts, character: str) -> bool:
    """Whether any cell has this ASCII character: a quick test that saves a slower search."""
    offsets, data = buffers(cells)
    return bool((data[offsets[0] : offsets[-1]] == ord(character)).any())


def matching(cells: Texts, pattern: str) -> Array:
    return flags(pc.match_substring_regex(cells, pattern))


def split(cells: Texts, pattern: str = "") -> tuple[Array, Texts]:
    """The cell that each value is in, and the values. Bars part them, unless a pattern is given."""
    rows = np.flatnonzero(filled(cells))
    cells = cells.take(rows) if len(rows) < len(cells) else cells
    if not pattern and not holds(cells, "|"):
        return rows, cells
    if holds(cells, "\\"):
        cells = pc.replace_substring(cells, r"\|", r"\u007C")
    lists = pc.split_pattern_regex(cells, pattern) if pattern else pc.split_pattern(cells, "|")
    values = pc.utf8_trim_whitespace(lists.flatten())
    kept = filled(values)
    return rows[lists.value_parent_indices().to_numpy()][kept], values.filter(kept)


def as_cells(rows: Array, values: Texts, row_count: int) -> Texts:
    """The reverse of `split`: a cell for each row."""
    values = pc.replace_substring(values, "|", r"\|") if holds(values, "|") else values
    starts = np.append(0, np.cumsum(np.bincount(rows, minlength=row_count)))
    lists = pa.LargeListArray.from_arrays(starts, values.take(np.argsort(rows, kind="stable")))
    return pc.binary_join(lists, pa.scalar("|", TEXT))


def escaped(values: Texts) -> Texts:
    return _changed(values, _MAY_NEED_ESCAPE, lambda value: _NEEDS_ESCAPE.sub(_by_number, value))


def unescaped(values: Texts) -> Texts:
    if not holds(values, "\\"):
        return values
    return _changed(values, r"\\u", lambda value: _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value))


def escaped_ids(ids: Texts) -> Texts:
    """Ids, written so that the reader neither shortens one nor takes it for damaged."""
    return _changed(escaped(ids), f"{DAMAGED_ID}|{OBO_IRI}", lambda id: re.sub(r"\A.", _by_number, id))


def as_ids(values: Texts) -> Texts:
    """The ids that cells stand for; OBO-style IRIs become CURIEs."""
    if holds(values, "/"):
        values = pc.replace_substring_regex(values, OBO_IRI, r"\1:\2")
    return unescaped(values)


def _by_number(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04X}"


def _changed(values: Texts, pattern: str, change: Callable[[str], str]) -> Texts:
    wanted = pc.match_substring_regex(values, pattern)
    if not wanted.true_count:
        return values
    return pc.replace_with_mask(values, wanted, texts(list(map(change, values.filter(wanted).to_pylist()))))
