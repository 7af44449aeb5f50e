"""The pages, and the ways from one to another."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

# By file name: the title and the icon.
_PAGES = {
    "home": ("Home", "home"),
    "loops": ("Loops", "sync_problem"),
    "browse": ("Browse and edit", "account_tree"),
    "add": ("Add concepts", "add_circle"),
    "checks": ("Checks", "fact_check"),
    "code_lists": ("Code lists", "list_alt"),
    "embeddings": ("Embeddings", "show_chart"),
    "notes": ("Notes", "clinical_notes"),
    "similarity": ("Similarity", "compare_arrows"),
    "merge": ("Merge", "merge"),
    "release": ("New release", "upgrade"),
    "history": ("History", "history"),
    "download": ("Download", "download"),
}


def page(name: str) -> StreamlitPage:
    title, icon = _PAGES[name]
    script = Path(__file__).parent.parent / f"{name}.py"
    return st.Page(script, title=title, icon=f":material/{icon}:", url_path=name, default=name == "home")


def menu() -> list[StreamlitPage]:
    return [page(name) for name in _PAGES]


def heading(title: str, purpose: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)


def next_step(name: str, label: str, *, primary: bool = True) -> None:
    if st.button(label, type="primary" if primary else "secondary", icon=f":material/{_PAGES[name][1]}:"):
        st.switch_page(page(name))


def tabs(key: str, views: Mapping[str, Callable[..., None]], *arguments: object) -> None:
    """Tabs of which only the open one is computed."""
    for tab, draw in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw(*arguments)


def open_concept(id: str) -> NoReturn:
    st.session_state["concept"] = id
    st.switch_page(page("browse"), query_params={"concept": id})
