"""Texts to map, from a column of a table. The table is kept as it was written, and only ever in memory."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.strings import texts
from ordersketch_core.files.file import File, FileLike, as_file
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.doubts import refuse_lost_rows
from ordersketch_core.files.table.purposes import Purpose, Role
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.matching.term_list import TermList
from ordersketch_core.ontology.source import Input

_KIND = "(?:source|sourcecode|local|free|verbatim|reported|main|primary|admission|discharge|chief|presenting)?"
_SUBJECT = "(?:diagnos[ie]s|dx|problems?|conditions?|complaints?|symptoms?|findings?|indications?|reasons?)"
_WORDING = "(?:texts?|terms?|descriptions?)"
_HEADERS = [f"{_KIND}{_SUBJECT}(?:{_WORDING}|name)", _KIND + _SUBJECT, _KIND + _WORDING, "sourcename", "label", "name"]
_NAMES_A_SUBJECT = re.compile(rf"(?<![a-z]){_SUBJECT}(?![a-z])", re.IGNORECASE)
_NAMES_A_PERSON = re.compile(
    r"(patient|first|last|sur|full|doctor|provider).?name|^(name|patient|address)$", re.IGNORECASE
)
_ROWS_TO_JUDGE = 1000


def _guess(sheet: Sheet, headed: Roles) -> Roles:
    """Of the columns whose headers fit best, the one with the most letters. A bare "name" may well be a person's."""

    def letters(column: int) -> int:
        return pc.sum(pc.count_substring_regex(sheet.columns[column][:_ROWS_TO_JUDGE], r"\pL")).as_py() or 0

    impersonal = [column for column, header in sheet.headers.items() if not _NAMES_A_PERSON.search(header)]
    fitting = [column for column in headed["text"] if column in impersonal]
    on_the_subject = [column for column in impersonal if _NAMES_A_SUBJECT.search(sheet.headers[column])]
    return {"text": [max(fitting or on_the_subject or headed["text"] or impersonal or sheet.columns, key=letters)]}


TERMS = Purpose(
    "a column must hold the texts to map.",
    {"text": Role("The texts to map", _HEADERS)},
    _guess,
    is_free_text=True,
    is_copied=True,
)


@checked
def read_terms(file: FileLike, options: ReadOptions | None = None) -> TermList:
    """Read a table with a column of texts to map, or a plain list of them.

    Args:
        file: Its path.
        options: The table's sheet and header row, and the column with the role text.

    Returns:
        The texts, with the whole `table` and the `notices`, for `Workspace.map_terms`.

    Raises:
        ReadError: If the file is no table, or a row cannot be read.
        ColumnsUnclearError: If it has no such column as `options` names.

    Example:
        >>> osk.read_terms(osk.sample("diagnoses.csv")).distinct.iloc[0].tolist()
        ['COPD', np.int64(5)]
    """
    inputs = [] if isinstance(file, File) else [Input(Path(file).expanduser().absolute())]
    layout = TERMS.read(file := as_file(file), options)
    sheet = layout.sheet
    refuse_lost_rows(file.name, sheet.notices)
    assert sheet.copy is not None
    table, numbers = sheet.copy
    if not sheet.header.number:
        names = [f"column_{at + 1}" for at in range(table.num_columns)]
        names[layout.roles["text"][0]] = "text"
        table = table.rename_columns(names)
    # The sheet lacks the empty rows, which the copy has.
    cells = layout.column("text").take(pc.index_in(numbers, pa.array(sheet.numbers)))
    return TermList(texts(cells), table, sheet.notices, inputs)


def pasted_terms(text: str) -> TermList:
    """Each line is one text, whatever commas or quote marks it has."""
    return TermList(re.split(r"\r\n?|\n", text.rstrip()) if text.strip() else [])
