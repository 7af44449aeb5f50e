"""Where two sides disagree on a concept: what each says, and what each choice would change."""

import streamlit as st
from markupsafe import Markup

from ordersketch_core import Workspace
from ordersketch_core.workspace import (
    Choice,
    Conflict,
    Sides,
    all_quoted,
    change_sentence,
    is_told,
    quoted,
    waiting_by_kind,
    ways_to_settle,
)
from pages.widgets import editing, lists, markup, session
from pages.widgets.markup import faint, html

_ON_A_PAGE = 10
_IN_VIEW, _MOST_SENTENCES = 8, 100


def show(workspace: Workspace, sides: Sides) -> None:
    edits, links = waiting_by_kind(session.shown().draft)
    _section(workspace, "Edits that wait for your decision", edits, sides)
    _link_section(workspace, links, sides)


def show_links(workspace: Workspace, sides: Sides) -> None:
    _, links = waiting_by_kind(session.shown().draft)
    _link_section(workspace, links, sides)


def _link_section(workspace: Workspace, links: dict[str, Conflict], sides: Sides) -> None:
    note = "The merge left these out, to keep this workspace’s order. Add any that you agree with, or none."
    _section(workspace, "Links that another ontology suggests", links, sides, note)


def _section(workspace: Workspace, title: str, waiting: dict[str, Conflict], sides: Sides, note: str = "") -> None:
    if not waiting:
        return
    st.subheader(f"{title}: {len(waiting):,}", anchor=False)
    if note:
        st.caption(note)
    page = lists.page_of(list(waiting.items()), title, _ON_A_PAGE)
    cards = (_card(workspace, key, conflict, sides) for key, conflict in page)
    editing.table(markup.joined(cards), title, workspace.settle)


def _card(workspace: Workspace, key: str, conflict: Conflict, sides: Sides) -> Markup:
    draft = session.shown().draft
    choices = (
        html("<div>{}{}</div>", editing.action(label, key, choice), _outcome(workspace, key, conflict, choice))
        for choice, label in ways_to_settle(conflict, draft, sides).items()
    )
    return html(
        '<div class="osk-card"><p><b>{}</b> {}</p><p>{}</p><div class="osk-choices">{}</div></div>',
        markup.concept(conflict.id, conflict.label(draft)) if draft.has(conflict.id) else conflict.label(draft),
        faint(conflict.id if conflict.source else f"{conflict.id}, from edit {conflict.edit}"),
        conflict.reason(draft, sides),
        markup.joined(choices),
    )


def _outcome(workspace: Workspace, key: str, conflict: Conflict, choice: Choice) -> Markup:
    plan = workspace.plan(workspace.settle, key, choice)
    changes = list(filter(is_told, plan.net_changes))
    lines = [faint(change_sentence(plan.step.draft, change)) for change in changes[:_MOST_SENTENCES]] or [
        faint(_as_it_stands(conflict))
    ]
    lines += [faint(concern.text) for concern in plan.concerns if concern.kind == "loop"]
    if len(changes) > _MOST_SENTENCES:
        lines.append(faint(f"And {len(changes) - _MOST_SENTENCES:,} more, which History will list."))
    if len(changes) <= _IN_VIEW:
        return markup.bullets(lines)
    return html("<details><summary>{} changes</summary>{}</details>", f"{len(changes):,}", markup.bullets(lines))


def _as_it_stands(conflict: Conflict) -> str:
    draft = session.shown().draft
    if not draft.is_live(conflict.id):
        return "It stays retired."
    parents = all_quoted(draft, draft.live_parents(conflict.id))
    return f"It stays {quoted(draft, conflict.id)}, " + (f"under {parents}." if parents else "at the top.")
