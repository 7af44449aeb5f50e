"""A tree of concepts that sends the browser only the rows that are unfolded."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import streamlit as st
from markupsafe import Markup

from pages.widgets import markup
from pages.widgets.markup import action, html

if TYPE_CHECKING:
    import pandas as pd

    from ordersketch_core import Model

_PAGE = 50  # children shown at a time
_DEEPEST = 40
_ROW = '<div class="osk-row" style="padding-left:{}rem" aria-current="{}"><span>{}</span><span>{}</span></div>'


def tree(model: "Model", chosen: str | None, on_open: Callable[[str], None]) -> None:
    roots = model.roots()
    first_unfolded = dict.fromkeys(["", *roots["id"][: 1 if len(roots) == 1 else 0]], _PAGE)
    shown: dict[str, int] = st.session_state.setdefault("unfolded", first_unfolded)  # children, by parent

    def toggle(id: str) -> None:
        if not shown.pop(id, None):
            shown[id] = _PAGE

    def rows(parent: str, children: "pd.DataFrame", path: tuple[str, ...]) -> Iterator[Markup]:
        indent = 0.9 * len(path)
        for child in children[: shown[parent]].itertuples():
            can_unfold = child.children and child.id not in path and len(path) < _DEEPEST
            unfolded = can_unfold and child.id in shown
            sign = action("toggle", child.id, *(("▾", "Fold") if unfolded else ("▸", "Unfold"))) if can_unfold else ""
            label = markup.concept(child.id, child.label) + (markup.badge("loop") if child.in_loop else "")
            yield html(_ROW, indent, str(child.id == chosen).lower(), sign, label)
            if unfolded:
                yield from rows(child.id, model.children(child.id), (*path, child.id))
        if (hidden := len(children) - shown[parent]) > 0:
            yield html(_ROW, indent, "false", "", action("more", parent, f"{hidden:,} more…"))

    markup.clickable(
        markup.joined(rows("", roots, ())),
        "tree",
        open=on_open,
        toggle=toggle,
        more=lambda id: shown.update({id: 4 * shown.get(id, _PAGE)}),
    )
