"""Choose one of up to millions of concepts, by typing."""

from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from ordersketch_core import Model


def search_box(label: str, key: str, placeholder: str = "Type a name or an id") -> str:
    typed = st.text_input(label, key=key, type="search", live="150ms", placeholder=placeholder, persist_state="session")
    return (typed or "").strip()


def pick_concept(model: "Model", label: str, key: str) -> str | None:
    """The id of the best live match for what was typed, or of another that the user then chooses."""
    if not (query := search_box(label, key)):
        return None
    found = model.search(query)
    found = found[~found["retired"]]
    if found.empty:
        st.caption("Nothing matches. Try fewer letters, or another word.")
        return None
    labels = dict(zip(found["id"], found["label"], strict=True))
    return st.selectbox(
        f"{label}: matches",
        list(labels),
        format_func=lambda id: f"{labels[id]} · id {id}" if labels[id] != id else id,
        key=f"{key} match for {query}",
        label_visibility="collapsed",
    )
