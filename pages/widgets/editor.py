"""Forms that edit a concept."""

from functools import partial

import streamlit as st

from ordersketch_core import Workspace
from ordersketch_core.ontology import Concept
from pages.widgets import markup, session
from pages.widgets.markup import action
from pages.widgets.pickers import pick_concept


def add_concept(workspace: Workspace, parent: Concept | None) -> None:
    st.text_input("Name of the new concept", key="new label", persist_state="session")

    def add() -> None:
        label = st.session_state["new label"]
        st.session_state["concept"] = workspace.add_concept(None, label, [parent.id] if parent else [])

    st.button(
        "Add concept", type="primary", on_click=partial(session.attempt, add, then_clear=("new label",))
    )


def parents(workspace: Workspace, concept: Concept) -> None:
    rows = [
        (markup.concept(row.id, row.label), action("remove", row.id, "Remove"))
        for row in workspace.model.parents(concept.id).itertuples()
    ]
    markup.clickable(
        markup.table(["Parent", ""], rows),
        "parents",
        remove=lambda parent: session.attempt(partial(workspace.remove_link, concept.id, parent)),
    )
    if parent := pick_concept(workspace.model, "Add a parent", "new parent"):
        add = partial(workspace.add_link, concept.id, parent)
        st.button(
            "Add parent", type="primary", on_click=partial(session.attempt, add, then_clear=("new parent",))
        )
