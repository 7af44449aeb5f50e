"""Get an ontology from the user: by upload or by path, with whatever its format needs to be told."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from ordersketch_core import OrderSketchError
from ordersketch_core.base import counted
from pages.widgets import fields, markup, session, tables
from pages.widgets.visit import IS_DEMO

if TYPE_CHECKING:
    from streamlit.typing import UploadedFile

    from ordersketch_core import Ontology
    from ordersketch_core.files import Incoming

_HAS_LANGUAGES = "For OWL, SKOS, FHIR and SNOMED CT: a code such as `en`, `en-GB` or `fr`."


def choose_ontology(label: str, key: str) -> "Ontology | None":
    chosen = chooser(label, key)
    return read(chosen, key) if chosen else None


def chooser(label: str, key: str) -> "UploadedFile | str | None":
    """An upload, or a path on this computer."""
    uploads = fields.files(label, f"{key} upload")
    path, language = fields.Field(f"{key} path", ""), fields.Field(f"{key} language", "en")
    with st.expander("Large release, or another language", bool(path.value) or language.value != "en", type="compact"):
        if not IS_DEMO:
            fields.text("Path of a file or folder on this computer", path.key)
        fields.text("Language of the labels", language.key, "en", help=_HAS_LANGUAGES)
    return uploads[0] if uploads else path.value.strip().strip("\"'") or None


def read(chosen: "UploadedFile | str", key: str) -> "Ontology | None":
    """The ontology, once every question about the file is answered."""
    from ordersketch_core.files import Incoming

    try:
        if isinstance(chosen, str):
            incoming = session.remembered(f"{key} file", chosen, partial(Incoming.at, chosen))
        else:
            incoming = session.remembered(
                f"{key} file", chosen.file_id, lambda: Incoming.of_bytes(chosen.name, chosen.getvalue())
            )
        if incoming.format.name == "table":
            return _read_table(incoming, key)
        options = _ask_about_vocabularies(incoming, key) if incoming.format.name == "omop" else {}
        return None if options is None else _read(incoming, key, options)
    except OrderSketchError as error:
        markup.tell(str(error), "error")
        return None


def forget(key: str) -> None:
    """Empty the chooser."""
    fields.forget(f"{key} ")
    for name in list(map(str, st.session_state)):
        if f"{name} ".startswith(f"remembered {key} "):
            del st.session_state[name]


def _read(incoming: "Incoming", key: str, options: dict[str, Any]) -> "Ontology":
    options = options | {"language": fields.Field(f"{key} language", "").value.strip() or "en"}
    with session.working():
        return session.remembered(key, (incoming, options), partial(incoming.read, **options))


def _read_table(incoming: "Incoming", key: str) -> "Ontology | None":
    """A plain table that leaves no doubt opens at once. Of any other, the reading is shown first."""
    from ordersketch_core.files import Doubt, as_read

    file = incoming.files[0]
    own_key = f"{key} table {id(incoming)}"
    guess = tables.previewed(file, f"{key} guess")
    if guess.is_plain and len(guess.sheets) < 2:
        with suppress(OrderSketchError):  # it is told below, beside the choices that may mend it
            plain = session.remembered(f"{key} plain", incoming, partial(_read, incoming, key, {}))
            if not any(isinstance(notice, Doubt) for notice in plain.notices):
                return plain
    verdict = st.container(horizontal=True, vertical_alignment="center")  # one line, so that the choices stay put
    try:
        shown = tables.ask(file, key, own_key, guess)
        options = asdict(shown.options)
        ontology = _read(incoming, key, options) if shown.shape else None
    except OrderSketchError as error:
        with verdict:
            markup.tell(str(error), "error")
        return None
    with verdict:
        if ontology is None:
            markup.tell("Say which column holds the concepts, and which holds what they are a kind of.", "warning")
            return None
        size = f"{counted(len(ontology), 'concept')} and {counted(len(ontology.live_links), 'link')}"
        remarks = f", with {counted(len(ontology.notices), 'notice')} below" if ontology.notices else ""
        markup.tell(f"This reads as {size}{remarks}. Check it, then open it.")
        if _confirmed("Open this table", key, incoming, options) is not None:
            return ontology
    tables.tell(ontology.notices)
    st.caption("Some of the concepts, as they will be read:")
    titles = {"id": "Code", "label": "Name", "parents": "Is a kind of", "synonyms": "Synonyms"}
    st.dataframe(as_read(ontology), hide_index=True, height=180, column_config=titles)
    return None


def _ask_about_vocabularies(incoming: "Incoming", key: str) -> dict[str, Any] | None:
    from ordersketch_core.files import vocabularies

    with session.working():
        counts = session.remembered(f"{key} vocabularies", incoming, partial(vocabularies, incoming.files))
    titles = {name: f"{name} ({count:,})" for name, count in counts.items()}
    chosen = fields.several("Which vocabularies?", f"{key} vocabularies", titles, placeholder="All of them").value
    return _confirmed("Open these vocabularies", key, incoming, {"vocabularies": chosen})


def _confirmed(label: str, key: str, incoming: "Incoming", options: dict[str, Any]) -> dict[str, Any] | None:
    """Draw a button, and return the options once it has been clicked for this very file and these options."""
    if st.button(label, type="primary"):
        st.session_state[f"{key} confirmed"] = (id(incoming), options)
    return dict(options) if st.session_state.get(f"{key} confirmed") == (id(incoming), options) else None
