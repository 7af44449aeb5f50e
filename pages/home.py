"""Open an ontology, and see at once what was read."""

import streamlit as st

import ordersketch_core as osk
from ordersketch_core import OrderSketchError
from ordersketch_core.base import counted
from pages.widgets import markup, navigation, opening, session
from pages.widgets.markup import faint, html
from pages.widgets.visit import IS_DEMO

MOST_NOTICES_IN_VIEW = 3


def overview(workspace: "osk.Workspace") -> None:
    from ordersketch_core.ontology import SYNONYM
    from ordersketch_core.workspace import waiting_by_kind

    with session.working():
        model = workspace.model
    ontology = model.ontology
    loops = len(workspace.open_loops())
    markup.show(
        html(
            "<h2>{}</h2>{}",
            workspace.name,
            faint(f"From {ontology.source.name}" if ontology.source.format else ""),
        )
    )
    counts = {
        "Concepts": len(ontology),
        "Links": len(ontology.live_links),
        "Synonyms": len(ontology.facts(SYNONYM)),
        "Retired concepts": len(ontology.ids) - len(ontology),
        "Loops to review": loops,
    }
    markup.figures(counts)
    if loops:
        markup.tell(
            f"{counted(loops, 'loop')} to review. In a loop, a concept ends up as a kind of itself.",
            "warning",
        )
    elif len(ontology):
        markup.tell("No loop needs attention.", "success")
    waiting, suggested = waiting_by_kind(workspace.draft)
    if waiting:
        markup.tell(f"{counted(len(waiting), 'edit')} did not fit the new release, and will wait for you.", "warning")
    with st.container(horizontal=True):
        if waiting:
            navigation.next_step("release", "Decide on those edits")
        if loops:
            navigation.next_step("loops", "Repair the loops")
        if len(ontology):
            navigation.next_step("browse", "Browse the concepts", primary=not loops)
        else:
            navigation.next_step("add", "Add a concept")
        if suggested:
            navigation.next_step("merge", f"See {counted(len(suggested), 'suggested link')}", primary=False)
        navigation.next_step("embeddings", "Check the embeddings", primary=False)
        navigation.next_step("download", "Download the results", primary=False)
    if ontology.notices:
        with st.expander(
            f"{counted(len(ontology.notices), 'notice')} from reading the file",
            len(ontology.notices) <= MOST_NOTICES_IN_VIEW,
        ):
            markup.show(markup.bullets(ontology.notices))


st.title("OrderSketch")
if workspace := session.current():
    try:
        overview(workspace)
    except OrderSketchError as error:  # the way to another ontology must stay open
        markup.tell(str(error), "error")
    st.subheader("Open another ontology")
else:
    st.write(
        "Open an ontology, repair its loops, and get fresh embeddings at once. "
        + ("" if IS_DEMO else "Nothing leaves this computer.")
    )
opening.choices()
