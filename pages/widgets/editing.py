"""How every page saves an edit: it is planned, its concerns are shown, and what was saved is announced."""

import json
import secrets
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

import streamlit as st
from markupsafe import Markup

from ordersketch_core import OrderSketchError, StalePlanError
from pages.widgets import fields, markup, session

if TYPE_CHECKING:
    from ordersketch_core import Plan

Edit = Callable[[], object]


@dataclass
class Request:
    """A click on something that saves. It outlives a run of the page, which the next click may cut short."""

    control: str  # what was clicked
    position: str  # of the workspace, on the page that was clicked
    edit: "Edit | Plan"
    seen: Collection[str] = ()  # the kinds of concern that the page itself has shown
    then: Callable[["Plan"], object] | None = None  # once it is saved
    plan: "Plan | None" = None
    is_confirmed: bool = False
    token: str = field(default_factory=secrets.token_hex)  # by which the choices on its concerns are kept
    lock: threading.Lock = field(default_factory=threading.Lock)


def button(
    label: str,
    edit: "Edit | Plan",
    key: str = "",
    *,
    seen: Collection[str] = (),
    then: Callable[["Plan"], object] | None = None,
    primary: bool = True,
) -> None:
    """Draw a button that saves an edit. `key` names its subject, so that a late click cannot hit the next one."""
    control = key or label
    request = Request(control, session.shown().position, edit, seen, then)
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.button(label, key=f"save {control}", type=kind, on_click=submit, args=(request,))


def action(label: str, *values: str) -> Markup:
    """A link in a `table` that saves an edit, which is given these values."""
    return markup.action("save", json.dumps([session.shown().position, *values]), label)


def table(content: Markup, key: str, edit: Callable[..., object], **handlers: Callable[[str], object]) -> None:
    """Show markup that holds `action` links. A click on one saves `edit`, called with that link's values."""

    def save(clicked: str) -> None:
        position, *values = json.loads(clicked)
        submit(Request(f"{key} {values}", position, lambda: edit(*values)))

    markup.clickable(content, key, save=save, **handlers)


def turn(label: str, undo_or_redo: Callable[[str], str], past_tense: str, *, enabled: bool) -> None:
    """Draw the Undo or the Redo button."""
    position = session.shown().position
    go = partial(take_turn, label, undo_or_redo, past_tense, position)
    icon = f":material/{label.lower()}:"
    st.button(label, key=f"save {label} {position}", icon=icon, disabled=not enabled, on_click=go)


def take_turn(label: str, undo_or_redo: Callable[[str], str], past_tense: str, position: str) -> None:
    if _is_new_click(label, position):
        try:
            session.announce(f"{past_tense}: {undo_or_redo(position)}.")
            st.session_state["last saved"] = (label, position)
        except OrderSketchError as error:
            session.announce(str(error), "error")


def carry_out() -> None:
    """Before a page is drawn: save what was asked for, unless it has concerns that no one has seen."""
    if not (request := st.session_state.get("request")):
        return
    try:
        with session.working(), request.lock:
            if not _saves(request):
                return
        session.announce(f"{request.plan.summary}.", "success" if request.plan else "info")
        if request.plan:
            st.session_state["last saved"] = (request.control, request.position)
            if request.then:
                request.then(request.plan)
    except OrderSketchError as error:
        session.announce(str(error), "error")
    except Exception:  # or every later page would fail the same way
        _dismiss()
        raise
    _dismiss()


def ask_about_concerns() -> None:
    if request := st.session_state.get("request"):
        st.dialog("Before this is saved", width="medium", on_dismiss=_dismiss)(_confirm)(request)


def _saves(request: Request) -> bool:
    """Plan the request, and save it unless a concern needs confirming first. Returns whether it is saved."""
    if request.plan is None:
        workspace = session.workspace()
        if workspace.position != request.position:
            raise StalePlanError(
                "The workspace had changed since this page was drawn, so nothing was saved. Look again."
            )
        request.plan = workspace.plan(request.edit) if callable(request.edit) else request.edit
    plan = request.plan
    if not (request.is_confirmed or all(concern.kind in request.seen for concern in plan.concerns)):
        return False
    if not plan.is_saved:
        plan.apply()
    return True


def _confirm(request: Request) -> None:
    from pages.widgets import plans

    assert request.plan is not None
    request.plan = plan = plans.with_choices(request.plan, f"concern {request.token}")
    with st.container(horizontal=True):
        is_open = not plan or any(concern.needs_answer for concern in plan.concerns)
        request.is_confirmed = st.button("Save it", type="primary", disabled=is_open) and not is_open
        is_dismissed = st.button("Do not save", on_click=_dismiss)
        if request.is_confirmed or is_dismissed:
            st.rerun()


def submit(request: Request) -> None:
    under_way = st.session_state.get("request")
    if not under_way and _is_new_click(request.control, request.position):
        st.session_state.pop("announcement", None)
        st.session_state["request"] = request


def _is_new_click(control: str, position: str) -> bool:
    """False for the second click of a double click, whose edit is saved already."""
    return st.session_state.get("last saved") != (control, position)


def _dismiss() -> None:
    st.session_state.pop("request", None)
    fields.forget("concern")
