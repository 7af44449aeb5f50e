"""Which workspace this browser tab has open, and how it learns what came of an action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from ordersketch_core.base import listening
from ordersketch_core.workspace import Library
from pages.widgets import fields, markup, navigation
from pages.widgets.visit import IS_DEMO, visit

if TYPE_CHECKING:
    from ordersketch_core.workspace import Draft

T = TypeVar("T")

_PATIENCE = 0.4  # seconds before a job shows its progress


class Shown(NamedTuple):
    draft: "Draft"
    position: str


@dataclass
class Announcement:
    message: str
    tone: markup.Tone
    page: str = ""

    def is_for(self, page: str) -> bool:
        """Whether to show it on this page. The first page to ask claims it, and it expires once another asks."""
        self.page = page if self.page in ("", page) else "none"
        return self.page == page


def library() -> Library:
    return visit().library


def current() -> "osk.Workspace | None":
    visitor = visit()
    linked = st.query_params.get("workspace", "")
    if linked and linked != st.session_state.get("linked"):  # the address changed, as it does by Back
        if not (path := library().path(linked)) and not IS_DEMO:
            st.session_state["workspace"] = None
            announce("The workspace in this address is no longer on this computer.", "error")
        elif path and path != st.session_state.get("workspace"):
            st.session_state.clear()
            st.session_state["workspace"] = path
        st.session_state["linked"] = linked
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = visitor.first_workspace()
    path = st.session_state["workspace"]
    if not path:
        return None
    try:
        return visitor.open(path)
    except OrderSketchError as error:
        st.session_state["workspace"] = None
        unsaved = " Your edit was not saved." if st.session_state.pop("request", None) else ""
        announce(f"{error}{unsaved}", "error")
        return None


def begin_drawing(workspace: "osk.Workspace") -> None:
    position = workspace.position  # read before the draft, so another tab's edit in between makes the page stale
    has_moved = "shown" in st.session_state and shown().position != position
    is_explained = (announcement := st.session_state.get("announcement")) and not announcement.page
    if has_moved and not is_explained:
        announce("The workspace was changed elsewhere. This page now shows it as it is.", "info")
    st.session_state["shown"] = Shown(workspace.draft, position)


def shown() -> Shown:
    """The state of the workspace that this page is drawn from."""
    return st.session_state["shown"]


def workspace() -> "osk.Workspace":
    """The tab's workspace. Without one, the page says what to do and ends."""
    if not (found := current()):
        markup.tell("No ontology is open yet. Open a sample or a file of your own first.")
        navigation.next_step("home", "Open an ontology")
        st.stop()
    return found


def relation() -> str:
    """The relation that was chosen for the embeddings, if the ontology still has it."""
    chosen = fields.Field("relation", "is_a").value
    return chosen if chosen in workspace().ontology.relations else "is_a"


def switch_to(path: Path | None) -> None:
    """Open another workspace, and forget what was chosen and typed for the last."""
    st.session_state.clear()
    st.session_state["workspace"] = path
    st.query_params.from_dict({"workspace": library().key(path)} if path else {})


def announce(message: str, tone: markup.Tone = "success") -> None:
    """Leave a message for the next page that is drawn."""
    st.session_state["announcement"] = Announcement(message, tone)


def remembered(name: str, inputs: object, compute: Callable[[], T]) -> T:
    """Cache one result under `name`, in this tab's memory only. It is computed again when `inputs` change."""
    key = f"remembered {name}"
    if key not in st.session_state or st.session_state[key][0] != inputs:
        st.session_state.pop(key, None)
        st.session_state[key] = inputs, compute()
    return st.session_state[key][1]


@contextmanager
def working() -> Iterator[None]:
    """Show the progress of whatever takes long inside."""
    place, started = st.empty(), monotonic()

    def show(step: str, fraction: float | None) -> None:
        if monotonic() - started > _PATIENCE:
            place.progress(min(fraction or 0.0, 1.0), f"{step}…")

    with listening(show), st.spinner("Working…", show_time=True):
        yield
    place.empty()
