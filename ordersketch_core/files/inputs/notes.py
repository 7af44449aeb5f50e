"""Notes from text files, or from a column of a table. They are only ever held in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked, expect_columns
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import TEXT, Texts, joined, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File, FileLike, as_files
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.cells import matching
from ordersketch_core.files.table.doubts import of_file, refuse_lost_rows
from ordersketch_core.files.table.loading import ENDINGS
from ordersketch_core.files.table.purposes import Purpose, Role
from ordersketch_core.files.table.sheet import Roles, Sheet

_KIND_OF_NOTE = "(?:clinical|clinic|progress|discharge|nursing|radiology|pathology|free|full|note|report)?"
_RUNNING_TEXT = r"\pL \p{Ll}"


@dataclass(frozen=True, eq=False)
class Notes:
    """Notes in memory, as `read_notes` gives them. Pass `texts` to `Model.tag`."""

    names: Texts  # of their files or rows
    texts: Texts
    notices: Sequence[Notice] = ()

    @checked
    def named(self, mentions: pd.DataFrame) -> pd.DataFrame:
        """Give mentions the names of their notes.

        Args:
            mentions: What `Model.tag` found in these notes' texts.

        Returns:
            The mentions, with a second column `note`.

        Raises:
            UsageError: If they have no column `document`.

        Example:
            >>> notes = osk.read_notes(osk.sample("notes.csv"))
            >>> model = osk.build(osk.read(osk.sample()))
            >>> notes.named(model.tag(notes.texts)).columns[:3].tolist()
            ['document', 'note', 'start']
        """
        expect_columns("mentions", mentions, "document")
        named = mentions.copy()
        named.insert(1, "note", self.names.take(mentions["document"].to_numpy()).to_pandas().array)
        return named


def _guess(sheet: Sheet, headed: Roles) -> Roles:
    """The column with the most text holds the notes. A column headed as a name, or else the first, names them."""
    text = max(headed["text"] or sheet.columns, key=lambda at: pc.sum(pc.binary_length(sheet.columns[at])).as_py() or 0)
    others = (cells for column, cells in sheet.columns.items() if column != text)
    if not sheet.header.number and any(matching(cells, _RUNNING_TEXT).any() for cells in others):
        return {}  # each line may be one note, which its commas have cut up
    return {"text": [text], "name": [column for column in (*headed["name"], min(sheet.columns)) if column != text]}


NOTES = Purpose(
    "a column must hold the notes. Name it in a header row, and put notes that have commas in quotation marks.",
    {
        "text": Role(
            "The notes",
            [
                f"{_KIND_OF_NOTE}(?:text|notes?)",
                f"{_KIND_OF_NOTE}(?:report|narrative|summary|body|content|comments?|abstract)",
            ],
        ),
        "name": Role("What to call each note", ["noteid", "document", "id", "mrn", "patientid", "patient"], False),
    },
    _guess,
)


def single_note(name: str, text: str) -> Notes:
    return Notes(texts([name]), texts([text]))


def is_table(file: File) -> bool:
    return file.name.lower().endswith(ENDINGS)


@checked
def read_notes(files: FileLike | Iterable[FileLike], options: ReadOptions | None = None) -> Notes:
    """Read notes into memory. Each text file is one note, and so is each row of a table.

    Args:
        files: The path of a file, folder or archive, or a list of them.
        options: For tables, the sheet and header row, and the columns with the roles text and name.

    Returns:
        The notes' `names`, `texts` and `notices`.

    Raises:
        ReadError: If a file is missing or no text, or a row cannot be read.
        ColumnsUnclearError: If the column of notes cannot be told.

    Example:
        >>> notes = osk.read_notes(osk.sample("notes.csv"))
        >>> len(notes.texts)
        4
    """
    files = as_files(files)
    parts = [_from_table(file, options, len(files) > 1) if is_table(file) else _from_text(file) for file in files]
    names, notes = (
        pa.concat_arrays([texts([]), *(getattr(part, side) for part in parts)]) for side in ("names", "texts")
    )
    return Notes(names, notes, [notice for part in parts for notice in part.notices])


def _from_text(file: File) -> Notes:
    if file.head.startswith((b"%PDF", b"PK\x03\x04", b"{\\rtf")):
        raise ReadError(file.name, "it is a formatted document. Save it as plain text first.")
    return single_note(file.name, utf8(file).decode() if file.size else "")


def _from_table(file: File, options: ReadOptions | None, among_others: bool) -> Notes:
    layout = NOTES.read(file, options)
    notices = layout.sheet.notices
    refuse_lost_rows(file.name, notices)
    numbers = joined("row ", pa.array(layout.sheet.numbers).cast(TEXT))
    names = pc.if_else(pc.equal(layout.column("name"), ""), numbers, layout.column("name"))
    if among_others:
        names, notices = joined(f"{file.name}: ", names), [of_file(file.name, notice) for notice in notices]
    return Notes(names, layout.column("text"), notices)
