"""Many concepts at once, as pasted from a spreadsheet."""

import re
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd

from ordersketch_core.base.errors import EditError, ReadError
from ordersketch_core.base.phrasing import counted, listed
from ordersketch_core.files.table.delimited import pasted_rows
from ordersketch_core.files.table.headers import meaning
from ordersketch_core.language.normalising import normalise_one
from ordersketch_core.ontology.kinds import EXACT
from ordersketch_core.workspace import edits, wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.log import LINK, Change
from ordersketch_core.workspace.step import Step

_LEAVE_OUT, _SEPARATE = "leave out", "separate"
_MOST_PROBLEMS = 20
_COLUMN_OF_MEANING = {"parent_id": "parents", "parent_name": "parents", "description": "definition", "child": "label"}


class Row(NamedTuple):
    label: str
    parents: str  # ids or names, which may be those of other rows. Here and in synonyms, | or ; separates values
    synonyms: str
    definition: str
    id: str


PASTED_COLUMNS = list(Row._fields)


def tidied_rows(grid: pd.DataFrame) -> pd.DataFrame:
    """The rows as they will be added: a block that was pasted into one cell is spread out, and a header is obeyed."""
    cells = grid.reindex(columns=PASTED_COLUMNS).astype(object).fillna("").astype(str).to_numpy().tolist()
    _spread_out_blocks(cells)
    rows = [[cell.strip() for cell in row] for row in cells]
    rows = [row for row in rows if any(row)]
    if rows and (order := _columns_named_by(rows[0])):
        for row in rows[1:]:
            if stray := [cell for column, cell in zip_longest(order, row) if cell and not column]:
                raise EditError(f"“{stray[0]}” is in a column with no header. Give it one, or empty that column.")
        rows = [[_cell_under(column, order, row) for column in PASTED_COLUMNS] for row in rows[1:]]
    if long := next((row for row in rows if any(row[len(PASTED_COLUMNS) :])), None):
        raise EditError(
            f"The row “{long[0]}” has more than {len(PASTED_COLUMNS)} cells. Paste only the columns shown here."
        )
    return pd.DataFrame(
        [(row + [""] * len(PASTED_COLUMNS))[: len(PASTED_COLUMNS)] for row in rows], columns=PASTED_COLUMNS, dtype="str"
    )


def add_rows(step: Step, grid: pd.DataFrame) -> None:
    """Add a concept for each row of `PASTED_COLUMNS`. By default, a row for one that exists is left out."""
    if unknown := [f"“{name}”" for name in grid.columns if name not in PASTED_COLUMNS]:
        raise EditError(f"The columns are {listed(PASTED_COLUMNS)}, and not {listed(unknown)}.")
    if not (rows := [Row(*cells) for cells in tidied_rows(grid).to_numpy().tolist()]):
        raise EditError("Type or paste at least one row.")
    problems: list[str] = []
    placed = []
    for place, row in enumerate(rows):
        try:
            if id := _concept_for(step, row, f"row {place}"):
                _add_definition_and_synonyms(step, id, row, f"definition in row {place}")
                placed.append((id, row))
        except EditError as error:
            problems.append(f"{_named(row)}: {error}")
    for id, row in placed:
        for name in split_cell(row.parents):
            if parent := _parent(step, name):
                step.ensure(Change(LINK, id, parent))
            else:
                problems.append(f"{_named(row)}: its parent “{name}” is no concept here, and no other row.")
    if problems:
        more = f"\n… and {len(problems) - _MOST_PROBLEMS:,} more." if len(problems) > _MOST_PROBLEMS else ""
        raise EditError("\n".join(["Nothing was added. Correct these rows:", *problems[:_MOST_PROBLEMS]]) + more)
    _sum_up(step, list(dict.fromkeys(id for id, _ in placed)))


def split_cell(cell: str) -> list[str]:
    return [value.strip() for value in re.split(r"[|;\n]", cell) if value.strip()]


