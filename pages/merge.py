"""Merge a second ontology into the workspace, with a person deciding the doubtful matches."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from ordersketch_core.base import counted
from ordersketch_core.files import file_from_bytes, sssom_bytes
from ordersketch_core.ontology import SYNONYM
from pages.widgets import (
    charts,
    editing,
    fields,
    lists,
    markup,
    matches,
    navigation,
    reading,
    session,
)

METHODS = {"join": "Join the concepts that mean the same", "terms": "Only borrow its terms, as related words"}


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
    merged = merge.merged
    counts = {
        "New concepts": len(merged) - len(first),
        "New links": len(merged.live_links) - len(first.live_links),
        "New terms": len(merged.facts(SYNONYM)) - len(first.facts(SYNONYM)),
    }
    markup.figures(counts)
    editing.button("Apply the merge", partial(workspace.merge, merge), f"merge {id(merged)}", then=lambda _: finish())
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


def join() -> None:
    with session.working():
        proposed = proposed_matches()
    state = (id(proposed), session.shown().position)
    merge = session.remembered("merge preview", state, partial(workspace.preview_merge, second, proposed))

    def result() -> None:
        with session.working():
            notices = " ".join(merge.merged.notices)
        markup.tell(f"Preview: {notices} Doubtful matches are joined only if you accept them.")
        preview(merge)

    views = {
        "Review": lambda: matches.one_at_a_time(workspace, second, merge.mappings),
        "All matches": lambda: matches.many(workspace, merge.mappings),
        "Held back": lambda: matches.held_back(workspace, merge),
        "Preview and apply": result,
        "Files": lambda: files(merge),
    }
    fields.tabs("merge tab", views)


def borrow_terms() -> None:
    st.caption(
        "Concepts gain the terms of entries that share words with them. "
        "These are marked as related, and stay out of exact answers."
    )
    if not len(second.facts(SYNONYM)):
        markup.tell("The paper’s test needs synonyms, and the second ontology has none.", "warning")
    only_matched = fields.toggle(
        "Keep only the concepts that gain terms, in a new workspace", "merge only matched"
    ).value
    borrow = partial(workspace.preview_merge, second, related_terms=True, only_matched=only_matched)
    merge = session.remembered("merge preview", (first, second, only_matched), borrow)
    with session.working():
        merged = merge.merged
    if not only_matched:
        preview(merge)
    elif st.button(f"Open these {counted(len(merged), 'concept')}", type="primary"):
        session.switch_to(session.library().create(f"{workspace.name}, matched", merged).path)
        st.switch_page(navigation.page("home"))


navigation.heading("Merge", "Bring in another ontology, or a ward’s own list.")
workspace = session.workspace()
if "merging" not in st.session_state:
    choose_second()
    st.stop()
first, second = workspace.ontology, st.session_state["merging"]
with st.container(horizontal=True, vertical_alignment="center"):
    markup.show(f"From {second.source.name}, {counted(len(second), 'concept')}:")
    method = fields.radio("Method", "merge method", METHODS, horizontal=True, label_visibility="collapsed").value
    st.button("Choose another", on_click=finish, type="tertiary")
{"join": join, "terms": borrow_terms}[method]()
