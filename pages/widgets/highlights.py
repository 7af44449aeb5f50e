"""A note with its mentions marked."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from pages.widgets import markup
from pages.widgets.markup import action, html

STATUSES = {
    "affirmed": "affirmed",
    "negated": "negated",
    "uncertain": "uncertain",
    "relative": "about a relative",
}

_MOST_CHARACTERS = 50_000


def sentence(mention: Any) -> Markup:
    """A mention's sentence, in which its words lead to its concept."""
    before, words, after = mention.sentence.partition(mention.text)
    return html("{}<b>{}</b>{}", before, action("open", mention.id, words, mention.label), after)


def note(text: str, mentions: pd.DataFrame, on_select: Callable[[str], object]) -> None:
    """Of mentions that overlap, the first and longest is marked. The status is a word as well as a colour."""
    parts: list[object] = []
    at = 0
    for mention in mentions[mentions["end"] <= _MOST_CHARACTERS].itertuples():
        if mention.start >= at:
            words = action("open", mention.id, text[mention.start : mention.end], mention.label)
            parts += [text[at : mention.start], html('<mark class="osk-{}">{}</mark>', mention.status, words)]
            at = mention.end
    content = html('<div class="osk-note" data-selectable>{}{}</div>', markup.joined(parts), text[at:_MOST_CHARACTERS])
    markup.clickable(content, "note view", select=on_select)
    if len(text) > _MOST_CHARACTERS:
        st.caption(f"The first {_MOST_CHARACTERS:,} characters are shown. All are tagged.")
