"""Many concepts at once, as pasted from a spreadsheet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from ordersketch_core.arrays.strings import texts
from ordersketch_core.errors import EditError, counted
from ordersketch_core.terms import normalise_one
from ordersketch_core.text import names
from ordersketch_core.workspace.workspace import Workspace

COLUMNS = ["label", "parents", "synonyms", "definition", "id"]


def add_rows(workspace: Workspace, rows: pd.DataFrame, why: str = "") -> None:
    """Add a concept for each row of `COLUMNS`, as one step. A row for a concept that exists adds to it.

    Parents are ids or names, of other rows too. Several values in a cell have ``|`` or ``;`` between them.
    """
    cells = rows.reindex(columns=COLUMNS).astype(object).fillna("").astype(str).map(str.strip).to_numpy().tolist()
    numbered = [(number, row) for number, row in enumerate(cells, 1) if any(row)]
    if not numbered:
        raise EditError("Type or paste at least one row.")
    model = workspace.model
    ontology, ids, pasted = model.ontology, {}, dict[str, set[str]]()

    def meanings(name: str) -> set[str]:
        senses = names.senses(ontology, model.lookup.terms, texts([name])).items
        return pasted.get(name) or pasted.get(normalise_one(name)) or set(ontology.ids.take(senses).to_pylist())

    with workspace.step(f"Added {counted(len(numbered), 'pasted row')}", why) as step:
        for number, (label, _, synonyms, definition, id) in numbered:
            with _in_row(number):
                if not id and len(known := meanings(label)) > 1:
                    raise EditError(f"“{label}” names several concepts. Give the id of one, or a new id.")
                id = id or next(iter(known), "")
                if not id or not step.draft.has(id):
                    id = workspace.add_concept(id or None, label)
                elif label and id not in meanings(label):
                    raise EditError(f"The id {id} belongs to “{step.draft.field(id, 'label')}”.")
                ids[number] = step.live(id)
                if definition:
                    workspace.define(id, definition)
                for synonym in split(synonyms):
                    workspace.add_synonym(id, synonym)
                for name in (id, normalise_one(label)):
                    pasted.setdefault(name, set()).add(id)
        for number, (_, parents, *_) in numbered:
            with _in_row(number):
                for name in split(parents):
                    if len(found := meanings(name)) != 1:
                        raise EditError(
                            f"the parent “{name}” names {'several concepts; give its id' if found else 'no concept'}."
                        )
                    step.link(ids[number], *found)


def split(cell: str) -> list[str]:
    return [value.strip() for value in re.split(r"[|;\n]", cell) if value.strip()]


@contextmanager
def _in_row(number: int) -> Iterator[None]:
    try:
        yield
    except EditError as error:
        raise EditError(f"Row {number}: {error} Nothing was added.") from error
