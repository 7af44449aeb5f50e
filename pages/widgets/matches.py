"""Review the proposed matches between the workspace and a second ontology."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ordersketch_core import Ontology, Workspace
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.merging.conflicts import Joins
from ordersketch_core.ontology import EXACT
from ordersketch_core.workspace import merges
from pages.widgets import editing, lists, markup, session
from pages.widgets.markup import action, faint, html

_MOST_HYPERNYMS = 7


def one_at_a_time(workspace: Workspace, second: Ontology, mappings: pd.DataFrame) -> None:
    standing = merges.standing(mappings)
    queue = mappings[standing.isin(["doubtful", "confident"])]
    if queue.empty:
        markup.tell("No match is left to review. Go on to “Preview and apply”.", "success")
        return
    doubtful, match = (standing == "doubtful").sum(), queue.iloc[0]
    if doubtful:
        markup.tell(f"Doubtful matches for you to decide: {doubtful:,}. Do these two mean the same?")
    else:
        markup.tell(
            f"None is doubtful. The other {len(queue):,} are joined unless you reject them, "
            "so you can go on to “Preview and apply”.",
            "success",
        )
    here, there = st.columns(2, border=True)
    with here:
        _side(workspace.model.hierarchy, match["subject_id"], "In this workspace", markup.concept)
    with there:
        hierarchy = session.remembered("second hierarchy", second, partial(Hierarchy, second))
        _side(hierarchy, match["object_id"], f"In {second.source.name}", lambda _, label: label)
    with st.container(horizontal=True, vertical_alignment="center"):
        _verdicts(workspace, queue[:1], "They are the same", "They differ")
        confidence = f"Confidence {match['confidence']:.0%}. " if pd.notna(match["confidence"]) else ""
        markup.show(faint(confidence + match["comment"]))


def many(workspace: Workspace, mappings: pd.DataFrame) -> None:
    titles = {
        "subject_label": "In this workspace",
        "object_label": "In the other",
        "confidence": "Confidence",
        "comment": "Evidence",
    }
    table = mappings[list(titles)].rename(columns=titles)
    table.insert(2, "Standing", merges.standing(mappings))
    key = f"matches {len(workspace.log.entries)}"
    if ticked := st.dataframe(table, hide_index=True, on_select="rerun", key=key, height=360).selection.rows:
        with st.container(horizontal=True):
            _verdicts(workspace, mappings.iloc[ticked], f"Accept the {len(ticked):,} ticked", "Reject them")
    else:
        st.caption("Tick rows to accept or reject many at once. Your decisions are remembered.")


def held_back(workspace: Workspace, joins: Joins) -> None:
    if (held := joins.held_back).empty:
        markup.tell("Every match fits the order of this workspace.", "success")
        return
    st.caption("These stay separate concepts, because joining them would change what this workspace says.")
    rows = [
        (
            html(
                "{} = {}<br>{}",
                markup.concept(row.subject_id, row.subject_label),
                row.object_label,
                faint(row.reason),
            ),
            action("overrule", row.Index, "Join anyway"),
        )
        for row in lists.page_of(held, "held back").itertuples()
    ]
    markup.clickable(
        markup.table(["Match", ""], rows),
        "held back",
        overrule=lambda row: editing.save(partial(merges.overrule, workspace, joins, int(row))),
    )


def _verdicts(workspace: Workspace, mappings: pd.DataFrame, yes: str, no: str) -> None:
    editing.button(yes, partial(merges.decide, workspace, mappings, "accepted"))
    editing.button(no, partial(merges.decide, workspace, mappings, "rejected"), primary=False)


def _side(hierarchy: Hierarchy, id: str, title: str, named: Callable[[str, str], object]) -> None:
    ontology = hierarchy.ontology
    if not (concept := ontology.concept(id)):
        return
    rows = hierarchy.above(np.array([ontology.row(concept.id)])).reached.items[1 : _MOST_HYPERNYMS + 1]
    broader = markup.joined((named(*row) for row in ontology.describe(rows).itertuples(index=False)), " · ")
    lines = [
        html("{}<h2>{}</h2>", faint(title), named(concept.id, concept.label)),
        html("<p>{} {}</p>", faint("A kind of:"), broader or "nothing"),
        html("<p>{}</p>", faint(" ".join([concept.definition, "; ".join(concept.facts.get(EXACT, ()))])[:400])),
    ]
    markup.clickable(markup.joined(lines), f"side {named is markup.concept}")
