"""What a page shows while it asks how a table is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ordersketch_core.files.file import File
from ordersketch_core.files.formats.table.layout import find_layout
from ordersketch_core.files.formats.table.nested_codes import codes_seem_nested
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.header_row import HeaderRow, Rows, possible_header
from ordersketch_core.files.table.headers import ROLES
from ordersketch_core.files.table.purposes import Purpose
from ordersketch_core.files.table.sheet import Layout
from ordersketch_core.ontology.kinds import EXACT
from ordersketch_core.ontology.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 10


@dataclass(frozen=True)
class Preview:
    options: ReadOptions  # that read the table as it is shown
    titles: Mapping[str, str]  # of the roles that a column may have
    roles: dict[str, list[str]]  # the headers that have each
    shape: str  # as in `Layout`
    rows: "pd.DataFrame"  # the first few, under their headers
    top: Rows
    header: HeaderRow
    sheets: list[str]
    rivals: list[str]  # as in `Sheet`
    seems_nested: bool = False  # whether `nested_codes` would fit the ids

    @property
    def is_plain(self) -> bool:
        """Whether it has OrderSketch's own columns."""
        return all("|".join(self.roles.get(role, [])).lower() == role for role in ("id", "label", "parents"))


def preview(file: File, options: ReadOptions, purpose: Purpose | None = None) -> Preview:
    """The first rows and the roles of their columns; with no purpose, those of an ontology."""
    if purpose:
        titles = {name: role.title for name, role in purpose.roles.items()}
        return _preview(purpose.layout(file, options), options, titles)
    layout = find_layout(file, options)
    sheet = layout.sheet
    # The person confirms the sheet and the header row, so a page may guess at them where a command may not.
    options = replace(options, sheet=next(iter(sheet.sheets), None))
    if not (layout.shape or sheet.header.number) and options.header_row is None:
        options = replace(options, header_row=possible_header(sheet.top))
        layout = find_layout(file, options)
    return replace(_preview(layout, options, ROLES), seems_nested=codes_seem_nested(layout))


def as_read(ontology: Ontology) -> "pd.DataFrame":
    """A few concepts with lists of their parents and synonyms: those with the most, to show how cells were split."""
    rows = np.concatenate([ontology.edges()[0], ontology.facts(EXACT)["concept"].to_numpy()])
    shown = np.argsort(-np.bincount(rows, minlength=len(ontology)), kind="stable")[:_ROWS]
    return ontology.describe(
        shown,
        parents=[[ontology.label_of(id) for id in ontology.stated_parents(row)] for row in shown],
        synonyms=[[value for kind, value in ontology.stated_facts(row) if kind == EXACT] for row in shown],
    )


def _preview(layout: Layout, options: ReadOptions, titles: Mapping[str, str]) -> Preview:
    sheet = layout.sheet
    headers = {column: sheet.unique_title(column) for column in sheet.columns}
    rows = pa.table({headers[column]: cells[:_ROWS] for column, cells in sheet.columns.items()}).to_pandas()
    roles = {role: [headers[column] for column in columns] for role, columns in layout.roles.items()}
    return Preview(
        options, titles, roles, layout.shape, rows, sheet.top, sheet.header, list(sheet.sheets), list(sheet.rivals)
    )
