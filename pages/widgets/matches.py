"""Review the proposed matches between the workspace and a second ontology."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ordersketch_core import Merge, Ontology, Workspace
from ordersketch_core.base import counted
from ordersketch_core.hierarchy import Hierarchy
from ordersketch_core.matching import standing
from ordersketch_core.ontology import EXACT
from pages.widgets import editing, lists, markup, naming, session
from pages.widgets.markup import faint, html
from pages.widgets.pickers import pick_concept

_MOST_HYPERNYMS = 7


def one_at_a_time(workspace: Workspace, second: Ontology, mappings: pd.DataFrame) -> None:
    standings = standing(mappings)
    queue = mappings[standings.isin(["doubtful", "confident"])]
    if queue.empty:
        markup.tell("No match is left to review. Go on to “Preview and apply”.", "success")
        return
    doubtful, match = (standings == "doubtful").sum(), queue.iloc[0]
    if doubtful:
        markup.tell(f"Doubtful matches for you to decide: {doubtful:,}. Do these two mean the same?")
    else:
        markup.tell(
            f"None is doubtful. The other {len(queue):,} count unless you reject them, "
            "so you can go on to “Preview and apply”.",
            "success",
        )
    answers = st.container(horizontal=True, vertical_alignment="center")  # above what varies in height
    here, there = st.columns(2, border=True)
    with here:
        _side(workspace.model.hierarchy, match["subject_id"], "In this workspace", lambda id, _: naming.link(id))
    with there:
        hierarchy = session.remembered("second hierarchy", second, partial(Hierarchy, second))
        _side(hierarchy, match["object_id"], f"In {second.source.name}", lambda _, label: label)
    with answers:
        pair = f"{match['subject_id']} {match['object_id']}"
        _verdicts(workspace, lambda: queue[:1], pair, "They are the same", "They differ")
        confidence = f"Confidence {match['confidence']:.0%}. " if pd.notna(match["confidence"]) else ""
        markup.show(faint(confidence + match["comment"]))
    _another_concept(workspace, queue[:1], pair)


def many(workspace: Workspace, mappings: pd.DataFrame) -> None:
    titles = {
        "subject_label": "In this workspace",
        "object_label": "In the other",
        "confidence": "Confidence",
        "comment": "Evidence",
    }
    table = mappings[list(titles)].rename(columns=titles)
    table.insert(2, "Standing", standing(mappings))
    table.insert(1, "Its id", mappings["subject_id"])
    table.insert(3, "The other’s id", mappings["object_id"])
    ticked = lists.tickable(table, f"matches {hash(tuple(mappings['subject_id'] + mappings['object_id']))}")
    with st.container(horizontal=True):
        accept = f"Accept the {len(ticked()):,} ticked"
        _verdicts(workspace, lambda: mappings.iloc[lists.required(ticked())], "ticked", accept, "Reject them")
    st.caption("Tick rows to accept or reject many at once. Your decisions are remembered.")


def set_aside(merge: Merge) -> None:
    if merge.method != "join":
        markup.tell("This method takes no links from the other ontology.")
        return
    with session.working():
        links = merge.set_aside
    if links.empty:
        markup.tell("Every link of the other ontology fits the order of this workspace.", "success")
        return
    markup.tell(
        f"{counted(len(links), 'link')} would change what this workspace says, and will be left out. "
        "After the merge, you can add any that you agree with. One that looks absurd may point to a wrong match."
    )
    rows = [
        (naming.link(row.child_id), row.parent_label, faint(row.reason))
        for row in lists.page_of(links, "set aside").itertuples()
    ]
    markup.clickable(markup.table(["Concept", "Said to be a kind of", "Why it is left out"], rows), "set aside")


def _another_concept(workspace: Workspace, match: pd.DataFrame, pair: str) -> None:
    picked = pick_concept(workspace.model, "Or is it another concept of this workspace?", f"merge other {pair}")

    def redirect() -> None:
        workspace.redirect_mappings(match, picked.required("the concept that is meant"))

    editing.button("It is this one", redirect, f"redirect {pair}", primary=False)


def _verdicts(workspace: Workspace, mappings: Callable[[], pd.DataFrame], key: str, yes: str, no: str) -> None:
    editing.button(yes, lambda: workspace.decide_mappings(mappings(), "accepted"), f"accept {key}")
    editing.button(no, lambda: workspace.decide_mappings(mappings(), "rejected"), f"reject {key}", primary=False)


def _side(hierarchy: Hierarchy, id: str, title: str, named: Callable[[str, str], object]) -> None:
    ontology = hierarchy.ontology
    if not (concept := ontology.find(id)):
        return
    rows = hierarchy.above(np.array([ontology.row(concept.id)])).reached.items[1:]
    nearest = [named(*row) for row in ontology.describe(rows[:_MOST_HYPERNYMS]).itertuples(index=False)]
    more = [f"and {len(rows) - len(nearest):,} more"] if len(rows) > len(nearest) else []
    broader = markup.joined([*nearest, *more], " · ")
    lines = [
        html("{}<h2>{}</h2>", faint(f"{title}: {concept.id}"), named(concept.id, concept.label)),
        html("<p>{} {}</p>", faint("A kind of:"), broader or "nothing"),
        html("<p>{}</p>", faint(" ".join([concept.definition, "; ".join(concept.facts.get(EXACT, ()))]))),
    ]
    markup.clickable(markup.joined(lines), f"side {title}")
