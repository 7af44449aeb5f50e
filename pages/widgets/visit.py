"""Whose workspaces a browser tab sees: the user's own, or in a demo a throwaway set of the visitor's."""

import os
from pathlib import Path

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import WorkspaceError
from ordersketch_core.files import author, set_author
from ordersketch_core.workspace import Library
from pages.widgets import demo

IS_DEMO = os.environ.get("ORDERSKETCH_DEMO") == "1"


class OwnVisit:
    @property
    def library(self) -> Library:
        return Library.of_user()

    @property
    def author(self) -> str:
        return author()

    def sign(self, name: str) -> None:
        set_author(name)

    def first_workspace(self) -> Path | None:
        """For a tab whose address names none: the one asked for at the start, else the latest."""
        if given := os.environ.get("ORDERSKETCH_OPEN"):
            return Path(given)
        return next((self.library.path(saved.key) for saved in self.library.saved()), None)

    def open(self, path: Path) -> "osk.Workspace":
        try:
            workspace = _shared_by_tabs(path)
            workspace.refresh()
            return workspace
        except WorkspaceError:  # its file may have been replaced by another workspace
            _shared_by_tabs.clear(path)
            return _shared_by_tabs(path)


def visit() -> OwnVisit | demo.DemoVisit:
    return demo.visit() if IS_DEMO else OwnVisit()


@st.cache_resource(max_entries=3, show_spinner="Opening the workspace…")
def _shared_by_tabs(path: Path) -> "osk.Workspace":
    return osk.Workspace.open(path)
