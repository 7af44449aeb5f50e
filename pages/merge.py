"""Merge a second ontology into the workspace, with a person deciding the doubtful matches."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from ordersketch_core.base import counted
from ordersketch_core.files import file_from_bytes, sssom_bytes
from ordersketch_core.matching import describe_gains
from ordersketch_core.ontology import SYNONYM
from ordersketch_core.workspace import SIDES
from pages.widgets import (
    charts,
    conflicts,
    editing,
    fields,
    lists,
    markup,
    matches,
    navigation,
    reading,
    session,
)

METHODS = {"join": "Join the concepts", "link": "Link only", "terms": "Only borrow terms"}
EFFECTS = {
    "join": "Each match becomes one concept, and the other ontology’s remaining concepts and links are added.",
    "link": "Nothing is added or moved. Each matched concept is also found by the other ontology’s id.",
    "terms": "Nothing is added or moved. Each matched concept gains the other ontology’s terms for it.",
}


def choose_second() -> None:
    st.write("Choose the ontology to merge in. The order of this workspace’s own concepts is kept.")
    sample, own = st.columns([2, 3], border=True)
    with own:
        chosen = reading.chooser("The second ontology", "second ontology")
    second = reading.read(chosen, "second ontology") if chosen else None
    if sample.button("Try the ward’s sample list", type="primary"):
        second = osk.read(osk.sample("ward.csv"))
    sample.caption("It goes with the two samples. Model-written, and not for clinical use.")
    if second is not None:
        st.session_state["merging"] = second
        st.rerun()


def finish() -> None:
    st.session_state.pop("merging", None)
    fields.forget("merge")
    for key in ("second ontology", "bridge ontology"):
        reading.forget(key)


def preview(merge: osk.Merge) -> None:
    with session.working():
        merged = merge.merged
    markup.tell(f"{EFFECTS[merge.method]} Doubtful matches count only if you accept them.")
    counts = {
        "Matches": merge.match_count,
        "New concepts": len(merged) - len(first),
        "New links": len(merged.live_links) - len(first.live_links),
        "New terms": len(merged.facts(SYNONYM)) - len(first.facts(SYNONYM)),
    }
    markup.figures(counts)
    for notice in merged.notices[1:]:  # the first gives the counts
        markup.tell(notice, "warning")
    editing.button("Apply the merge", partial(workspace.merge, merge), f"merge {id(merged)}", then=lambda _: finish())
    if merge.method == "join":
        gains(merge)
        order(merged)
    elif merge.method == "terms":
        terms = merge.added_terms.rename(columns={"label": "Concept", "term": "New term", "scope": "Kind of synonym"})
        st.dataframe(terms, hide_index=True)


def gains(merge: osk.Merge) -> None:
    with session.working():
        gaining, gained = merge.gaining, merge.gained
    if gaining.empty:
        st.caption("No concept of this workspace gains a broader one.")
        return
    markup.tell(describe_gains(gaining, gained), "warning")
    left, right = st.columns(2)
    left.dataframe(gained.rename(columns={"label": "Broader concept", "count": "Gained by"}), hide_index=True)
    right.dataframe(gaining.rename(columns={"label": "Your concept", "count": "Broader ones gained"}), hide_index=True)


def order(merged: osk.Ontology) -> None:
    after = session.remembered("merged model", merged, partial(osk.build, merged, **workspace.settings()))
    if (more := len(after.loops) - len(workspace.model.loops)) > 0:
        markup.tell(f"There will be {counted(more, 'more loop')} to review.", "warning")
    for column, title, model in zip(st.columns(2), ("Before", "After"), (workspace.model, after), strict=True):
        if model.can_be_evaluated:
            with column:
                st.caption(f"**{title}:** how well the embeddings keep the order")
                charts.roc({"ratio": model.evaluate().scores()}, key=title)


def files(merge: osk.Merge) -> None:
    content = partial(sssom_bytes, merge.mappings, first, second)
    lists.download("Download the matches (SSSOM)", content, "matches.sssom.tsv")
    own, third = st.columns(2, border=True)
    with own:
        fields.files("Use matches from an SSSOM file instead", "merge matches")
    with third:
        bridge = reading.choose_ontology("A third ontology, whose synonyms help to find matches", "bridge ontology")
    if bridge is not fields.Field("merge bridge", None).value:
        fields.put("merge bridge", bridge)
        st.rerun()


def proposed_matches() -> pd.DataFrame:
    """The matches of an uploaded SSSOM file, or else those that `align` proposes."""
    bridge = fields.Field("merge bridge", None).value
    for upload in fields.Field[list[Any]]("merge matches", []).value:
        read = partial(osk.read_sssom, file_from_bytes(upload.name, upload.getvalue()), first, second)
        try:
            found, notices = session.remembered("matches", (first, second, upload.file_id), read)
        except OrderSketchError as error:
            fields.forget("merge matches")
            session.announce(str(error), "error")
            st.rerun()
        markup.show(markup.faint(f"The matches are those of {upload.name}. Under Files, you can remove it."))
        for notice in notices:
            markup.tell(notice, "warning")
        return found
    if bridge is not None:
        markup.show(markup.faint(f"{bridge.source.name} helps to find the matches. Under Files, you can remove it."))
    return session.remembered("matches", (first, second, bridge), partial(osk.align, first, second, bridge))


def review(method: str) -> None:
    with session.working():
        proposed = proposed_matches()
    state = (id(proposed), session.shown().position, method)
    previewed = partial(workspace.preview_merge, second, proposed, method=method)
    merge = session.remembered("merge preview", state, previewed)
    views = {
        "Review": lambda: matches.one_at_a_time(workspace, second, merge.mappings),
        "All matches": lambda: matches.many(workspace, merge.mappings),
        "Links left out": lambda: matches.set_aside(merge),
        "Preview and apply": lambda: preview(merge),
        "Files": lambda: files(merge),
    }
    fields.tabs("merge tab", views)


navigation.heading("Merge", "Bring in another ontology, or a ward’s own list.")
workspace = session.workspace()
if "merging" not in st.session_state:
    choose_second()
    conflicts.show_links(workspace, SIDES)
    st.stop()
first, second = workspace.ontology, st.session_state["merging"]
with st.container(horizontal=True, vertical_alignment="center"):
    markup.show(f"From {second.source.name}, {counted(len(second), 'concept')}:")
    method = fields.radio("Method", "merge method", METHODS, horizontal=True, label_visibility="collapsed").value
    st.button("Choose another", on_click=finish, type="tertiary")
review(method)
