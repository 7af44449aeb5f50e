"""Who changed what, when and why."""

from functools import partial

import streamlit as st

from ordersketch_core.files import csv_bytes
from ordersketch_core.workspace import REDO, UNDO, is_told
from pages.widgets import frame, lists, markup, navigation, plans, session
from pages.widgets.markup import action, badge, faint, html


@st.dialog("What this edit changed", width="medium")
def changes(number: int) -> None:
    entry = entries[number - 1]
    markup.show(html("<b>{}</b>", entry.summary))
    if "source" in entry.details:
        st.caption("These are your edits, as they were carried over to the release.")
    plans.changes(session.shown().draft, list(filter(is_told, entry.changes)), f"changes of {number}")


navigation.heading("History", "Who changed what, when and why.")
workspace = session.workspace()
history, entries = workspace.history(), workspace.log.entries
frame.ask_for_name("Your name, to sign your edits from now on", "author")
if history.empty:
    markup.tell("No edits yet. Each will be listed here, and can be undone even after a restart.")
    navigation.next_step("browse", "Browse and edit")
    st.stop()

rows = []
for row in lists.page_of(history, "history").itertuples():
    entry = entries[row.number - 1]
    is_undone = not row.in_force and entry.kind not in (UNDO, REDO)
    when = row.when.tz_convert(st.context.timezone or "UTC")
    rows.append(
        (
            row.number,
            html("{}<br>{}", f"{when.day} {when:%b %Y, %H:%M}", faint(row.who)),
            html("{}{}<br>{}", row.what, badge("undone") if is_undone else "", faint(row.why and f"Why: {row.why}")),
            action("show", row.number, "Its changes") if any(map(is_told, entry.changes)) else "",
        )
    )
markup.clickable(
    markup.table(["Edit", "When and who", "What and why", ""], rows),
    "history",
    show=lambda number: st.session_state.update({"edit to show": int(number)}),
)
lists.download("Download the history", partial(csv_bytes, history.astype({"when": str})), "history.csv")
if number := st.session_state.pop("edit to show", None):
    changes(number)
