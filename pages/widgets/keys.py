"""Choices and actions that each have a key, for work that is done hundreds of times. A page has one such panel."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from pages.widgets.markup import html, joined

_SCRIPT = Path(__file__).with_name("keys.js").read_text("utf-8")


def choices(rows: Iterable[tuple[str, Markup]]) -> Markup:
    """Values and what is shown for each. Digits, arrows or a click choose one, with no wait for the server."""
    template = '<div role="radio" data-key="{0}" data-choice="{1}"><kbd>{0}</kbd><div>{2}</div></div>'
    listed = joined(html(template, digit, value, content) for digit, (value, content) in enumerate(rows, 1))
    return html('<div role="radiogroup" aria-label="Concepts">{}</div>', listed)


def button(key: str, label: str, action: str = "", *, needs_choice: bool = False, opens: str = "") -> Markup:
    """The cursor goes to the text box in the container whose key is "box-" and `opens`."""
    template = '<button data-key="{}" data-act="{}" data-opens="{}" {}><kbd>{}</kbd> {}</button>'
    return html(template, key.lower(), action, opens, "data-needs-choice" if needs_choice else "", key, label)


def buttons(*all: Markup) -> Markup:
    return html('<div class="osk-keys">{}</div>', joined(all))


def panel(content: Markup, subject: str, act: Callable[..., object], about: Sequence[str], chosen: str = "") -> None:
    """Show choices and buttons. A press calls `act` with its action, the chosen value, and `about` as it was shown.

    When `subject` changes, the choice starts again from `chosen`, and presses are ignored until it can have been read.
    """

    def handle() -> None:
        if press := st.session_state["keys"].get("act"):
            act(press["action"], press["chosen"], *press["about"])

    root = '<div class="osk osk-panel" tabindex="-1"></div>'
    component = st.components.v2.component("keys", html=root, js=_SCRIPT, isolate_styles=False)
    data = {"content": str(content), "subject": subject, "about": list(about), "chosen": chosen}
    component(data=data, key="keys", on_act_change=handle)
