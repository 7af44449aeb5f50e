"""Get an ontology from the user."""

from typing import TYPE_CHECKING

import streamlit as st

from ordersketch_core.errors import OrderSketchError
from pages.widgets import markup, session

if TYPE_CHECKING:
    from ordersketch_core import Ontology


def choose_ontology(label: str, key: str) -> "Ontology | None":
    from ordersketch_core import formats

    if not (upload := st.file_uploader(label, key=f"{key} upload {st.session_state.get(f'{key} round', 0)}")):
        return None
    try:
        with session.working():
            return session.remembered(
                key, upload.file_id, lambda: formats.read_bytes(upload.name, upload.getvalue())
            )
    except OrderSketchError as error:
        markup.tell(str(error), "error")
        return None


def forget(key: str) -> None:
    """Empty the chooser. An uploader lets go of its file only when it gets a new key."""
    st.session_state[f"{key} round"] = st.session_state.get(f"{key} round", 0) + 1
    st.session_state.pop(f"remembered {key}", None)
