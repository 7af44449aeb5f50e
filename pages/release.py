"""Move to a new release of the source, and keep the local edits."""

from functools import partial

import streamlit as st

from ordersketch_core import Ontology, Upgrade
from ordersketch_core.files import csv_bytes
from ordersketch_core.ontology import KINDS
from ordersketch_core.workspace import SIDES
from pages.widgets import conflicts, editing, fields, lists, markup, navigation, reading, session
from pages.widgets.markup import faint, html

HEADLINE_KINDS = KINDS[: KINDS.index("moved") + 1]


def own_edits(upgrade: Upgrade) -> None:
    rows = [
        (row.edit, html("{}<br>{}", row.summary, faint(row.label)), html("<b>{}</b><br>{}", row.status, row.reason))
        for row in lists.page_of(upgrade.edits, "carried edits").itertuples()
    ]
    if rows:
        markup.show(markup.table(["Edit", "What you did", "What becomes of it"], rows))


def release_notes(upgrade: Upgrade) -> None:
    rows = [
        (row.change, html("{}<br>{}", row.label, faint(row.id)), row.before, row.after)
        for row in lists.page_of(upgrade.release_notes, "release notes").itertuples()
    ]
    markup.show(markup.table(["Change", "Concept", "Before", "After"], rows) if rows else "It changes nothing.")


def preview(release: Ontology) -> None:
    with session.working():
        inputs = (release, session.shown().position)
        plan = session.remembered("upgrade", inputs, partial(workspace.plan, workspace.upgrade, release))
        upgrade: Upgrade = plan.result
        counts = upgrade.release_notes["change"].value_counts()
    markup.figures({kind.capitalize(): counts.get(kind, 0) for kind in HEADLINE_KINDS})
    for concern in plan.concerns:
        if concern.kind == "release":
            markup.tell(concern.text, "warning")
    statuses = [f"{status} ({count:,})" for status, count in upgrade.edits["status"].value_counts().items()]
    markup.tell(
        f"Your edits, concept by concept: {', '.join(statuses)}." if statuses else "You have no edits to carry over."
    )
    with st.container(horizontal=True):
        editing.button("Move to this release", plan, then=lambda _: reading.forget("release"))
        lists.download("Download the changes", partial(csv_bytes, upgrade.release_notes), "changes.csv")
    fields.tabs("release tab", {"Your edits": own_edits, "What the release changes": release_notes}, upgrade)


navigation.heading("New release", "Keep your edits when the ontology’s owners publish again.")
workspace = session.workspace()
with st.container():
    conflicts.show(workspace, SIDES)
markup.show(
    f"Open a newer release of “{workspace.name}” to see what would "
    "change, and what would become of each of your edits. The move can be undone."
)
if (release := reading.choose_ontology("The new release", "release")) is not None:
    preview(release)
