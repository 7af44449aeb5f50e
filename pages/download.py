"""Download the edited ontology, its embeddings, or the whole workspace."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ordersketch_core.base.errors import WriteError
from ordersketch_core.files.exports import embeddings as exports
from ordersketch_core.files.exports import results as export
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.workspace.library import slug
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
    """By default, the format that the file name ends in."""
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
            partial(export.to_bytes, model.embedding, exports.EMBEDDING_WRITERS[ending]),
            ending,
        )
        if ending == ".txt":
            offer("Their settings", lambda: exports.settings_json(model.embedding).encode(), ".txt.json")

with closure:
    st.subheader("The closure table")
    ending = choose("Format of the table", CLOSURE_FORMATS)
    st.caption("Every concept with each of its broader concepts, for cohort queries in SQL.")
    try:
        if ending == ".csv":
            exports.check_closure_csv(model.embedding)
        write = partial(export.to_bytes, model.embedding, exports.CLOSURE_WRITERS[ending])
        offer("Download the closure table", write, f"-closure{ending}")
    except WriteError as error:
        markup.tell(str(error), "error")

with whole:
    st.subheader("The whole workspace")
    st.caption("The source, the edits and their history in one file: a backup, or for a colleague to open.")
    offer("Download the workspace", workspace.to_bytes, ".ordersketch")
