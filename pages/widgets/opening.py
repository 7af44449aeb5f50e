"""The ways to open an ontology. Each makes a named workspace, or returns to one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.typing import UploadedFile

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from ordersketch_core.files import SQLITE_SIGNATURE, is_database
from ordersketch_core.workspace import Library, name_for
from pages.widgets import fields, markup, reading, session
from pages.widgets.markup import action
from pages.widgets.visit import IS_DEMO

_SAMPLES = {
    "Open the sample with loops": ("Sample with loops", "clinical_with_loops.csv"),
    "Open the clean sample": ("Clean sample", "clinical.csv"),
}


def choices() -> None:
    questions = st.container()  # about a chosen file; above the choices, where they are seen
    samples, own, empty = st.columns([3, 4, 3], border=True)
    with samples:
        st.markdown("**Try a sample**")
        for place, (label, (name, file)) in enumerate(_SAMPLES.items()):
            if st.button(label, type="secondary" if place or session.current() else "primary"):
                _start(lambda: session.library().create(name, osk.read(osk.sample(file))))  # noqa: B023
        st.caption("About 300 diseases and symptoms. Model-written, and not for clinical use.")
    with own:
        st.markdown("**Open your own**")
        chosen = reading.chooser("A spreadsheet, an ontology or a workspace", "source")
    with empty:
        st.markdown("**Start from nothing**")
        own_name = fields.text("Name", "new workspace", "My ontology")
        if st.button("Start an empty ontology"):
            _start(partial(session.library().create, own_name.value, None))
    if chosen:
        with questions:
            _open(chosen)
    if not IS_DEMO:
        with st.expander("Download a public ontology"):
            _downloads()
    _saved()


def _open(chosen: UploadedFile | str) -> None:
    library = session.library()
    if isinstance(chosen, str) and is_database(path := Path(chosen).expanduser()):
        _start(partial(osk.Workspace.open, path))
    elif not isinstance(chosen, str) and chosen.getvalue().startswith(SQLITE_SIGNATURE):
        if IS_DEMO:
            markup.tell("The demo opens ontology files, but no workspaces.", "error")
        else:
            _start(partial(library.adopt, name_for(chosen.name), chosen.getvalue()))
    elif (ontology := reading.read(chosen, "source")) is not None:
        _start(partial(library.create, name_for(ontology.source.name), ontology))


def _downloads() -> None:
    from ordersketch_core import download
    from ordersketch_core.files import DOWNLOADS

    st.caption("A click fetches the current release from its publisher. Nothing of yours is sent.")
    chosen = None
    with st.container(horizontal=True):
        for name, (title, url) in DOWNLOADS.items():
            chosen = name if st.button(title, icon=":material/download:", help=f"From `{url}`") else chosen
    if chosen:
        _start(lambda: session.library().create(DOWNLOADS[chosen].title, osk.read(download(chosen))))


def _saved() -> None:
    library = session.library()
    if not (saved := library.saved()):
        return
    st.subheader("Your workspaces")
    rows = [
        (
            action("switch", entry.key, entry.name),
            f"{entry.changed:%d %b %Y, %H:%M}",
            action("unlist", entry.key, "Take off this list")
            if entry.is_elsewhere
            else action("delete", entry.key, "Delete…"),
        )
        for entry in saved
    ]
    markup.clickable(
        markup.table(["Name", "Last changed", ""], rows),
        "saved",
        switch=lambda key: session.switch_to(library.path(key)),
        unlist=partial(_remove, library),
        delete=lambda key: st.session_state.update(deleting=key),
    )
    deleting = st.session_state.pop("deleting", None)
    if doomed := next((entry for entry in saved if entry.key == deleting), None):
        _confirm_deletion(doomed.key, doomed.name)


def _remove(library: Library, key: str) -> None:
    if library.path(key) == st.session_state.get("workspace"):
        session.switch_to(None)
    library.delete(key)


@st.dialog("Delete this workspace?")
def _confirm_deletion(key: str, name: str) -> None:
    markup.show(f"“{name}” and all its edits will be gone for good. The file that it came from is not touched.")
    with st.container(horizontal=True):
        if st.button("Keep it", type="primary"):
            st.rerun()
        if st.button("Delete for good"):
            _remove(session.library(), key)
            session.announce(f"Deleted “{name}”.")
            st.rerun()


def _start(make: Callable[[], "osk.Workspace"]) -> None:
    try:
        with session.working():
            workspace = make()
    except OrderSketchError as error:
        markup.tell(str(error), "error")
        return
    session.switch_to(workspace.path)
    st.rerun()
