"""Find a concept, see what lies above and beneath it, and edit it."""

import streamlit as st

from pages.widgets import concept_view, editor, markup, navigation, session
from pages.widgets.markup import badge, faint, html
from pages.widgets.pickers import search_box
from pages.widgets.tree import tree


def choose(id: str) -> None:
    st.session_state["concept"] = id


def results(query: str) -> None:
    found = session.remembered("search", (model.hierarchy, query), lambda: model.search(query))
    if found.empty:
        st.caption("Nothing matches. Try fewer letters, or another word.")
    rows = (
        html(
            "<p>{}{} {}</p>",
            markup.concept(row.id, row.label),
            badge("retired") if row.retired else "",
            faint(row.matched if row.matched != row.label else ""),
        )
        for row in found.itertuples()
    )
    markup.clickable(markup.joined(rows), "results", open=choose)


navigation.heading("Browse and edit", "Every answer follows your edits at once.")
workspace = session.workspace()
model = workspace.model
concept = model.ontology.concept(st.session_state.setdefault("concept", st.query_params.get("concept", "")))
if concept and st.query_params.get("concept") != concept.id:
    st.query_params["concept"] = concept.id

finder, view = st.columns([3, 8], gap="medium")
with finder:
    query = search_box("Search", "search", "Name, synonym or id")
    with st.container(height=470, border=False):
        if query:
            results(query)
        else:
            tree(model, concept.id if concept else None, choose)

with view:
    if not concept:
        markup.tell(
            "Search for a concept, or click one in the tree." if len(model.ontology) else "This ontology is empty."
        )
        navigation.next_step("add", "Add a concept", primary=not len(model.ontology))
        st.stop()
    concept_view.heading(model.ontology, concept)
    if concept.retired:
        st.stop()
    views = {
        "Broader": lambda: concept_view.hypernyms(model, concept),
        "Narrower": lambda: concept_view.children(model, concept),
        "Is it a kind of…?": lambda: concept_view.question(model, concept),
        "Edit": lambda: editor.edit(workspace, concept),
        "Add beneath": lambda: editor.add_concept(workspace, concept),
    }
    navigation.tabs("concept tab", views)
