"""Add one concept, or many from a grid."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ordersketch_core import EditError, Plan, Workspace
from ordersketch_core.workspace import PASTED_COLUMNS, split_cell, tidied_rows
from pages.widgets import fields, markup, naming, session
from pages.widgets.forms import Form, form
from pages.widgets.pickers import pick_concept

_OTHER, _TOP = " other", " top"  # the leading space keeps these apart from concepts' ids
_SUGGESTIONS = 8
_BLANK_ROWS = 8
_GRID = {
    "label": "Name",
    "parents": "Parents",
    "synonyms": "Synonyms",
    "definition": "Definition",
    "id": "Id (optional)",
}


def add_concept(
    workspace: Workspace, place: str, parent: str | None = None, label: str = "", then: Callable[[], None] | None = None
) -> None:
    """Draw the form for a new concept. `place` tells it from the forms on other pages; `label` fills in the name."""
    latest = fields.Field[str](f"added in {place} {parent}", "")

    def finish(plan: Plan) -> None:
        fields.put(latest.key, plan.result)
        if then:
            then()

    with form("new concept", place, parent, label) as own:
        name = fields.text("Name of the new concept", own.key("label"), label, live="300ms")
        parents, is_top = ((lambda: [parent]), False) if parent else _choose_parent(workspace, own, name.value.strip())
        with st.container(horizontal=True):
            synonyms = fields.text("Synonyms, with ; between them", own.key("synonyms"))
            definition = fields.text("Definition (optional)", own.key("definition"))
        own.submit(
            "Add concept",
            lambda: workspace.add_concept(
                None, name.value, parents(), split_cell(synonyms.value), definition.value, own.why
            ),
            seen=["orphan"] if is_top else [],
            then=finish,
        )
    # These come and go while a person types, so they lie beneath the button.
    if name.value.strip() and len(namesakes := workspace.model.namesakes(name.value)):
        links = markup.joined(map(naming.link, namesakes["id"]), ", ")
        markup.clickable(markup.callout("This seems to exist already: " + links, "warning"), "namesakes")
    if session.shown().draft.is_live(latest.value):
        markup.clickable("Last added here: " + naming.link(latest.value), "last added")


def _choose_parent(workspace: Workspace, form: Form, label: str) -> tuple[Callable[[], list[str]], bool]:
    """Return a function that reads the chosen parents, and whether the choice is to have none."""
    model, key = workspace.model, form.key("parent")
    if not len(model.ontology):
        return list, True
    ids = model.suggest_parents(label, _SUGGESTIONS)["id"].tolist() if label else []
    if session.shown().draft.is_live(chosen := fields.Field(key, "").value or "") and chosen not in ids:
        ids.insert(0, chosen)
    options = {**{id: naming.title(id) for id in ids}, _OTHER: "Something else…", _TOP: "Nothing: it is a top concept"}
    choice = fields.select("It is a kind of", key, options, None, placeholder="Choose; the likeliest come first")
    other = pick_concept(model, "Find its parent", form.key("other")) if choice.value == _OTHER else None

    def parents() -> list[str]:
        if choice.value != _OTHER:
            return [] if choice.value in (None, _TOP) else [choice.value]
        if not other:
            raise EditError("Type the name of its parent first.")
        return [other.required("its parent")]

    return parents, choice.value == _TOP


def grid(workspace: Workspace) -> None:
    st.caption(
        "Type rows, or click the first cell and paste from a spreadsheet. Put ; between several parents or synonyms."
    )
    with form("grid") as own:
        rows = fields.grid(own.key("rows"), pd.DataFrame("", range(_BLANK_ROWS), PASTED_COLUMNS), _GRID, _as_read)
        own.submit("Add these rows", lambda: workspace.add_concepts(rows.value, own.why))
    st.button("Empty the grid", type="tertiary", on_click=fields.forget, args=(rows.key,))


def _as_read(rows: pd.DataFrame) -> pd.DataFrame | None:
    """The rows as they will be read, or None if that is just as they were typed."""
    try:
        tidied = tidied_rows(rows)
    except EditError:  # saving will name the cause
        return None
    filled = rows.astype(object).fillna("").map(lambda cell: str(cell).strip())
    is_as_typed = filled[filled.ne("").any(axis=1)].to_numpy().tolist() == tidied.to_numpy().tolist()
    return None if is_as_typed else tidied
