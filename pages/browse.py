"""Find a concept, see what lies above and beneath it, and edit it."""

import streamlit as st

from pages.widgets import adding, concept_view, editor, fields, markup, naming, navigation, session
from pages.widgets.markup import badge, faint, html
from pages.widgets.pickers import search, search_box
from pages.widgets.tree import tree

MOST_RESULTS = 20


def results(query: str) -> None:
    found = session.remembered("search", (model.hierarchy, query), lambda: search(model, query, MOST_RESULTS + 1))
    if found.empty:
        st.caption("Nothing matches. Try fewer letters, or another word.")
    rows = (
        html(
            "<p>{}{}{} {}</p>",
            naming.link(row.id),
            badge("retired") if row.retired else "",
            badge("near match") if row.near else "",
            faint(row.matched if row.matched != row.label else ""),
        )
        for row in found[:MOST_RESULTS].itertuples()
    )
    markup.clickable(markup.joined(rows), "results", open=navigation.choose_concept)
    if len(found) > MOST_RESULTS:
        st.caption(f"These are the best {MOST_RESULTS}. Type more to narrow them down.")


navigation.heading("Browse and edit", "Every answer follows your edits at once.")
workspace = session.workspace()
model = workspace.model
concept = model.ontology.find(navigation.chosen_concept())

finder, view = st.columns([3, 8], gap="medium")
with finder:
    query = search_box("Search", "search", "Name, synonym or id").value.strip()
    with st.container(height=470, border=False, key="finder"):
        if query:
            results(query)
        else:
            tree(model, concept.id if concept and not concept.retired else None)

with view:
    if not concept:
        markup.tell(
            "Search for a concept, or click one in the tree." if len(model.ontology) else "This ontology is empty."
        )
        navigation.next_step("add", "Add a concept", primary=not len(model.ontology))
        st.stop()
    concept_view.heading(concept)
    if concept.retired:
        st.stop()
    views = {
        "Broader": lambda: concept_view.hypernyms(model, concept),
        "Narrower": lambda: concept_view.children(model, concept),
        "Is it a kind of…?": lambda: concept_view.question(model, concept),
        "Edit": lambda: editor.edit(workspace, concept),
        "Add beneath": lambda: adding.add_concept(workspace, "browse", concept.id),
    }
    fields.tabs("concept tab", views)
