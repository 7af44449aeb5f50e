"""What surrounds every page: the workspace's name, undo and redo, and messages."""

import gc
import threading
from functools import partial

import streamlit as st
from streamlit.navigation.page import StreamlitPage

import ordersketch_core as osk
from ordersketch_core.errors import OrderSketchError
from pages.widgets import editing, markup, session
from pages.widgets.markup import faint, html
from pages.widgets.visit import IS_DEMO, visit


def around(page: StreamlitPage) -> None:
    if workspace := session.current():
        if st.query_params.get("workspace") != workspace.path.stem:
            st.query_params["workspace"] = workspace.path.stem
        with st.sidebar:
            _workspace_panel(workspace)
            if not visit().author:
                ask_for_name("Your name, to sign edits", "first author")
            if IS_DEMO:
                st.caption(
                    "This is a demo. Your work is private, and is deleted when you leave. Enter no patient data."
                )
    with st.container(key="announcement_place"):
        if announcement := st.session_state.pop("announcement", None):
            markup.tell(*announcement)
    editing.ask_about_new_loop()
    try:
        page.run()
    finally:
        _free_old_models(workspace)


def _free_old_models(workspace: "osk.Workspace | None") -> None:
    """A page script's names form cycles, which keep its model alive. Collect them once the page is drawn."""
    state = workspace and (workspace.path, workspace.builds)
    if st.session_state.get("last drawn") != state:
        st.session_state["last drawn"] = state
        threading.Timer(0.1, gc.collect).start()


def explain(error: Exception) -> bool:
    """Show our own errors as plain messages. Returns whether the error is dealt with."""
    if isinstance(error, OrderSketchError):
        markup.tell(str(error), "error")
    return isinstance(error, OrderSketchError)


def ask_for_name(label: str, key: str) -> None:
    st.text_input(label, visit().author, key=key, width=360, on_change=lambda: visit().sign(st.session_state[key]))


def _workspace_panel(workspace: "osk.Workspace") -> None:
    log = workspace.log
    latest = f"Latest: {log.done[-1].summary}" if log.done else "No edits yet. Each is saved at once."
    markup.show(html("<b>{}</b><br>{}", workspace.name, faint(latest)))
    with st.container(horizontal=True):
        for label, turn, stack in (("Undo", workspace.undo, log.done), ("Redo", workspace.redo, log.undone)):
            st.button(
                label,
                icon=f":material/{label.lower()}:",
                disabled=not stack,
                on_click=editing.save,
                args=(partial(turn, stack[-1].number if stack else None),),
            )
