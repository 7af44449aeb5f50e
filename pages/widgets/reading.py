"""Get an ontology from the user: by upload or by path, with whatever its format needs to be told."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from ordersketch_core.errors import OrderSketchError
from pages.widgets import markup, session
from pages.widgets.visit import IS_DEMO

if TYPE_CHECKING:
    from streamlit.runtime.uploaded_file_manager import UploadedFile

    from ordersketch_core import Ontology
    from ordersketch_core.formats import Incoming

_USUAL_ROLES = ("id", "label", "parents", "synonyms", "definition", "levels")
_HAS_LANGUAGES = "For OWL, SKOS, FHIR and SNOMED CT: a code such as `en`, `en-GB` or `fr`."


def choose_ontology(label: str, key: str) -> "Ontology | None":
    chosen = chooser(label, key)
    return read(chosen, key) if chosen else None


def chooser(label: str, key: str) -> "UploadedFile | str | None":
    """An upload, or a path on this computer."""
    round = f"{key} {st.session_state.get(f'{key} round', '')} {st.session_state['workspace']}"
    upload = st.file_uploader(label, key=f"upload {round}")
    with st.expander("Large release, or another language", type="compact"):
        path = "" if IS_DEMO else st.text_input("Path of a file or folder on this computer", key=f"path {round}")
        st.text_input("Language of the labels", "en", key=f"{key} language", help=_HAS_LANGUAGES)
    return upload or path.strip().strip("\"'") or None


def read(chosen: "UploadedFile | str", key: str) -> "Ontology | None":
    """The ontology, once every question about the file is answered."""
    from ordersketch_core.formats import Incoming

    try:
        if isinstance(chosen, str):
            incoming = session.remembered(f"{key} file", chosen, partial(Incoming.at, chosen))
        else:
            incoming = session.remembered(
                f"{key} file", chosen.file_id, lambda: Incoming.of_bytes(chosen.name, chosen.getvalue())
            )
        ask = {"table": _ask_about_columns, "omop": _ask_about_vocabularies}.get(incoming.format.name)
        if (options := ask(incoming, key) if ask else {}) is None:
            return None
        options["language"] = st.session_state[f"{key} language"].strip() or "en"
        with session.working():
            return session.remembered(key, (incoming, options), partial(incoming.read, **options))
    except OrderSketchError as error:
        markup.tell(str(error), "error")
        return None


def forget(key: str) -> None:
    """Empty the chooser. An uploader lets go of its file only when it gets a new key."""
    st.session_state[f"{key} round"] = st.session_state.get(f"{key} round", 0) + 1
    for name in (key, f"{key} file"):
        st.session_state.pop(f"remembered {name}", None)


def _ask_about_columns(incoming: "Incoming", key: str) -> dict[str, Any] | None:
    from ordersketch_core.formats.options import ReadOptions
    from ordersketch_core.formats.table import ROLES, preview

    guess = session.remembered(f"{key} preview", incoming, partial(preview, incoming.files[0], ReadOptions()))
    if guess.is_plain:
        return {}
    if guess.shape:
        markup.tell("Check that the columns were understood, then open the table.")
    else:
        markup.tell("Say which column holds the concepts, and which holds what they are a kind of.", "warning")
    go_on = st.container()
    st.dataframe(guess.rows, hide_index=True, height=180)
    usual, others = st.columns(3), st.expander("Other kinds of column", type="compact").columns(3)
    columns = {}
    for place, role in enumerate(sorted(ROLES, key=lambda role: role not in _USUAL_ROLES)):
        guessed = [header for header in guess.roles.get(role, "").split("|") if header in guess.headers]
        column = (usual if role in _USUAL_ROLES else others)[place % 3]
        chosen = column.multiselect(
            ROLES[role], guess.headers, guessed, placeholder="None", key=f"{key} {role} {id(incoming)}"
        )
        if chosen != guessed:
            columns[role] = "|".join(chosen)
    with go_on:
        return _confirmed("Open this table", key, incoming, {"columns": columns})


def _ask_about_vocabularies(incoming: "Incoming", key: str) -> dict[str, Any] | None:
    from ordersketch_core.formats.omop import vocabularies

    with session.working():
        counts = session.remembered(f"{key} vocabularies", incoming, partial(vocabularies, incoming.files))
    chosen = st.multiselect(
        "Which vocabularies?",
        list(counts),
        format_func=lambda name: f"{name} ({counts[name]:,})",
        placeholder="All of them",
    )
    return _confirmed("Open these vocabularies", key, incoming, {"vocabularies": chosen})


def _confirmed(label: str, key: str, incoming: "Incoming", options: dict[str, Any]) -> dict[str, Any] | None:
    if st.button(label, type="primary"):
        st.session_state[f"{key} confirmed"] = (id(incoming), options)
    return dict(options) if st.session_state.get(f"{key} confirmed") == (id(incoming), options) else None
