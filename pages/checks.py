"""What else is worth a look, with a repair in one click where one is safe."""

from functools import partial

import streamlit as st

from ordersketch_core.files import csv_bytes
from ordersketch_core.repair import CHECKS
from ordersketch_core.workspace import REPAIRS, repairable, repairable_in_bulk
from pages.widgets import editing, fields, lists, markup, naming, navigation, session
from pages.widgets.markup import html

ADVICE = {
    "undefined_parent": "Open each, and give it a name or merge it with the concept that was meant.",
    "retired_parent": "Such a link is ignored. With no replacement, open the concept and choose a parent.",
    "duplicate_label": "If the two mean the same, open one and merge them. If not, rename one.",
    "redundant_link": "Removing these changes no answer to “is it a kind of…?”.",
    "cut_off": "These lie outside the main hierarchy. Give each a parent, unless it is meant to stand alone.",
    "missing_link": "These are guesses from the names alone. Add only the links that are true.",
}


def repair_one(id: str, other_id: str) -> None:
    workspace.repair(kind, findings[(findings["id"] == id) & (findings["other_id"] == other_id)])


navigation.heading("Checks", "Things other than loops that are worth a look.")
workspace = session.workspace()
with session.working():
    found = {kind: workspace.model.findings(kind) for kind in CHECKS}
titles = {kind: f"{CHECKS[kind].title}: {len(rows):,}" for kind, rows in found.items()}
if not (kinds := [kind for kind, rows in found.items() if len(rows)]):
    markup.tell("All checks pass.", "success")
    markup.show(markup.bullets(titles.values()))
    st.stop()

kind = fields.radio(
    "Findings", "check", {kind: titles[kind] for kind in kinds}, horizontal=True, label_visibility="collapsed"
).value
findings = found[kind]
singly, in_bulk = repairable(kind, findings), repairable_in_bulk(workspace.ontology, kind, findings)
st.caption(ADVICE[kind])
with st.container(horizontal=True):
    lists.download("Download this list", partial(csv_bytes, findings), f"{kind}.csv")
    if len(in_bulk) > 1:
        label = (
            f"Repair all {len(in_bulk):,}" if len(in_bulk) == len(singly) else f"Repair the {len(in_bulk):,} safe ones"
        )
        editing.button(label, partial(workspace.repair, kind, in_bulk), f"repair {kind}")
rows = [
    (
        html(CHECKS[kind].sentence, *map(naming.link, (row.id, row.other_id, row.third_id))),
        editing.action(REPAIRS[kind], row.id, row.other_id) if row.Index in singly.index else "",
    )
    for row in lists.page_of(findings, kind).itertuples()
]
editing.table(markup.table(["Finding", ""], rows), f"findings {kind}", repair_one)
if passed := [CHECKS[kind].title.lower() for kind in CHECKS if kind not in kinds]:
    st.caption(f"Nothing found under: {', '.join(passed)}.")
