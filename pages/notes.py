"""Tag notes, and ask which mention any kind of something. Notes stay in this tab's memory."""

from functools import partial

import pandas as pd
import streamlit as st

from ordersketch_core import export
from ordersketch_core.arrays.strings import texts
from ordersketch_core.errors import counted
from ordersketch_core.formats.files import file_at, file_from_bytes, unpacked
from ordersketch_core.formats.table import csv_bytes
from ordersketch_core.text.note_files import Notes, read_notes
from ordersketch_core.text.notes import vectors
from pages.widgets import concept_view, editor, highlights, lists, markup, navigation, session
from pages.widgets.highlights import STATUSES
from pages.widgets.markup import concept, faint, html
from pages.widgets.pickers import pick_concept
from pages.widgets.visit import IS_DEMO, SAMPLES

SOURCES = ["Paste a note", "Upload many", "Sample notes"]
MOST_LISTED = 1000


def chosen_notes() -> Notes | None:
    source = st.segmented_control(
        "Notes",
        SOURCES,
        default=SOURCES[0],
        required=True,
        key="notes source",
        persist_state="session",
        label_visibility="collapsed",
    )
    if source == "Sample notes":
        st.caption("These notes are fictitious and model-written.")
        return session.remembered("notes", source, lambda: read_notes([file_at(SAMPLES / "notes.csv")]))
    if source == "Paste a note":
        typed = st.text_area(
            "Note",
            key="note",
            height=240,
            persist_state="session",
            placeholder="Paste or type a note",
            label_visibility="collapsed",
        )
        st.button("Find the concepts", type="primary")  # the click hands the text over
        return (
            session.remembered("notes", (source, typed), lambda: Notes(texts(["Pasted note"]), texts([typed])))
            if typed.strip()
            else None
        )

    def keep_uploads() -> None:  # an uploader forgets its files when the page is left
        st.session_state["note files"] = st.session_state["note uploads"]

    st.file_uploader(
        "Text files, or a table with a note in each row",
        accept_multiple_files=True,
        key="note uploads",
        on_change=keep_uploads,
    )
    if not (uploads := st.session_state.get("note files")):
        return None

    def read(name: str, column: str | None) -> Notes:
        files = (file for upload in uploads for file in unpacked(file_from_bytes(upload.name, upload.getvalue())))
        return session.remembered(
            name, ([upload.file_id for upload in uploads], column), lambda: read_notes(list(files), column)
        )

    notes = read("uploaded notes", None)
    if (
        len(notes.columns) > 1
        and (column := st.selectbox("The notes are in the column", notes.columns)) != notes.columns[0]
    ):
        notes = read("notes", column)
    st.caption(counted(len(notes.texts), "note"))
    return notes


def read_one(notes: Notes, mentions: pd.DataFrame) -> None:
    count, names = len(notes.texts), notes.names[:MOST_LISTED].to_pylist()
    if count > MOST_LISTED:
        place = st.number_input(f"Note, of {count:,}", 1, count) - 1
    else:
        place = st.selectbox("Show the note", range(count), format_func=names.__getitem__) if count > 1 else 0
    own = mentions[mentions["document"] == place]
    highlights.note(
        notes.texts[place].as_py(),
        own,
        lambda phrase: st.session_state.update({"new label": phrase, "placing": True}),
    )
    if st.session_state.get("placing") and st.session_state.get("new label"):
        with st.container(border=True):
            editor.add_concept(workspace, None)
    else:
        st.caption("Is a term missed? Select it with the mouse to add it to the ontology.")
    rows = [
        (row.text, concept(row.id, row.label), STATUSES[row.status])
        for row in lists.page_of(own, "mentions").itertuples()
    ]
    if rows:
        markup.clickable(markup.table(["In the note", "Concept", ""], rows), "mentions")


def ask(notes: Notes, mentions: pd.DataFrame) -> None:
    id = pick_concept(model, "Which notes mention any kind of…", "asked")
    statuses = st.pills(
        "Count mentions that are",
        list(STATUSES),
        selection_mode="multi",
        default=["affirmed"],
        format_func=STATUSES.__getitem__,
    )
    if not id:
        return
    found = notes.named(model.mentions_beneath(mentions, id, statuses))
    markup.tell(
        f"Notes that mention a kind of {model.ontology.label(id)}: {found['document'].nunique():,} of "
        f"{len(notes.texts):,}."
    )
    if found["in_loop"].any():
        markup.tell(concept_view.LOOP_WARNING, "warning")
    if len(found):
        rows = [
            (row.note, html("{} {}", concept(row.id, row.text), faint(STATUSES[row.status])), row.chain)
            for row in lists.page_of(found, "answers").itertuples()
        ]
        markup.clickable(markup.table(["Note", "Mention", "Why"], rows), "answers")
        lists.download("Download this answer", partial(csv_bytes, found), "answer.csv")


def results(notes: Notes, mentions: pd.DataFrame) -> None:
    def vector_file() -> bytes:
        found = vectors(model.embedding, mentions, len(notes.texts))
        return export.to_bytes(model, export.note_vectors_writer(notes.names, found))

    lists.download("Download the mentions", lambda: csv_bytes(notes.named(mentions)), "mentions.csv", primary=True)
    st.caption(
        f"{counted(len(mentions), 'mention')}, each with its words from the note. Treat the file as patient data."
    )
    lists.download("Download a vector for each note", vector_file, "note-vectors.npz")
    st.caption("For machine learning: the sketch of all that a note affirms of the patient.")


promise = "Use fictitious notes only." if IS_DEMO else "Notes are never saved, and never leave this computer."
navigation.heading("Notes", f"Find concepts in clinical text. {promise}")
workspace = session.workspace()
model = workspace.model
given, shown = st.columns([2, 3], gap="medium")
with given:
    notes = chosen_notes()
    inexact = st.toggle("Match related terms too", help="They may not mean quite the same.")
with shown:
    if notes is None or not len(notes.texts):
        markup.tell("Paste a note on the left, or try the sample notes.")
        st.stop()
    with session.working():
        mentions = session.remembered(
            "mentions", (notes, model.hierarchy, inexact), partial(model.tag, notes.texts, inexact=inexact)
        )
    navigation.tabs("notes tab", {"Read": read_one, "Ask": ask, "Export": results}, notes, mentions)
