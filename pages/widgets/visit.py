"""Whose workspaces a browser tab sees: the user's own, or in a demo a throwaway set of the visitor's."""

import os
import threading
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import limits
from ordersketch_core.errors import LimitError
from ordersketch_core.workspace import profile
from ordersketch_core.workspace.library import Library

SAMPLES = Path(__file__).parent.parent.parent / "sample_ontologies"
IS_DEMO = os.environ.get("ORDERSKETCH_DEMO") == "1"

_seats = threading.BoundedSemaphore(limits.DEMO_VISITORS)


class OwnVisit:
    @property
    def library(self) -> Library:
        return Library.of_user()

    @property
    def author(self) -> str:
        return profile.author()

    def sign(self, name: str) -> None:
        profile.set_author(name)

    def first_workspace(self) -> Path | None:
        """The one in the tab's link, else the one asked for at the start, else the latest."""
        if linked := self.library.path(st.query_params.get("workspace", "")):
            return linked
        if given := os.environ.get("ORDERSKETCH_OPEN"):
            return Path(given)
        return next((self.library.path(saved.key) for saved in self.library.saved()), None)

    def open(self, path: Path) -> "osk.Workspace":
        return _shared_by_tabs(path)


@dataclass
class DemoVisit:
    folder: TemporaryDirectory[str] = field(default_factory=lambda: TemporaryDirectory(prefix="ordersketch-demo-"))
    author: str = ""
    _workspace: "osk.Workspace | None" = None

    @property
    def library(self) -> Library:
        return Library(Path(self.folder.name), limits.DEMO_WORKSPACES)

    def sign(self, name: str) -> None:
        self.author = name.strip()

    def first_workspace(self) -> Path | None:
        return self.library.create("Sample with loops", osk.read(SAMPLES / "clinical_with_loops.csv")).path

    def open(self, path: Path) -> "osk.Workspace":
        if not self._workspace or self._workspace.path != path:
            self._workspace = osk.Workspace.open(path)
        self._workspace.author = self.author
        return self._workspace


def visit() -> OwnVisit | DemoVisit:
    return _demo_visit() if IS_DEMO else OwnVisit()


@st.cache_resource(max_entries=3, show_spinner="Opening the workspace…")
def _shared_by_tabs(path: Path) -> "osk.Workspace":
    return osk.Workspace.open(path)


def _leave(visit: DemoVisit) -> None:
    _seats.release()
    visit.folder.cleanup()


@st.cache_resource(scope="session", on_release=_leave, show_spinner=False)
def _demo_visit() -> DemoVisit:
    if not _seats.acquire(blocking=False):
        raise LimitError("The demo is full. Try again in a few minutes.")
    st.session_state.pop("workspace", None)  # that of an earlier connection is gone
    return DemoVisit()
