"""Which column has which role, as the headers suggest and the user corrects."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.errors import ReadError, UsageError, some
from ordersketch_core.formats.files import File
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.formats.table.cells import filled
from ordersketch_core.formats.table.headers import FACT_KINDS, ROLES, loose, meaning
from ordersketch_core.formats.table.loading import load
from ordersketch_core.formats.table.sheet import TOP_ROWS, Sheet

if TYPE_CHECKING:
    import pandas as pd

Roles = dict[str, list[int]]

_MANY_COLUMNS = {"parents", "children", "levels", *FACT_KINDS}
_LINKING = {"parents", "children", "levels"}


class ColumnsUnclearError(ReadError):
    """A table can be read once the user says which column has which role."""


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    roles: Roles
    shape: str  # "concepts" (a row for each), "pairs", "levels", or empty while that is unclear


@dataclass(frozen=True)
class Preview:
    """What a page shows while it asks about the columns."""

    headers: list[str]
    rows: "pd.DataFrame"
    roles: dict[str, str]  # as `ReadOptions.columns` takes them: several headers have ``|`` between
    shape: str  # as in `Layout`

    @property
    def is_plain(self) -> bool:
        """Whether it has OrderSketch's own columns, about which there is nothing to ask."""
        return all(self.roles.get(role, "").lower() == role for role in ("id", "label", "parents"))


def preview(file: File, options: ReadOptions, rows: int = 10) -> Preview:
    """The first rows and the roles of their columns. Unknown headers are taken from the first full row."""
    layout = _layout(file, options.columns)
    # One familiar word, such as "Disease", does not show that its row is the header.
    if layout.roles.keys() <= {"label"} and not any(options.columns.values()):
        top = (column[:TOP_ROWS].to_pylist() for column in load(file, lambda _: False).columns.values())
        fullest = min(zip(*top, strict=True), key=lambda row: row.count(""), default=())
        sheet = load(file, lambda cell: cell in fullest)
        layout = Layout(sheet, {role: found for role, found in _guess(sheet, {}).items() if found}, "")
    sheet = layout.sheet
    headers = {column: _name(sheet, column) for column in sheet.columns}
    first = pa.table({headers[column]: cells[:rows] for column, cells in sheet.columns.items()})
    roles = {role: "|".join(map(headers.__getitem__, columns)) for role, columns in layout.roles.items()}
    return Preview(list(headers.values()), first.to_pandas(), roles, layout.shape)


def clear_layout(file: File, options: ReadOptions) -> Layout:
    layout = _layout(file, options.columns)
    sheet = layout.sheet
    if layout.shape:
        return layout
    if len(sheet.columns) < 2:
        raise ReadError(
            file.name,
            "it holds plain text or a single column, not an ontology. "
            "A table needs a column of concepts and a column of their parents.",
        )
    found = [header or sheet.columns[column][0].as_py() for column, header in sheet.headers.items()]
    missing = [] if layout.roles.keys() & {"id", "label"} else ["id"]
    missing += [] if layout.roles.keys() & _LINKING else ["parents"]
    asked = " and which ".join({"id": "the concepts", "parents": "their parents"}[role] for role in missing)
    flags = " ".join(f"--column {role}=HEADER" for role in missing)
    raise ColumnsUnclearError(
        file.name,
        f"it is unclear which column holds {asked} ({some([f'“{cell[:40]}”' for cell in found], most=8)}). "
        f"Say so with {flags}, or in Python columns={dict.fromkeys(missing, 'HEADER')}. ".replace("'", '"')
        + "Where there is no header row, give the column's number; a flat list takes --column parents=.",
    )


def _layout(file: File, chosen: Mapping[str, str]) -> Layout:
    chosen = {role: str(header) for role, header in (chosen or {}).items()}
    if unknown := sorted(chosen.keys() - ROLES.keys()):
        raise UsageError(f"A column cannot have the role “{unknown[0]}”. The roles are {', '.join(ROLES)}.")
    named = {loose(part) for header in chosen.values() for part in (header, *header.split("|"))}
    # Columns are given by number where there may be no header, and "Disease" is then a concept.
    no_header = ["", "label", "group"] if any(word.isdigit() for word in named) else [""]
    named = {word for word in named if word and not word.isdigit()}
    sheet = load(file, lambda cell: loose(cell) in named or meaning(cell)[1] not in no_header)
    stated = {role: _columns_named(sheet, role, header) for role, header in chosen.items()}
    taken = [column for role, columns in stated.items() if role != "label" for column in columns]
    if len(set(taken)) < len(taken):
        raise ColumnsUnclearError(file.name, "one column was given two roles. Choose a column for each.")
    roles = {role: columns for role, columns in _guess(sheet, stated).items() if columns}
    return Layout(sheet, roles, _shape(sheet, roles, flat="parents" in stated))


