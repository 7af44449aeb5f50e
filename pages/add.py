"""Add one concept, or paste many."""

import streamlit as st

from pages.widgets import editor, navigation, session

st.title("Add concepts")
workspace = session.workspace()
navigation.tabs(
    "add tab",
    {
        "One concept": lambda: editor.add_concept(workspace, None),
        "Paste many rows": lambda: editor.grid(workspace),
    },
)
