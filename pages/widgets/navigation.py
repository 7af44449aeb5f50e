"""The pages, and the ways from one to another."""

from pathlib import Path
from time import monotonic
from typing import NoReturn

import streamlit as st

_HABITS = Path(__file__).with_name("habits.js").read_text("utf-8")
# By file name: the title and the icon.
_PAGES = {
    "home": ("Home", "home"),
    "loops": ("Loops", "sync_problem"),
    "browse": ("Browse and edit", "account_tree"),
    "add": ("Add concepts", "add_circle"),
    "map_terms": ("Map terms", "conversion_path"),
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


def page(name: str) -> st.Page:
    title, icon = _PAGES[name]
    script = Path(__file__).parent.parent / f"{name}.py"
    return st.Page(script, title=title, icon=f":material/{icon}:", url_path=name, default=name == "home")


def menu() -> list[st.Page]:
    return [page(name) for name in _PAGES]


def heading(title: str, purpose: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)


def next_step(name: str, label: str, *, primary: bool = True) -> None:
    if st.button(label, type="primary" if primary else "secondary", icon=f":material/{_PAGES[name][1]}:"):
        st.switch_page(page(name))


def follow_in_browser(page: st.Page, workspace: str | None) -> None:
    """Keep the URL such that a reload returns here, and start habits.js, which handles clicks and keys."""
    address = {"workspace": workspace} if workspace else {}
    address |= {"concept": chosen_concept()} if page.url_path == "browse" else {}
    component = st.components.v2.component("habits", js=_HABITS, isolate_styles=False)
    component(data={"address": address, "run": monotonic()}, key="habits")


def chosen_concept() -> str:
    """The concept in the URL, so that Back and Forward work; or else the last one chosen."""
    st.session_state["concept"] = st.query_params.get("concept", st.session_state.get("concept", ""))
    return st.session_state["concept"]


def choose_concept(id: str) -> None:
    st.query_params["concept"] = id


def open_concept(id: str) -> NoReturn:
    st.switch_page(page("browse"), query_params={"concept": id})