def _name(sheet: Sheet, column: int) -> str:
    """What a user calls a column: its header, or its number if that would not tell it from another."""
    title = sheet.title(column)
    return title if sum(sheet.title(other) == title for other in sheet.columns) == 1 else str(column + 1)


def _columns_named(sheet: Sheet, role: str, header: str) -> list[int]:
    header = header.strip()
    if not header:
        return []
    found = (
        [column for column, title in sheet.headers.items() if title == header]
        or [column for column, title in sheet.headers.items() if loose(title) == loose(header) != ""]
        or [column for column in sheet.columns if str(column + 1) == header]
    )
    if role in _MANY_COLUMNS and "|" in header and not found:
        return [column for part in header.split("|") for column in _columns_named(sheet, role, part)]
    if not found:
        titles = some([f"“{sheet.title(column)}”" for column in sheet.columns], most=12)
        raise ColumnsUnclearError(sheet.name, f"it has no column “{header}” for {role}, only {titles}.")
    return found if role in _MANY_COLUMNS else found[:1]


def _guess(sheet: Sheet, stated: Roles) -> Roles:
    taken = {column for columns in stated.values() for column in columns}
    found: Roles = defaultdict(list)
    for column in sorted(sheet.columns.keys() - taken, key=lambda at: (meaning(sheet.headers[at]), at)):
        found[meaning(sheet.headers[column])[1]].append(column)
    roles = dict(stated)

    def give(role: str, *candidates: list[int]) -> list[int]:
        free = ([column for column in columns if column not in taken] for columns in candidates)
        columns = roles.setdefault(role, next(filter(None, free), [])[: None if role in _MANY_COLUMNS else 1])
        taken.update(columns)
        return columns

    unnamed = not (found["id"] or found["label"] or stated.get("id") or stated.get("label"))
    if unnamed and found["children"]:  # each row is a parent, with its children
        give("id", found["parent_id"], found["parents"])
        give("label", found["parent_name"])
    parents = give("parents", found["parent_id"], found["parents"], found["parent_name"])
    if parents and (found["child"] or found["child_name"]) and not (found["label"] or stated.get("label")):
        # Beside "child" and "parent", a column "id" may number the rows; it is the concept's if parents use it.
        coded = [column for column in found["id"] if _shared(sheet, column, parents[0])]
        give("id", coded, found["child"])
        give("label", found["child_name"], found["child"])
    if parents and len(found["id"]) > 1:
        found["id"].sort(key=lambda column: -_shared(sheet, column, parents[0]))
    give("id", found["id"])
    label = give("label", found["label"], found["description"] if roles["id"] else [])
    give("definition", found["definition"], found["description"])
    give("children", found["children"], found["child"])
    if parents:
        give("parent_label", found["parent_name"], found["parents"] if found["parent_id"] else [])
        give("relation", found["relation"])
    elif not roles["children"] and "parents" not in stated:
        give("levels", _levels(sheet, found) or _indented(sheet, label)[1:])
    for role in (*FACT_KINDS, "retired", "placeholder"):
        give(role, found[role])
    if label and _indented(sheet, label)[1:] == roles.get("levels") != []:
        roles["levels"], roles["label"] = label + roles["levels"], []
    return roles


def _shared(sheet: Sheet, column: int, parents: int) -> int:
    return pc.is_in(
        sheet.columns[parents][:10_000], sheet.columns[column].filter(filled(sheet.columns[column]))
    ).true_count


def _levels(sheet: Sheet, found: Roles) -> list[int]:
    """Level 1, Level 2, ...; or Category, Subcategory, ..."""
    headers = {column: loose(header) for column, header in sheet.headers.items()}
    if len(found["level"]) > 1:
        return sorted(found["level"], key=lambda column: int(re.sub(r"\D", "", headers[column]) or 0))
    depths = {headers[column].count("sub"): column for column in found["group"]}
    return [depths[depth] for depth in sorted(depths)] if len(depths) == len(found["group"]) > 1 else []


def _indented(sheet: Sheet, label: list[int]) -> list[int]:
    """The label's column and the unnamed ones after it, if each row fills just one of them."""
    columns = label[:]
    while columns and sheet.headers.get(columns[-1] + 1) == "":
        columns.append(columns[-1] + 1)
    return columns if len(columns) > 1 and np.max(sum(filled(sheet.columns[at]) for at in columns)) == 1 else []


def _shape(sheet: Sheet, roles: Roles, flat: bool) -> str:
    if "levels" in roles:
        return "levels"
    keys = roles.get("id") or roles.get("label")
    if not keys or not (flat or roles.keys() & _LINKING):
        return ""
    names_concepts = meaning(sheet.headers[keys[0]])[1] in ("id", "label")
    is_edge_list = meaning(sheet.headers[keys[0]])[1].startswith(("child", "parent")) or (
        not names_concepts and roles.keys() - {"relation"} in ({"id", "parents"}, {"label", "parents"})
    )
    return "pairs" if is_edge_list else "concepts"
