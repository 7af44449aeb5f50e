"""Download the edited ontology, its embeddings, or the whole workspace."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ordersketch_core import WriteError, losses
from ordersketch_core.files import (
    check_closure_csv,
    closure_bytes,
    embedding_settings_bytes,
    embeddings_bytes,
    write_bytes,
)
from ordersketch_core.workspace import slug
from pages.widgets import fields, lists, markup, navigation, session

ONTOLOGY_FORMATS = {
    ".csv": "CSV table",
    ".xlsx": "Excel workbook",
    ".obo": "OBO",
    ".owl": "OWL (RDF/XML)",
    ".ttl": "OWL or SKOS, as the source (Turtle)",
    ".rdf": "OWL or SKOS, as the source (RDF/XML)",
    ".skos": "SKOS (Turtle)",
    ".json": "OBO Graphs JSON",
    ".fhir.json": "FHIR CodeSystem",
}
EMBEDDING_FORMATS = {".npz": "NumPy (.npz)", ".parquet": "Parquet", ".txt": "word2vec text"}
CLOSURE_FORMATS = {".parquet": "Parquet", ".csv": "CSV"}


def offer(label: str, make: Callable[[], bytes], ending: str, *, primary: bool = False) -> None:
    lists.download(label, make, slug(workspace.name) + ending, primary=primary)


def choose(label: str, titles: dict[str, str], file_name: str = "") -> str:
    """Draw a choice of format, and return its ending. The default is the ending of `file_name`."""
    fitting = [ending for ending in titles if file_name.lower().removesuffix(".gz").endswith(ending)]
    return fields.select(label, label, titles, fitting[-1] if fitting else fields.FIRST).value


navigation.heading("Download", "Take your work to other tools, or back to the ontology’s owners.")
workspace = session.workspace()
model = workspace.model_of(session.relation())
if not len(model.ontology.ids):
    markup.tell("There is nothing to download yet.")
    navigation.next_step("add", "Add a concept")
    st.stop()
edited, embeddings = st.columns(2, border=True)
closure, whole = st.columns(2, border=True)

with edited:
    st.subheader("The edited ontology")
    ending = choose("Format of the ontology", ONTOLOGY_FORMATS, model.ontology.source.name)
    offer(
        "Download the ontology",
        partial(write_bytes, model.ontology, ending),
        f"-edited{ending}",
        primary=True,
    )
    if lost := session.remembered("losses", (model.ontology, ending), partial(losses, model.ontology, ending)):
        markup.tell("This format cannot hold everything:" + markup.bullets(lost), "warning")

with embeddings:
    st.subheader("The embeddings")
    ending = choose("Format of the embeddings", EMBEDDING_FORMATS)
    markup.show(
        markup.faint(
            f"A vector of {model.dim} numbers for each concept, by the relation {model.relation.replace('_', '-')}."
        )
    )
    with st.container(horizontal=True):
        offer(
            "Download the embeddings",
            partial(embeddings_bytes, model, ending),
            ending,
        )
        if ending == ".txt":
            offer("Their settings", partial(embedding_settings_bytes, model), ".txt.json")

with closure:
    st.subheader("The closure table")
    ending = choose("Format of the table", CLOSURE_FORMATS)
    st.caption("Every concept with each of its broader concepts, for cohort queries in SQL.")
    try:
        if ending == ".csv":
            check_closure_csv(model.embedding)
        offer("Download the closure table", partial(closure_bytes, model, ending), f"-closure{ending}")
    except WriteError as error:
        markup.tell(str(error), "error")

with whole:
    st.subheader("The whole workspace")
    st.caption("The source, the edits and their history in one file: a backup, or for a colleague to open.")
    offer("Download the workspace", workspace.to_bytes, ".ordersketch")
