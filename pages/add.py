"""Add one concept, or paste many."""

from pages.widgets import editor, navigation, session

navigation.heading("Add concepts", "Each gets an id of its own, and can be used at once.")
workspace = session.workspace()
navigation.tabs(
    "add tab",
    {
        "One concept": lambda: editor.add_concept(workspace, None),
        "Paste many rows": lambda: editor.grid(workspace),
    },
)
