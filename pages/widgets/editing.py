"""How every page saves an edit: a loop that it would make is shown first, and the outcome is announced."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from ordersketch_core.errors import OrderSketchError
from pages.widgets import markup, session

if TYPE_CHECKING:
    from ordersketch_core import Ontology

Edit = Callable[[], object]


def button(label: str, edit: Edit, *then_clear: str, primary: bool = True, key: str | None = None) -> None:
    st.button(label, key=key, type="primary" if primary else "secondary", on_click=attempt, args=(edit, *then_clear))


def attempt(edit: Edit, *then_clear: str) -> None:
    try:
        effects = session.workspace().preview(edit)
    except OrderSketchError as error:
        session.announce(str(error), "error")
        return
    if effects.new_loop:
        st.session_state["unconfirmed"] = (
            effects.ontology,
            effects.new_loop,
            partial(save, edit, *then_clear),
        )
    else:
        save(edit, *then_clear)


def save(edit: Edit, *then_clear: str) -> None:
    """Only if the edit worked are the named fields emptied, and the note that went with it."""
    workspace = session.workspace()
    count = len(workspace.log.entries)
    try:
        edit()
    except OrderSketchError as error:
        session.announce(str(error), "error")
        return
    entries = workspace.log.entries[count:]
    session.announce(f"{entries[-1].summary}." if entries else "Nothing needed changing.")
    for key in (*then_clear, "why"):
        st.session_state[key] = ""


def ask_about_new_loop() -> None:
    if unconfirmed := st.session_state.pop("unconfirmed", None):
        st.dialog("This would make a loop")(_confirm)(*unconfirmed)


def _confirm(ontology: "Ontology", cycle: list[tuple[str, str]], save_anyway: Callable[[], None]) -> None:
    from pages.widgets import cycles

    markup.show(f"“{ontology.label(cycle[0][0])}” would end up as a kind of itself. Nothing is saved yet.")
    cycles.show(ontology, cycle, cycle[0], "new loop")
    with st.container(horizontal=True):
        if st.button("Do not save", type="primary") | st.button("Save it anyway", on_click=save_anyway):
            st.rerun()
