"""Long results: a page at a time, or as a file."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    import pandas as pd


def page_of(rows: "pd.DataFrame", key: str, size: int = 50) -> "pd.DataFrame":
    if (pages := math.ceil(len(rows) / size)) <= 1:
        return rows
    start = size * (st.pagination(pages, key=f"{key} of {pages}") - 1)
    return rows[start : start + size]


def download(label: str, make: Callable[[], bytes], name: str, *, primary: bool = False) -> None:
    """The file is made only when it is asked for."""
    st.download_button(
        label,
        make,
        name,
        on_click="ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
    )