def _spread_out_blocks(rows: list[list[str]]) -> None:
    """Lay cells that were pasted into one cell over the grid from there, as a spreadsheet would.

    Such a block is recognised by a tab, or by a line break in the first column.
    """
    blocks = [
        (top, left, cell)
        for top, row in enumerate(rows)
        for left, cell in enumerate(row)
        if "\t" in cell or (left == 0 and "\n" in cell.strip())
    ]
    for top, left, block in blocks:
        try:
            pasted = pasted_rows(block.replace("\r\n", "\n").strip("\n"))
        except ReadError as error:
            raise EditError(str(error)) from error
        for place, cells in enumerate(pasted, top):
            if place == len(rows):
                rows.append([""] * len(PASTED_COLUMNS))
            rows[place][left : left + len(cells)] = cells


def _columns_named_by(row: list[str]) -> list[str]:
    """The column that each cell names, if the row is a header. "Disease" alone is likelier to be a concept."""
    meanings = [meaning(cell)[1] if cell else "" for cell in row]
    columns = [_COLUMN_OF_MEANING.get(name, name) for name in meanings]
    filled = [column for column, cell in zip(columns, row, strict=True) if cell]
    is_lone_name = len(filled) == 1 and row[0].lower() in ("name", "label", "term", "concept")
    is_header = "label" in filled and set(filled) <= set(PASTED_COLUMNS) and (len(set(filled)) > 1 or is_lone_name)
    return columns if is_header else []


def _cell_under(column: str, order: list[str], row: list[str]) -> str:
    return "; ".join(cell for name, cell in zip(order, row, strict=False) if name == column and cell)


def _named(row: Row) -> str:
    return f"The row “{row.label or next(filter(None, row))}”"


def _concept_for(step: Step, row: Row, key: str) -> str | None:
    """The concept that a row makes or adds to; None if it is left out."""
    draft = step.draft
    if row.id and draft.has(row.id):
        if row.label and step.live(row.id) not in draft.named(row.label):
            raise EditError(f"its id {row.id} belongs to {step.quoted(row.id)}.")
        known, separate = [step.live(row.id)], {}
    else:
        known, separate = draft.named(row.label), {_SEPARATE: "Add it as a separate concept of the same name"}
    if not known:
        return edits.create(step, row.id or None, row.label)
    is_repeat = not step.before.has(known[0])
    name = f"“{row.label or row.id}”"
    found = wording.all_quoted(draft, known)
    text = f"{name} {'is in an earlier row too' if is_repeat else 'exists already'}"
    text += "." if found == name else f", as {found}."
    joins = {id: f"Add this row’s parents, synonyms and definition to {step.quoted(id)}" for id in known}
    choices = {_LEAVE_OUT: "Leave this row out", **joins, **separate}
    choice = step.ask(Concern("name", text, key, choices, known[0] if is_repeat else _LEAVE_OUT))
    if choice == _SEPARATE:
        return edits.create(step, row.id or None, row.label)
    return None if choice == _LEAVE_OUT else choice


def _add_definition_and_synonyms(step: Step, id: str, row: Row, key: str) -> None:
    old = step.draft.field(id, "definition")
    definition = row.definition or old
    if old and definition != old:
        choices = {"old": f"Keep “{old}”", "new": f"Replace it with “{definition}”"}
        if step.ask(Concern("overwrite", f"{step.quoted(id)} has a definition already.", key, choices, "old")) == "old":
            definition = old
    step.set(id, "definition", definition)
    for synonym in (" ".join(value.split()) for value in split_cell(row.synonyms)):
        if normalise_one(synonym) not in map(normalise_one, step.draft.names(id)):
            step.add(id, EXACT, synonym)
            edits.warn_of_namesakes(step, id, synonym)


def _parent(step: Step, name: str) -> str | None:
    draft = step.draft
    found = [name] if draft.is_live(name) else draft.alias_owners(name) or draft.named(name)
    if len(found) < 2:
        return next(iter(found), None)
    choices = {id: wording.full_title(draft, id) for id in found}
    if step.answers is None:
        raise EditError(f"The parent “{name}” names several concepts. Give the id of one.")
    text = f"The parent “{name}” names several concepts. Which is meant?"
    return step.ask(Concern("name", text, f"parent {name}", choices, found[0], needs_answer=True))


def _sum_up(step: Step, ids: list[str]) -> None:
    new = [id for id in ids if not step.before.has(id)]
    changed = {change.concept for change in step.changes}.difference(new)
    parts = [counted(len(new), "concept")] if new else []
    parts += [f"to {counted(len(changed), 'existing concept')}"] if changed else []
    step.sum_up(f"Added {' and '.join(parts)} from pasted rows")
