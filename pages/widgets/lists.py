"""Long results: a page at a time, or as a file."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from ordersketch_core import EditError
from pages.widgets import fields, session

Rows = TypeVar("Rows", bound=Any)  # a DataFrame or a sequence


def page_of(rows: Rows, key: str, size: int = 50) -> Rows:
    if (pages := math.ceil(len(rows) / size)) <= 1:
        return rows
    with st.container(horizontal=True, vertical_alignment="center"):
        start = size * (fields.page_number(pages, f"{key} page") - 1)
        st.caption(f"{start + 1:,} to {min(start + size, len(rows)):,} of {len(rows):,}")
    return rows[start : start + size]


def tickable(table: Any, key: str) -> Callable[[], list[int]]:
    """Show a table whose rows can be ticked until the next edit. Returns a function that reads their positions."""
    ticked = fields.Field[list[int]](f"ticks {key} {session.shown().position}", [])
    st.dataframe(
        table,
        hide_index=True,
        height=min(360, 40 + 35 * len(table)),
        key=ticked.key,
        on_select=lambda: fields.put(ticked.key, st.session_state[ticked.key]["selection"]["rows"]),
        selection_default={"selection": {"rows": ticked.value}},
    )
    return lambda: ticked.value


def required(ticked: list[int]) -> list[int]:
    if not ticked:
        raise EditError("Tick at least one row first.")
    return ticked


def download(label: str, make: Callable[[], bytes], name: str, *, primary: bool = False) -> None:
    """Draw a download button. `make` is called only when it is clicked."""
    st.download_button(
        label,
        make,
        name,
        on_click="ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
    )
