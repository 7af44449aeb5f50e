"""Choose one of up to millions of concepts, by typing."""

from dataclasses import dataclass
from functools import partial
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ordersketch_core import EditError
from pages.widgets import fields, naming, session
from pages.widgets.fields import Field

if TYPE_CHECKING:
    from ordersketch_core import Model

_LARGE = 50_000  # concepts, whose words take a noticeable time to index
_SECONDS_TO_READ = 0.6  # a match shown for less than this before a click counts as unseen; set by judgement


@dataclass(frozen=True)
class Picked:
    typed: Field[str]
    searched: str  # the text that the matches on the page are for
    match: Field[str]
    shown_at: float

    @property
    def id(self) -> str | None:
        return self.match.value

    def confirmed(self) -> str | None:
        """For an edit: the match that was shown, or None if nothing is typed. It never takes one that was not seen."""
        if not (text := self.typed.value.strip()):
            return None
        if text == self.searched and self.id and monotonic() - self.shown_at > _SECONDS_TO_READ:
            return self.id
        draft = session.shown().draft
        if len(named := [text] if draft.is_live(text) else draft.named(text)) == 1:
            return named[0]
        if text == self.searched and not self.id:
            raise EditError(f"Nothing was saved, since “{text}” matches no concept. Correct it, or empty the box.")
        raise EditError(f"Nothing was saved yet. See which concept is shown for “{text}”, and press again.")

    def required(self, what: str) -> str:
        if not (id := self.confirmed()):
            raise EditError(f"Type the name of {what} first.")
        return id


def search_box(label: str, key: str, placeholder: str = "Type a name or an id") -> Field[str]:
    return fields.text(label, key, type="search", live="150ms", placeholder=placeholder)


def search(model: "Model", query: str, limit: int = 20) -> pd.DataFrame:
    """The first letters have matches enough, so the index for near ones is built while the rest is typed."""
    found = model.search(query, limit)
    if len(model.ontology) > _LARGE:
        session.remembered(
            "near index", model.hierarchy, Thread(target=model.namesakes, args=(query,), daemon=True).start
        )
    return found


def pick_concept(model: "Model", label: str, key: str) -> Picked:
    """Draw a search box and its live matches, with the best one selected. The widget's size never changes."""
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"picker {key}"):
        typed = search_box(label, key)
        query = typed.value.strip()
        found = session.remembered(f"{key} found", (model.hierarchy, query), partial(_live_matches, model, query))
        options = {id: f"Near match: {_option(id)}" if is_near else _option(id) for id, is_near in found.items()}
        nothing = "Nothing matches" if query else "Its matches come here"
        match = fields.select(
            f"{label}: matches",
            f"{key} match for {query}",
            options,
            None if all(found.values()) else fields.FIRST,  # a guess is never chosen unasked
            disabled=not options,
            placeholder="No such name. Choose a near match" if options else nothing,
            label_visibility="collapsed",
        )
    since = fields.Field(f"{key} shown since", (query, monotonic()))
    fields.put(since.key, since.value if since.value[0] == query else since.default)
    return Picked(typed, query, match, since.value[1])


def _live_matches(model: "Model", query: str) -> dict[str, bool]:
    """The ids that a search finds, and whether each is only near."""
    if not query:
        return {}
    found = search(model, query).query("not retired")
    return dict(zip(found["id"], found["near"], strict=True))


def _option(id: str) -> str:
    title = naming.title(id)
    return title if id in title else f"{title} · id {id}"
