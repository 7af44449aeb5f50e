"""Forms that edit concepts. Fields keep what was typed until it is saved, across pages too."""

from functools import partial

import pandas as pd
import streamlit as st

from ordersketch_core import Workspace
from ordersketch_core.ontology import SYNONYM, Concept
from ordersketch_core.workspace import pasting
from pages.widgets import cycles, editing, markup, session
from pages.widgets.markup import action, faint
from pages.widgets.pickers import pick_concept

_OTHER = ""  # which is no concept's id
_SCOPES = {"exact": "means the same", "related": "is related", "broad": "is broader", "narrow": "is narrower"}
_GRID = {
    "label": "Name",
    "parents": "Parents",
    "synonyms": "Synonyms",
    "definition": "Definition",
    "id": "Id (optional)",
}


def add_concept(workspace: Workspace, parent: Concept | None) -> None:
    label = st.text_input("Name of the new concept", key="new label", live="300ms", persist_state="session").strip()
    namesakes = workspace.model.namesakes(label) if label else pd.DataFrame()
    if len(namesakes):
        links = markup.joined((markup.concept(row.id, row.label) for row in namesakes[:5].itertuples()), ", ")
        markup.clickable(markup.callout("This seems to exist already: " + links, "warning"), "namesakes")
    parent_id = parent.id if parent else _choose_parent(workspace, label)
    with st.expander("Synonyms and definition", type="compact"):
        _field("Synonyms, with ; between them", "new synonyms")
        _field("Definition", "new definition")

    def add() -> None:
        typed, parents = st.session_state, [parent_id] if parent_id else []
        synonyms = pasting.split(typed["new synonyms"])
        typed["concept"] = workspace.add_concept(
            None, typed["new label"], parents, synonyms, typed["new definition"], _why()
        )

    _save("Add concept", add, "new label", "new synonyms", "new definition", "new concept's parent")


def _choose_parent(workspace: Workspace, label: str) -> str | None:
    if not (label and len(workspace.ontology)):
        return None
    with session.working():
        suggested = workspace.model.suggest_parents(label, 8)
    labels = dict(zip(suggested["id"], suggested["label"], strict=True))
    choices = {**labels, _OTHER: "Something else…", None: "Nothing: it is a top concept"}
    chosen = st.selectbox("It is a kind of (suggestions, best first)", list(choices), format_func=choices.__getitem__)
    return pick_concept(workspace.model, "Find its parent", "new concept's parent") if chosen == _OTHER else chosen


def names(workspace: Workspace, concept: Concept) -> None:
    # The saved text is in the keys, so that an undo shows here too.
    label_key, definition_key = (
        f"label {concept.id} {concept.label}",
        f"definition {concept.id} {concept.definition}",
    )
    _field("Name", label_key, concept.label)
    st.text_area("Definition", concept.definition, 68, key=definition_key, persist_state="session")

    def save() -> None:
        label, definition = st.session_state[label_key], st.session_state[definition_key]
        with workspace.step(why=_why()):
            if label != concept.label or concept.placeholder:
                workspace.rename(concept.id, label)
            if definition != concept.definition:
                workspace.define(concept.id, definition)

    _save("Save", save)


def synonyms(workspace: Workspace, concept: Concept) -> None:
    rows = [
        (term, faint(meaning), action("remove", term, "Remove"))
        for scope, meaning in _SCOPES.items()
        for term in concept.facts.get(SYNONYM + scope, ())
    ]
    if rows:
        markup.clickable(
            markup.table(["Synonym", "", ""], rows),
            "synonyms",
            remove=lambda term: editing.attempt(partial(workspace.remove_synonym, concept.id, term, _why())),
        )
    with st.container(horizontal=True):
        _field("New synonym", "new synonym")
        scope = st.selectbox("It…", list(_SCOPES), format_func=_SCOPES.__getitem__, width=190)
    _save(
        "Add synonym",
        lambda: workspace.add_synonym(concept.id, st.session_state["new synonym"], scope, _why()),
        "new synonym",
    )


def parents(workspace: Workspace, concept: Concept) -> None:
    ontology = workspace.ontology
    origins = ontology.stated_parents(ontology.row(concept.id))
    rows = [
        (
            markup.concept(id, ontology.label(id)),
            faint(cycles.origin_in_words(origin)),
            action("remove", id, "Remove"),
        )
        for id, origin in origins.items()
    ]
    if rows:
        markup.clickable(
            markup.table(["It is a kind of", "", ""], rows),
            "parents",
            remove=lambda id: editing.attempt(partial(workspace.remove_link, concept.id, id, _why())),
        )
    if not (parent := pick_concept(workspace.model, "Add a parent", "new parent")):
        return
    labels = {None: "Keep the other parents"} | {id: f"Move it: in place of {ontology.label(id)}" for id in origins}
    if old := st.selectbox("Add or move", list(labels), format_func=labels.__getitem__) if origins else None:
        _save("Move", lambda: workspace.move(concept.id, old, parent, _why()), "new parent")
    else:
        _save("Add parent", lambda: workspace.add_link(concept.id, parent, _why()), "new parent")


def merge(workspace: Workspace, concept: Concept) -> None:
    st.caption("The concept that you choose stays, and gains this one's names, links and id.")
    if other := pick_concept(workspace.model, "This means the same as…", "merge into"):
        _save("Merge", lambda: workspace.merge_concepts(other, concept.id, _why()), "merge into")


def retire(workspace: Workspace, concept: Concept) -> None:
    st.caption("A retired concept can still be found. Its children move to its replacement, or else up to its parents.")
    heir = pick_concept(workspace.model, "Replacement (optional)", "replacement")
    _save("Retire", lambda: workspace.retire(concept.id, heir, _why()), "replacement")


def edit(workspace: Workspace, concept: Concept) -> None:
    forms = {
        "Parents": parents,
        "Name": names,
        "Synonyms": synonyms,
        "Merge with another": merge,
        "Retire it": retire,
    }
    chosen = st.segmented_control(
        "What to change",
        list(forms),
        default="Parents",
        required=True,
        key="form",
        label_visibility="collapsed",
        persist_state="session",
    )
    forms[chosen](workspace, concept)


def grid(workspace: Workspace) -> None:
    st.caption(
        "Type rows, or click the first cell and paste from a spreadsheet. Put ; between several parents or synonyms."
    )
    state = st.session_state
    state["grid"] = key = state.get("grid") or f"grid {len(workspace.log.entries)}"  # emptied by saving
    if key not in state:  # the grid starts anew when it comes back into view, from what it last held
        blank = pd.DataFrame("", range(8), pasting.COLUMNS)
        state["grid start"] = state.get(f"{key} rows", blank).reset_index(drop=True)
    rows = st.data_editor(state["grid start"], key=key, num_rows="dynamic", hide_index=True, column_config=_GRID)
    state[f"{key} rows"] = rows
    editing.button("Add these rows", partial(pasting.add_rows, workspace, rows), "grid")


def _field(label: str, key: str, value: str = "") -> None:
    st.text_input(label, value, key=key, persist_state="session")


def _why() -> str:
    return st.session_state.get("why", "")


def _save(label: str, edit: editing.Edit, *then_clear: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _field("Why (optional, for the history)", "why")
        editing.button(label, edit, *then_clear)
