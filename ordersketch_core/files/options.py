"""What a user may tell the readers, where a file alone does not settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from ordersketch_core.base.arguments import expect
from ordersketch_core.base.errors import UsageError

SEPARATORS = {"|": "bars", ";": "semicolons", ",": "commas"}


@dataclass(frozen=True)
class ReadOptions:
    """What a reader is told, where a file alone does not settle it. Whatever is left out is worked out.

    Args:
        columns: For a table, the header of the column that has each role.
        language: The language of labels, where a file has several; or a SNOMED CT dialect such as en-GB.
        vocabularies: For OMOP, the vocabularies to read. By default, all.
        sheet: The name of a workbook's sheet.
        header_row: The row that names the columns, counted from 1; or 0 if there is none.
        separator: What parts the values within a cell: a bar, a semicolon or a comma.

    Raises:
        UsageError: If the header row or the separator makes no sense.

    Example:
        >>> notes = osk.read_notes(osk.sample("notes.csv"), osk.ReadOptions(columns={"name": ""}))
        >>> notes.names[0].as_py()
        'row 2'
    """

    columns: Mapping[str, str] | None = field(default_factory=dict)
    language: str = "en"
    vocabularies: Sequence[str] = ()
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None

    def __post_init__(self) -> None:
        for option in fields(self):
            expect(option.name, getattr(self, option.name), option.type)
        if self.header_row is not None and (type(self.header_row) is not int or self.header_row < 0):
            raise UsageError("The header row is a number from 1, or 0 if there is no header.")
        if self.separator not in (None, *SEPARATORS):
            raise UsageError(f"The separator within a cell is one of {' '.join(SEPARATORS)}")
