"""What surrounds every page: the workspace's name, undo and redo, and messages."""

import gc
import threading

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from pages.widgets import editing, markup, navigation, session
from pages.widgets.markup import faint, html
from pages.widgets.visit import IS_DEMO, visit


def around(page: st.Page) -> None:
    # This floats above the page, so that nothing moves when a message comes or goes.
    with st.container(key="messages"):
        if workspace := session.current():
            editing.carry_out()
            session.begin_drawing(workspace)
    with st.container(key="announcement"):
        _announcement(page)
        navigation.follow_in_browser(page, session.library().key(workspace.path) if workspace else None)
    if workspace:
        with st.sidebar:
            _workspace_panel(workspace)
        editing.ask_about_concerns()
    try:
        page.run()
    finally:
        _free_old_models(workspace)


def explain(error: Exception) -> bool:
    """Show our own errors as plain messages. Returns whether the error is dealt with."""
    if isinstance(error, OrderSketchError):
        markup.tell(str(error), "error")
    return isinstance(error, OrderSketchError)


def ask_for_name(label: str, key: str) -> None:
    st.text_input(label, visit().author, key=key, width=360, on_change=lambda: visit().sign(st.session_state[key]))


def _announcement(page: st.Page) -> None:
    """Show the latest message, until it is closed, another edit is made or the page is left."""
    content = html("")
    if (announcement := st.session_state.get("announcement")) and announcement.is_for(page.title):
        words = html('<span id="{}">{}</span>', id(announcement), announcement.message)
        content = markup.callout(words + markup.action("close", "", "✕", "Close"), announcement.tone)
    markup.clickable(content, "announcement text", close=lambda _: st.session_state.pop("announcement", None))


def _workspace_panel(workspace: "osk.Workspace") -> None:
    log = workspace.log
    markup.show(html("<b>{}</b>", workspace.name))
    with st.container(horizontal=True):
        editing.turn("Undo", workspace.undo, "Undid", enabled=bool(log.done))
        editing.turn("Redo", workspace.redo, "Redid", enabled=bool(log.undone))
    markup.show(faint(f"Latest: {log.done[-1].summary}" if log.done else "No edits yet. Each is saved at once."))
    if not visit().author:
        ask_for_name("Your name, to sign edits", "first author")
    if IS_DEMO:
        st.caption("This is a demo. Your work is private, and is deleted soon after you leave. Enter no patient data.")


def _free_old_models(workspace: "osk.Workspace | None") -> None:
    """Collect garbage after a rebuild, since reference cycles in a page script's globals keep the old model alive."""
    state = workspace and (workspace.path, workspace.builds)
    if st.session_state.get("last drawn") != state:
        st.session_state["last drawn"] = state
        threading.Timer(0.1, gc.collect).start()
