"""The demo's visitors. Each has throwaway workspaces, which outlast a dropped connection or a reload."""

import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import LimitError
from ordersketch_core.base import DEMO_GRACE_SECONDS, DEMO_VISITORS, DEMO_WORKSPACES
from ordersketch_core.workspace import Library
from pages.widgets.access import VISITOR_COOKIE


@dataclass
class DemoVisit:
    token: str
    folder: TemporaryDirectory[str] = field(default_factory=lambda: TemporaryDirectory(prefix="ordersketch-demo-"))
    author: str = ""
    connections: int = 0
    ending: threading.Timer | None = None  # runs while there is no connection
    _workspace: "osk.Workspace | None" = None

    @property
    def library(self) -> Library:
        return Library(Path(self.folder.name), DEMO_WORKSPACES)

    def sign(self, name: str) -> None:
        self.author = name.strip()

    def first_workspace(self) -> Path | None:
        if saved := self.library.saved():
            return self.library.path(saved[0].key)
        return self.library.create("Sample with loops", osk.read(osk.sample("clinical_with_loops.csv"))).path

    def open(self, path: Path) -> "osk.Workspace":
        if not self._workspace or self._workspace.path != path:
            self._workspace = osk.Workspace.open(path)
        self._workspace.author = self.author
        return self._workspace


_visits: dict[str, DemoVisit] = {}  # by token
_lock = threading.RLock()


def _disconnect(visit: DemoVisit) -> None:
    with _lock:
        visit.connections -= 1
        if not visit.connections:
            visit.ending = threading.Timer(DEMO_GRACE_SECONDS, _end, [visit])
            visit.ending.daemon = True
            visit.ending.start()


def _end(visit: DemoVisit) -> None:
    with _lock:
        if not visit.connections and _visits.get(visit.token) is visit:
            del _visits[visit.token]
            visit.folder.cleanup()


@st.cache_resource(scope="session", on_release=_disconnect, show_spinner=False)
def visit() -> DemoVisit:
    """This connection's visitor. A browser that keeps no cookie is known for as long as its tab is."""
    token = st.context.cookies.get(VISITOR_COOKIE) or st.session_state.setdefault("token", secrets.token_urlsafe())
    with _lock:
        if token not in _visits:
            if len(_visits) >= DEMO_VISITORS:
                raise LimitError("The demo is full. Try again in a few minutes.")
            _visits[token] = DemoVisit(token)
            st.session_state.pop("workspace", None)  # that of an earlier visit is gone
        found = _visits[token]
        found.connections += 1
        if found.ending:
            found.ending.cancel()
        return found
