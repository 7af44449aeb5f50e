"""See each loop, and remove its wrong link."""

from functools import partial
from itertools import pairwise

import streamlit as st

from ordersketch_core.errors import counted, some
from pages.widgets import diagrams, markup, navigation, session

st.title("Loops")
workspace = session.workspace()
model = workspace.model
label = model.ontology.label
if not model.loops:
    markup.tell("No loop needs attention.", "success")
    navigation.next_step("embeddings", "Check the embeddings")
    st.stop()

place = st.selectbox(
    f"{counted(len(model.loops), 'loop')} to review, worst first",
    range(len(model.loops)),
    format_func=lambda place: some(
        [label(id) for id in model.loops[place].concepts[:3]], len(model.loops[place].concepts)
    ),
)
child, parent = model.loops[place].suggested_cuts[0]
ids = [child, *model.chain(parent, child)["id"]]
links = list(pairwise(ids))
picture, choice = st.columns(2)
with choice:
    link = st.selectbox(
        "Which link is wrong?",
        links,
        format_func=lambda link: f"{label(link[0])} is a kind of {label(link[1])}",
    )
    st.button(
        "Remove the link",
        type="primary",
        on_click=session.attempt,
        args=(partial(workspace.remove_link, *link),),
    )
with picture:
    arrows = [diagrams.Arrow(*ends, "is a kind of", ends == link) for ends in links]
    diagrams.draw({id: label(id) for id in ids}, arrows, "The loop")
