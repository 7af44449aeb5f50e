"""Tag notes, and ask which mention any kind of something. Notes stay in this tab's memory."""

from functools import partial

import pandas as pd
import streamlit as st

from ordersketch_core import Notes, ReadOptions, read_notes, sample
from ordersketch_core.base import counted
from ordersketch_core.files import NOTES, csv_bytes, is_table, note_vectors_bytes, single_note
from ordersketch_core.notes import describe_missed
from pages.widgets import (
    adding,
    concept_view,
    fields,
    highlights,
    lists,
    markup,
    naming,
    navigation,
    session,
    tables,
)
from pages.widgets.highlights import STATUSES
from pages.widgets.markup import action, faint, html
from pages.widgets.pickers import pick_concept
from pages.widgets.visit import IS_DEMO

SOURCES = ["Paste a note", "Upload many", "Sample notes"]
MOST_LISTED = 1000


def chosen_notes() -> Notes | None:
    source = fields.segments(
        "Notes", "notes source", {name: name for name in SOURCES}, label_visibility="collapsed"
    ).value
    if source == "Sample notes":
        st.caption("These notes are fictitious and model-written.")
        return session.remembered("notes", source, lambda: read_notes(sample("notes.csv")))
    if source == "Paste a note":
        typed = fields.area(
            "Note", "note", height=240, placeholder="Paste or type a note", label_visibility="collapsed"
        ).value
        st.button("Find the concepts", type="primary")  # a click takes the focus, which sends the text
        if not typed.strip():
            return None
        return session.remembered("notes", (source, typed), partial(single_note, "Pasted note", typed))

    if not (uploads := fields.files("Text files, or a table with a note in each row", "note files", several=True)):
        return None

    files = tables.unpacked_uploads(uploads, "note files")
    table = next(filter(is_table, files), None)
    notices = st.container()
    if (options := tables.options(table, "notes table", NOTES) if table else ReadOptions()) is None:
        return None
    notes = session.remembered("notes", (files, options), partial(read_notes, files, options))
    with notices:
        tables.tell(notes.notices)
    st.caption(counted(len(notes.texts), "note"))
    return notes


def read_one(notes: Notes, mentions: pd.DataFrame) -> None:
    count = len(notes.texts)
    names = notes.names[:MOST_LISTED].to_pylist()
    if count > MOST_LISTED:
        place = fields.number(f"Note, of {count:,}", "note number", 1, 1, count).value - 1
    else:
        place = fields.select("Show the note", "shown note", dict(enumerate(names))).value if count > 1 else 0
    own = mentions[mentions["document"] == place]
    phrase = fields.Field("selected phrase", "")
    highlights.note(notes.texts[place].as_py(), own, partial(fields.put, phrase.key))
    if phrase.value:
        with st.container(border=True):
            adding.add_concept(workspace, "notes", label=phrase.value, then=partial(fields.forget, phrase.key))
            st.button("Do not add it", on_click=fields.forget, args=(phrase.key,), type="tertiary")
    else:
        st.caption("Is a term missed? Select it with the mouse to add it to the ontology.")
    rows = [
        (row.text, naming.link(row.id), STATUSES[row.status]) for row in lists.page_of(own, "mentions").itertuples()
    ]
    if rows:
        markup.clickable(markup.table(["In the note", "Concept", ""], rows), "mentions")


def go_to_note(place: str) -> None:
    fields.put("note number", int(place) + 1)
    fields.put("shown note", int(place))
    fields.put("notes tab", "Read")


def ask(notes: Notes, mentions: pd.DataFrame) -> None:
    id = pick_concept(model, "Which notes mention any kind of…", "asked").id
    statuses = fields.pills("Count mentions that are", "statuses", STATUSES, ["affirmed"]).value
    if not id:
        return
    found = notes.named(model.mentions_beneath(mentions, id, statuses))
    markup.tell(
        f"Notes that mention a kind of {naming.title(id)}: {found['document'].nunique():,} of {len(notes.texts):,}."
    )
    if not inexact:
        missing = partial(model.missed_beneath, notes.texts, found, id, statuses)
        with session.working():
            missed = session.remembered("missed", (notes, model.hierarchy, id, tuple(statuses)), missing)
        if len(missed):
            markup.tell(describe_missed(missed), "warning")
            st.button("Count those too", on_click=fields.put, args=("inexact", True))
    if found["in_loop"].any():
        markup.tell(concept_view.LOOP_WARNING, "warning")
    if len(found):
        rows = [
            (
                action("note", row.document, row.note, "Read this note"),
                html("{} {}", highlights.sentence(row), faint(STATUSES[row.status])),
                row.chain,
            )
            for row in lists.page_of(found, "answers").itertuples()
        ]
        markup.clickable(markup.table(["Note", "Sentence", "Why"], rows), "answers", note=go_to_note)
        lists.download("Download this answer", partial(csv_bytes, found), "answer.csv")


def results(notes: Notes, mentions: pd.DataFrame) -> None:
    def vector_file() -> bytes:
        found = model.mention_vectors(mentions, len(notes.texts))
        return note_vectors_bytes(model, notes, found)

    lists.download(
        "Download the mentions",
        lambda: csv_bytes(notes.named(mentions.drop(columns="sentence"))),
        "mentions.csv",
        primary=True,
    )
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
    inexact = fields.toggle("Match related terms too", "inexact", help="They may not mean quite the same.").value
with shown:
    if notes is None or not len(notes.texts):
        markup.tell("Paste a note on the left, or try the sample notes.")
        st.stop()
    with session.working():
        mentions = session.remembered(
            "mentions",
            (notes, model.hierarchy, inexact),
            partial(model.tag, notes.texts, inexact=inexact, sentences=True),
        )
    fields.tabs("notes tab", {"Read": read_one, "Ask": ask, "Export": results}, notes, mentions)
