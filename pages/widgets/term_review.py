"""Decide what texts mean, one at a time, by the keyboard alone."""

from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from ordersketch_core import TermMap, Workspace
from ordersketch_core.base import counted, some
from ordersketch_core.matching import folded
from pages.widgets import editing, fields, keys, markup, naming, session
from pages.widgets.forms import form
from pages.widgets.markup import badge, faint, html
from pages.widgets.pickers import search_box

REOPENED = fields.Field("terms reopened", "")  # a decided text, which comes before those that wait
SKIPPED = fields.Field[list[str]]("terms skipped", [])
_NEW = fields.Field("terms new concept", ("", ""))  # the text, and the chosen parent
_SEARCH = "terms search"
_MOST_BROADER = 3
_UNLIKELY = 0.1  # a lower score than this is pointed out; set by judgement


def one_at_a_time(workspace: Workspace, mapped: TermMap) -> None:
    if not (text := REOPENED.value or _next_text(mapped)):
        done = markup.callout("Every text is decided.", "success")
        onward = keys.buttons(keys.button("Enter", "Go on to the download", "finish"), keys.button("U", "Undo", "undo"))
        keys.panel(done + onward, "done", partial(_act, workspace), ["", session.shown().position])
        return
    with st.container(horizontal=True, vertical_alignment="center", key="box-search"):
        markup.show(_about(mapped, text))
        search = search_box("Search for another concept", f"{_SEARCH} {text}", "Type, then Enter").value.strip()
    with st.container():  # so that the panel keeps its place
        if _NEW.value[0] == text:
            _new_concept(workspace, *_NEW.value)
    with session.working():
        found = mapped.candidates(text, search=search)
    choices = keys.choices((row.id, _candidate(row)) for row in found.itertuples())
    nothing = markup.callout("No concept is like it. Search in other words, or mark it as having no match.")
    keys.panel(
        _actions() + (choices if len(found) else nothing),
        repr([text, *found["id"]]),
        partial(_act, workspace),
        [text, session.shown().position],
        "".join(found["id"][found["sure"]]),
    )


def _next_text(mapped: TermMap) -> str:
    """The most frequent that waits. Skipped ones come last, in the order that they were skipped."""
    waiting = mapped.waiting["text"]
    fresh = waiting[~waiting.index.isin(SKIPPED.value)]
    return next(iter(fresh[:1]), "") or next((waiting[key] for key in SKIPPED.value if key in waiting), "")


def _about(mapped: TermMap, text: str) -> Markup:
    key, terms = folded(text), mapped.terms
    facts = [f"In {counted(terms.distinct['count'][key], 'row')}."] if key in terms.distinct.index else []
    if others := terms.spellings["text"][terms.spellings.index == key].tolist()[1:]:
        facts.append(f"Also written {some([f'“{other}”' for other in others], most=3)}.")
    if key in SKIPPED.value:
        facts.append("You skipped it before.")
    warning = html("")
    if key in mapped.decisions.index:
        decision = mapped.decisions.loc[key]
        if decision["match"] == "undecided":
            warning = markup.callout(decision["reason"], "warning")
        else:
            facts.append(f"Decided so far: {', '.join(filter(None, decision[['match', 'label']]))}.")
    return html('<h2 class="osk-text">{}</h2>{}{}', text, faint(" ".join(facts)), warning)


def _candidate(row: Any) -> Markup:
    name = html("<b>{}</b> {}", naming.title(row.id), faint(row.id))
    if row.matched not in ("", row.label, row.id):
        name += faint(f" · matches “{row.matched}”")
    if row.sure:
        name += badge("sure")
    elif row.score < _UNLIKELY:
        name += faint(" · unlikely")
    place = f"A kind of: {' · '.join(row.broader[:_MOST_BROADER])}" if row.broader else "A top concept"
    return html("{}<br>{}", name, faint(place))


def _actions() -> Markup:
    return keys.buttons(
        keys.button("Enter", "Accept", "exact", needs_choice=True),
        keys.button("B", "Accept as broader", "broader", needs_choice=True),
        keys.button("X", "No match", "no match"),
        keys.button("Y", "Add as synonym", "synonym", needs_choice=True),
        keys.button("N", "New concept", "new", opens="name"),
        keys.button("/", "Search", opens="search"),
        keys.button("S", "Skip", "skip"),
        keys.button("U", "Undo", "undo"),
    ) + html('<p class="osk-hint" role="status">Choose a concept first: press its number, or click it.</p>')


def _act(workspace: Workspace, action: Any, id: str, text: str, position: str) -> None:
    def save(edit: editing.Edit) -> None:
        editing.submit(editing.Request(f"decide {text}", position, edit, then=_move_on))

    if action in ("exact", "broader"):
        save(partial(workspace.decide_terms, text, id, action))
    elif action == "no match":
        save(partial(workspace.decide_terms, text, None, action))
    elif action == "synonym":
        save(partial(workspace.map_as_synonym, text, id))
    elif action == "new":
        fields.put(_NEW.key, (text, id))
    elif action == "skip":
        if not REOPENED.value:
            fields.put(SKIPPED.key, [*(key for key in SKIPPED.value if key != folded(text)), folded(text)])
        _move_on()
    elif action == "undo":
        editing.take_turn("Undo", workspace.undo, "Undid", position)
    else:
        fields.put("terms tab", "Download")


def _new_concept(workspace: Workspace, text: str, parent: str) -> None:
    with st.container(border=True, key="box-name"), form("concept for", text) as own:
        if parent:
            markup.show(html("A new kind of <b>{}</b>.", naming.title(parent)))
        else:
            markup.show("A new top concept. To put it under another, choose that one below and press N again.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = fields.text("Name of the new concept", own.key("name"), text)
            parents = [parent] if parent else []
            editing.button(
                "Add concept",
                lambda: workspace.map_as_new_concept(text, parents, name.value),
                own.key(parent),
                then=_move_on,
            )
            st.button("Do not add it", on_click=fields.forget, args=(_NEW.key,), type="tertiary")


def _move_on(_: object = None) -> None:
    fields.forget(REOPENED.key, _NEW.key, _SEARCH)
