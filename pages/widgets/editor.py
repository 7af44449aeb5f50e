"""The forms that edit one concept."""

import streamlit as st

from ordersketch_core import Concept, Workspace
from ordersketch_core.ontology import SYNONYM
from pages.widgets import cycles, editing, fields, markup, naming, session
from pages.widgets.forms import Form, form
from pages.widgets.markup import faint
from pages.widgets.pickers import pick_concept

_SCOPES = {"exact": "means the same", "related": "is related", "broad": "is broader", "narrow": "is narrower"}
_NO_PARENT = ""  # which is no concept's id


def edit(workspace: Workspace, concept: Concept) -> None:
    forms = {"Parents": parents, "Name": names, "Synonyms": synonyms, "Merge with another": merge, "Retire it": retire}
    titles = {title: title for title in forms}
    chosen = fields.segments("What to change", "editor", titles, label_visibility="collapsed").value
    with form(chosen, concept.id) as own:
        forms[chosen](workspace, concept, own)


def parents(workspace: Workspace, concept: Concept, form: Form) -> None:
    origins = session.shown().draft.parents(concept.id)
    places = {id: f"Move it: in place of {naming.title(id)}" for id in origins}
    finding, placing = st.columns([2, 1], vertical_alignment="bottom")
    with finding:
        parent = pick_concept(workspace.model, "Add a parent", form.key("parent"))
    with placing:
        old = fields.select("Add or move", form.key("in place of"), {_NO_PARENT: "Keep the other parents"} | places)

    def save() -> None:
        new = parent.required("the parent")
        if old.value == _NO_PARENT:
            workspace.add_link(concept.id, new, form.why)
        else:
            workspace.move(concept.id, old.value, new, form.why)

    form.submit("Add parent" if old.value == _NO_PARENT else "Move", save)
    rows = [
        (naming.link(id), faint(cycles.origin_in_words(origin)), editing.action("Remove", id))
        for id, origin in origins.items()
    ]
    if rows:
        editing.table(
            markup.table(["It is a kind of", "", ""], rows),
            form.key("parents"),
            lambda id: workspace.remove_link(concept.id, id, form.why),
        )


def names(workspace: Workspace, concept: Concept, form: Form) -> None:
    label = fields.text("Name", form.key("label"), concept.label)
    definition = fields.area("Definition", form.key("definition"), concept.definition, height=68)

    def save() -> None:
        if label.value != concept.label or concept.placeholder:
            workspace.rename(concept.id, label.value, form.why)
        if definition.value != concept.definition:  # of the concept that stays, if the new name led to a merge
            workspace.define(workspace.draft.successors(concept.id)[0], definition.value, form.why)

    form.submit("Save", save, seen=[] if definition.is_outdated else ["overwrite"])  # the old one was in the box


def synonyms(workspace: Workspace, concept: Concept, form: Form) -> None:
    with st.container(horizontal=True):
        synonym = fields.text("New synonym", form.key("synonym"))
        scope = fields.select("It…", form.key("scope"), _SCOPES, width=190)
    form.submit("Add synonym", lambda: workspace.add_synonym(concept.id, synonym.value, scope.value, form.why))
    rows = [
        (term, faint(meaning), editing.action("Remove", term))
        for name, meaning in _SCOPES.items()
        for term in concept.facts.get(SYNONYM + name, ())
    ]
    if rows:
        editing.table(
            markup.table(["Synonym", "", ""], rows),
            form.key("synonyms"),
            lambda term: workspace.remove_synonym(concept.id, term, form.why),
        )


def merge(workspace: Workspace, concept: Concept, form: Form) -> None:
    st.caption("The concept that you choose stays. It gains this one’s names, links and id, and all that refers to it.")
    other = pick_concept(workspace.model, "This means the same as…", form.key("other"))
    form.submit("Merge", lambda: workspace.merge_concepts(other.required("the other concept"), concept.id, form.why))


def retire(workspace: Workspace, concept: Concept, form: Form) -> None:
    st.caption(
        "A retired concept can still be found. Its children, and all that refers to it, go to its replacement. "
        "With none, its children move up to its parents."
    )
    heir = pick_concept(workspace.model, "Replacement (optional)", form.key("replacement"))
    form.submit("Retire", lambda: workspace.retire(concept.id, heir.confirmed(), form.why))
