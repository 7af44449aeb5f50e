"""A tree of concepts that sends the browser only the rows that are unfolded."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

import streamlit as st
from markupsafe import Markup

from pages.widgets import markup, naming, navigation
from pages.widgets.markup import action, html

if TYPE_CHECKING:
    import pandas as pd

    from ordersketch_core import Model

_PAGE = 50  # children shown at a time
_DEEPEST = 40
_ROW = '<div class="osk-row" style="padding-left:{}rem" aria-current="{}"><span>{}</span><span>{}</span></div>'


def tree(model: "Model", chosen: str | None) -> None:
    roots = model.roots()
    first_unfolded = dict.fromkeys(["", *roots["id"]] if len(roots) == 1 else [""], _PAGE)
    # How many children are shown of each unfolded concept. "" stands for the parent of the roots.
    shown: dict[str, int] = st.session_state.setdefault("unfolded", first_unfolded)
    if chosen and chosen != st.session_state.get("unfolded to"):
        st.session_state["unfolded to"] = chosen
        way = _way_down(model, roots, chosen, shown)
        st.session_state["way down"] = dict(pairwise(way))
        shown.update({id: shown.get(id, _PAGE) for id in way[:-1]})

    def toggle(id: str) -> None:
        if not shown.pop(id, None):
            shown[id] = _PAGE

    def rows(parent: str, children: "pd.DataFrame", path: tuple[str, ...]) -> Iterator[Markup]:
        indent = 0.9 * len(path)
        # The way to the chosen concept is shown even where it lies beyond the first page.
        on_the_way = children["id"] == st.session_state.get("way down", {}).get(parent)
        visible = children[(children.index < shown[parent]) | on_the_way]
        for child in visible.itertuples():
            can_unfold = child.children and child.id not in path and len(path) < _DEEPEST
            unfolded = can_unfold and child.id in shown
            arrow, title = ("▾", "Fold") if unfolded else ("▸", "Unfold")
            sign = action("toggle", child.id, arrow, title) if can_unfold else ""
            label = naming.link(child.id) + (markup.badge("loop") if child.in_loop else "")
            yield html(_ROW, indent, str(child.id == chosen).lower(), sign, label)
            if unfolded:
                yield from rows(child.id, model.children(child.id), (*path, child.id))
        if (hidden := len(children) - len(visible)) > 0:
            yield html(_ROW, indent, "false", "", action("more", parent, f"{hidden:,} more…"))

    markup.clickable(
        markup.joined(rows("", roots, ())),
        "tree",
        open=navigation.choose_concept,
        toggle=toggle,
        more=lambda id: shown.update({id: 4 * shown.get(id, _PAGE)}),
    )


def _way_down(model: "Model", roots: "pd.DataFrame", id: str, unfolded: Mapping[str, int]) -> list[str]:
    """From the top to a concept, by a parent that is unfolded already if it has one."""
    parent = next((parent for parent in model.parents(id)["id"] if parent in unfolded and parent != id), None)
    above = [parent or id, *model.hypernyms(parent or id)["id"]]
    tops = set(roots["id"][roots["id"].isin(above)])
    chain = model.chain(parent or id, next(top for top in above if top in tops))["id"].tolist()[::-1]
    return ["", *(chain[: chain.index(id)] if id in chain else chain), id]
