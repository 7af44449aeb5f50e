"""What else is worth a look, with a repair in one click where one is safe."""

from functools import partial

import streamlit as st

from ordersketch_core.formats.table import csv_bytes
from ordersketch_core.hierarchy.checks import CHECKS
from ordersketch_core.workspace import repairs
from pages.widgets import editing, lists, markup, navigation, session
from pages.widgets.markup import action, concept, html

ADVICE = {
    "undefined_parent": "Open each, and give it a name or merge it with the concept that was meant.",
    "retired_parent": "Such a link is ignored. With no replacement, open the concept and choose a parent.",
    "duplicate_label": "If the two mean the same, open one and merge them. If not, rename one.",
    "redundant_link": "Removing these changes no answer to “is it a kind of…?”.",
    "cut_off": "These have no link to the main ontology. Give each a parent, unless it is meant to stand alone.",
    "missing_link": "These are guesses from the names alone. Add only the links that are true.",
}

navigation.heading("Checks", "Things other than loops that are worth a look.")
workspace = session.workspace()
with session.working():
    found = {kind: workspace.model.findings(kind) for kind in CHECKS}
titles = {kind: f"{CHECKS[kind].title}: {len(rows):,}" for kind, rows in found.items()}
if not (kinds := [kind for kind, rows in found.items() if len(rows)]):
    markup.tell("All checks pass.", "success")
    markup.show(markup.bullets(titles.values()))
    st.stop()

kind = st.radio("Findings", kinds, format_func=titles.__getitem__, horizontal=True, label_visibility="collapsed")
findings = found[kind]
repairable = repairs.repairable(kind, findings)
st.caption(ADVICE[kind])
rows = [
    (
        html(
            CHECKS[kind].sentence,
            concept(row.id, row.label),
            concept(row.other_id, row.other_label),
            concept(row.third_id, row.third_label),
        ),
        action("repair", row.Index, repairs.REPAIRS[kind]) if row.Index in repairable.index else "",
    )
    for row in lists.page_of(findings, kind).itertuples()
]
markup.clickable(
    markup.table(["Finding", ""], rows),
    f"findings {kind} {len(workspace.log.entries)}",
    repair=lambda row: editing.attempt(partial(repairs.repair, workspace, kind, findings.loc[[int(row)]])),
)
with st.container(horizontal=True):
    if kind in repairs.SAFE_IN_BULK and len(repairable) > 1:
        editing.button(f"Repair all {len(repairable):,}", partial(repairs.repair, workspace, kind, findings))
    lists.download("Download this list", partial(csv_bytes, findings), f"{kind}.csv")
if passed := [CHECKS[kind].title.lower() for kind in CHECKS if kind not in kinds]:
    st.caption(f"Nothing found under: {', '.join(passed)}.")
