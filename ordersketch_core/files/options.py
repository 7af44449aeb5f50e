"""What a user may tell the readers, where a file alone does not settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ordersketch_core.base.errors import UsageError

SEPARATORS = {"|": "bars", ";": "semicolons", ",": "commas"}


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # for tables: a role, and its column's header
    language: str = "en"  # of labels, where a file has several; or a SNOMED CT dialect such as en-GB
    vocabularies: Sequence[str] = ()  # for OMOP: which to read; by default, all
    # For tables. Each is worked out if it is None.
    sheet: str | None = None  # of a workbook, by name
    header_row: int | None = None  # counted from 1; 0 if there is no header
    separator: str | None = None  # between the values within a cell

    def __post_init__(self) -> None:
        if self.header_row is not None and (type(self.header_row) is not int or self.header_row < 0):
            raise UsageError("The header row is a number from 1, or 0 if there is no header.")
        if self.separator not in (None, *SEPARATORS):
            raise UsageError(f"The separator within a cell is one of {' '.join(SEPARATORS)}")
