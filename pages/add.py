"""Add one concept, or paste many."""

from pages.widgets import adding, fields, navigation, session

navigation.heading("Add concepts", "Each gets an id of its own, and can be used at once.")
workspace = session.workspace()
fields.tabs(
    "add tab",
    {
        "One concept": lambda: adding.add_concept(workspace, "add"),
        "Paste many rows": lambda: adding.grid(workspace),
    },
    lazy=False,  # the grid sends a cell only once it loses focus, so it must stay drawn when the tab changes
)
