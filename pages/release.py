"""Move to a new release of the source, and keep the local edits."""

from functools import partial

import streamlit as st

from ordersketch_core import Ontology
from ordersketch_core.errors import counted, some
from ordersketch_core.formats.table import csv_bytes
from ordersketch_core.release_notes import KINDS
from ordersketch_core.workspace import settling
from ordersketch_core.workspace.replay import RETIRED
from ordersketch_core.workspace.upgrade import Upgrade
from pages.widgets import editing, lists, markup, navigation, reading, session
from pages.widgets.markup import action, faint, html


def held_edits() -> None:
    if not (waiting := settling.waiting(workspace)):
        return
    st.subheader(f"Edits that wait for your decision: {len(waiting):,}")
    rows = [
        (
            html(
                "<b>{}</b>: {}<br>{}", outcome.label, outcome.reason, faint(f"Edit {outcome.edit}: {outcome.summary}")
            ),
            action("apply", key, "Use the replacement" if outcome.status == RETIRED else "Keep mine")
            if settling.can_apply(outcome)
            else "",
            action("drop", key, "Follow the release"),
        )
        for key, outcome in list(waiting.items())[:200]
    ]
    markup.clickable(
        markup.table(["Your edit", "", ""], rows),
        "waiting",
        apply=lambda key: editing.attempt(partial(settling.settle, workspace, key, apply=True)),
        drop=lambda key: editing.attempt(partial(settling.settle, workspace, key, apply=False)),
    )


def preview(release: Ontology, upgrade: Upgrade) -> None:
    notes, edits = upgrade.release_notes, upgrade.edits
    counts = notes["change"].value_counts()
    for column, kind in zip(st.columns(5), KINDS, strict=False):
        column.metric(kind.capitalize(), f"{counts.get(kind, 0):,}", border=True)
    statuses = [f"{status} ({count:,})" for status, count in edits["status"].value_counts().items()]
    markup.tell(
        f"Your edits, concept by concept: {', '.join(statuses)}." if statuses else "You have no edits to carry over."
    )
    if loops := upgrade.new_loops:
        names = some([loop.hierarchy.ontology.label(loop.concepts[0]) for loop in loops[:5]], len(loops))
        markup.tell(f"{counted(len(loops), 'new loop')} to review afterwards, through: {names}.", "warning")
    with st.container(horizontal=True):
        if st.button("Move to this release", type="primary"):
            with session.working():
                editing.save(partial(workspace.upgrade, release))
            reading.forget("release")
            st.rerun()
        lists.download("Download the changes", partial(csv_bytes, notes), "changes.csv")
    mine, theirs = st.tabs(["Your edits", "What the release changes"])
    mine.dataframe(edits, hide_index=True)
    theirs.dataframe(notes[:10_000], hide_index=True)


navigation.heading("New release", "Keep your edits when the ontology’s owners publish again.")
workspace = session.workspace()
held_edits()
markup.show(
    f"Open a newer release of “{workspace.name}” to see what would "
    "change, and what would become of each of your edits. The move can be undone."
)
if (release := reading.choose_ontology("The new release", "release")) is not None:
    with session.working():
        upgrade = session.remembered(
            "upgrade", (release, workspace.ontology), partial(workspace.preview_upgrade, release)
        )
        preview(release, upgrade)
