"""Show how a user's table was read, and let its sheet, header row, columns and separator be changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets import fields, markup, session

if TYPE_CHECKING:
    from streamlit.typing import UploadedFile

    from ordersketch_core import File, ReadOptions
    from ordersketch_core.files import Preview, Purpose

_USUAL_ROLES = ("id", "label", "parents", "synonyms", "definition", "levels")
_SEPARATORS = {"": "Work it out", ";": "Semicolons ;", ",": "Commas ,", "|": "Only bars |"}


def unpacked_uploads(uploads: Sequence["UploadedFile"], key: str) -> list["File"]:
    from ordersketch_core.files import file_from_bytes, unpacked

    def unpack() -> list["File"]:
        return [file for upload in uploads for file in unpacked(file_from_bytes(upload.name, upload.getvalue()))]

    return session.remembered(f"{key} unpacked", [upload.file_id for upload in uploads], unpack)


def uploaded_table(upload: "UploadedFile", key: str) -> "File":
    from ordersketch_core.files import only_file

    return only_file(upload.name, unpacked_uploads([upload], key))


def tell(notices: Sequence[str]) -> None:
    if notices:
        markup.tell(markup.bullets(notices) if len(notices) > 1 else notices[0], "warning")


def previewed(
    file: "File", name: str, options: "ReadOptions | None" = None, purpose: "Purpose | None" = None
) -> "Preview":
    from ordersketch_core import ReadOptions
    from ordersketch_core.files import preview

    return session.remembered(name, (file, options), partial(preview, file, options or ReadOptions(), purpose))


def options(file: "File", key: str, purpose: "Purpose") -> "ReadOptions | None":
    """Ask how to read a table of notes, pairs or counts. Returns None until each needed column is chosen."""
    guess = previewed(file, f"{key} guess", None, purpose)
    with st.expander("How the table was read", True, type="compact"):
        shown = ask(file, key, f"{key} {id(file)}", guess, purpose)
    if not shown.shape:
        markup.tell(f"Say which column holds what: {purpose.needs}", "warning")
    return shown.options if shown.shape else None


def ask(file: "File", name: str, key: str, guess: "Preview", purpose: "Purpose | None" = None) -> "Preview":
    """Ask for the sheet, the header row and the columns. Each choice resets the later ones.

    Previews are remembered under `name`, and choices under `key`.
    """
    shown = guess
    if guess.rivals:
        tell(["Several sheets hold a table. Only the one that is chosen below is read."])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(guess.sheets) > 1:
            sheet = fields.select("Sheet", f"{key} sheet", {sheet: sheet for sheet in guess.sheets}, width=220).value
            options = replace(shown.options, sheet=sheet, header_row=None)
            shown = previewed(file, f"{name} sheet", options, purpose)
            key = f"{key} {sheet}"
        rows = {number: f"Row {number}: {', '.join(filter(None, row))[:60]}" for number, row in shown.top.items()}
        rows = {0: "No row: the table has no header"} | rows
        row = fields.select("The columns are named in", f"{key} header", rows, shown.header.number).value
        has_rows_above = row == shown.header.number and shown.header.start < row
        reads_above = has_rows_above and not fields.toggle("The rows above it are only titles", f"{key} titles").value
        if row != shown.header.number or (has_rows_above and not reads_above):
            shown = previewed(file, f"{name} header", replace(shown.options, header_row=row), purpose)
        separator = None
        if not purpose:
            label = "Between several values in a cell"
            separator = fields.select(label, f"{key} separator", _SEPARATORS, width=220).value or None
    key = f"{key} {row}"
    roles = _one_column_each(shown, key) if purpose else _ontology_columns(shown, key)
    if roles != shown.roles:
        columns = {role: "|".join(headers) for role, headers in (dict.fromkeys(shown.roles, ()) | roles).items()}
        options = replace(shown.options, columns=columns, header_row=None if reads_above else row)
        shown = previewed(file, f"{name} columns", options, purpose)
    return replace(shown, options=replace(shown.options, separator=separator))


def _first_rows(shown: "Preview") -> None:
    st.dataframe(shown.rows, hide_index=True, height=min(180, 38 + 35 * len(shown.rows)))


def _one_column_each(shown: "Preview", key: str) -> dict[str, list[str]]:
    headers = {"": "No column"} | {header: header for header in shown.rows.columns}
    roles = {}
    with st.container(horizontal=True):
        for role, title in shown.titles.items():
            if header := fields.select(
                title, f"{key} {role}", headers, shown.roles.get(role, [""])[0], width=220
            ).value:
                roles[role] = [header]
    _first_rows(shown)
    return roles


def _ontology_columns(shown: "Preview", key: str) -> dict[str, list[str]]:
    from ordersketch_core.files import ROLES_OF_SEVERAL_COLUMNS

    headers = {header: header for header in shown.rows.columns}
    roles = {}
    _first_rows(shown)
    offers, usual = st.container(), st.columns(3)
    others = st.expander("Other kinds of column", type="compact").columns(3)
    for place, role in enumerate(sorted(shown.titles, key=lambda role: role not in _USUAL_ROLES)):
        with (usual if role in _USUAL_ROLES else others)[place % 3]:
            guessed = shown.roles.get(role, [])
            most = None if role in ROLES_OF_SEVERAL_COLUMNS else 1
            if chosen := fields.several(
                shown.titles[role], f"{key} {role}", headers, guessed, placeholder="None", max_selections=most
            ).value:
                roles[role] = chosen
    with offers:
        nest = "Put each code under the code that it starts with, as A01.1 under A01"
        if shown.seems_nested and fields.toggle(nest, f"{key} nest").value:
            roles["nested_codes"] = roles.get("id", [])
        if not shown.shape and fields.toggle("It is a plain list, with no broader concepts", f"{key} flat").value:
            roles["parents"] = []
    return roles
