"""Make a list of codes, or check one."""

from functools import partial

import streamlit as st

import ordersketch_core as osk
from ordersketch_core.base import counted
from ordersketch_core.files import csv_bytes, default_system, value_set_bytes
from pages.widgets import concept_view, fields, lists, markup, naming, navigation, session
from pages.widgets.markup import action, concept, html, joined
from pages.widgets.pickers import pick_concept

STATUSES = {"unknown": "Unknown", "retired": "Retired", "alias": "Another code for", "current": "Current"}


def chosen_concepts(label: str, key: str) -> list[str]:
    """Draw a picker for several concepts. Returns those added so far, and the one being typed."""
    kept: list[str] = st.session_state.setdefault(f"{key} kept", [])
    kept[:] = [id for id in kept if (found := model.ontology.find(id)) and not found.retired]
    typed = pick_concept(model, label, key).id

    def keep(id: str) -> None:
        kept.append(id)
        fields.forget(key)

    is_new = typed and typed not in kept
    st.button(
        "And another…", key=f"{key} more", icon=":material/add:", on_click=keep, args=(typed,), disabled=not is_new
    )
    if kept:
        items = (html("{} {}", naming.link(id), action("drop", id, "✕", "Remove")) for id in kept)
        markup.clickable(markup.bullets(items), f"{key} list", drop=kept.remove)
    return [*kept, *filter(None, [typed])]


def make() -> None:
    choices, result = st.columns([2, 3], gap="medium")
    with choices:
        under = chosen_concepts("Everything that is a kind of…", "under")
        excluding = chosen_concepts("Except any kind of…", "except")
    with result:
        if not under:
            markup.tell("Type a concept on the left to list it with everything beneath it.")
            return
        found = osk.code_list(model, under, excluding)
        markup.tell(f"The list has {counted(len(found), 'concept')}.")
        if found["in_loop"].any():
            markup.tell(concept_view.LOOP_WARNING, "warning")
        if found.empty:
            return
        downloads = st.container(horizontal=True)
        markup.clickable(
            markup.table(
                ["Code", "Concept"],
                [(row.id, naming.link(row.id)) for row in lists.page_of(found, "codes").itertuples()],
            ),
            "codes",
        )
        system = fields.text(
            "The codes’ system, for the ValueSet",
            "system",
            default_system(model.ontology),
        ).value
        with downloads:
            lists.download("Download as CSV", partial(csv_bytes, found[["id", "label"]]), "code-list.csv", primary=True)
            lists.download(
                "Download as a FHIR ValueSet",
                partial(value_set_bytes, model.ontology, found, system),
                "value-set.json",
            )


def check() -> None:
    given, result = st.columns([1, 3], gap="medium")
    with given:
        typed = fields.area("Paste a column of codes", "codes to check", height=300).value
        st.button("Check the codes", type="primary")  # a click takes the focus, which sends the text
    with result:
        if (found := osk.check_codes(model.ontology, typed.splitlines())).empty:
            markup.tell("Paste codes on the left, one on each line, to see which are unknown or retired.")
            return
        counts = found["status"].replace("alias", "current").value_counts()
        markup.figures({STATUSES[status]: counts.get(status, 0) for status in ("unknown", "retired", "current")})
        worst_first = found.sort_values("status", key=lambda column: column.map(list(STATUSES).index), kind="stable")
        rows = [
            (
                row.code,
                STATUSES[row.status],
                naming.link(row.id),
                joined(
                    (concept(id, f"{model.ontology.label_of(id)} ({id})") for id in row.replaced_by.split("|") if id),
                    ", ",
                ),
            )
            for row in lists.page_of(worst_first, "checked").itertuples()
        ]
        markup.clickable(markup.table(["Code", "", "Concept", "Replaced by"], rows), "checked")
        lists.download("Download the result", partial(csv_bytes, found), "checked-codes.csv")


navigation.heading("Code lists", "For a query, a form or an audit.")
model = session.workspace().model
fields.tabs("code lists tab", {"Make a list": make, "Check a list": check})
