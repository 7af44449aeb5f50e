"""What is known of one concept."""

from itertools import pairwise

import streamlit as st
from markupsafe import Markup

from ordersketch_core import Model
from ordersketch_core.ontology import BROAD, EXACT, NARROW, RELATED, REPLACED_BY, Concept, Ontology
from pages.widgets import diagrams, markup
from pages.widgets.markup import badge, faint, html, joined
from pages.widgets.pickers import pick_concept

LOOP_WARNING = "This answer passes through a loop, whose concepts count as one until it is repaired."

_MOST_ROWS = 200
_MOST_BOXES = 20
_SYNONYMS = {EXACT: "Also called", RELATED: "Related terms", BROAD: "Broader terms", NARROW: "Narrower terms"}


def heading(ontology: Ontology, concept: Concept) -> None:
    marks = [name for name in ("retired", "placeholder") if getattr(concept, name)]
    parts = [html("<h2>{}</h2><p>{}{}</p>", concept.label, faint(concept.id), joined(map(badge, marks)))]
    if concept.placeholder:
        parts.append(
            html("<p>{}</p>", faint("The source links to this but never defines it. Give it a name under Edit."))
        )
    if concept.definition:
        parts.append(html("<p>{}</p>", concept.definition))
    for kind, title in _SYNONYMS.items():
        if terms := concept.facts.get(kind):
            parts.append(html("<p>{} {}</p>", faint(f"{title}:"), "; ".join(terms)))
    if ids := concept.facts.get(REPLACED_BY):
        parts.append(
            html("<p>Replaced by {}</p>", joined((markup.concept(id, ontology.label(id)) for id in ids), ", "))
        )
    markup.clickable(joined(parts), "heading")


def hypernyms(model: Model, concept: Concept) -> None:
    found = model.hypernyms(concept.id)
    if model.senses(concept.id)["in_loop"].any() or found["in_loop"].any():
        markup.tell(LOOP_WARNING, "warning")
    if found.empty:
        markup.tell("Nothing is broader: this concept is at the top.")
        return
    table, picture = st.columns([5, 4])
    with table:
        rows = [
            (
                markup.concept(row.id, row.label) + (badge("loop") if row.in_loop else ""),
                row.distance,
                f"{row.score:.2f}",
            )
            for row in found[:_MOST_ROWS].itertuples()
        ]
        markup.clickable(markup.table(["Broader concept", "Links away", "Sketch score"], rows), "hypernyms")
        _say_if_cut(len(found))
        st.caption(
            "These broader concepts (hypernyms) are exact. The score is only the embedding’s estimate; 1 is ideal."
        )
    with picture:
        nearest = found[:_MOST_BOXES]
        labels = {concept.id: concept.label} | dict(zip(nearest["id"], nearest["label"], strict=True))
        arrows = [diagrams.Arrow(*link) for link in model.links_among(list(labels)).itertuples(index=False)]
        diagrams.draw(labels, arrows, "The nearest broader concepts", [concept.id])
        if len(found) > _MOST_BOXES:
            st.caption(f"The nearest {_MOST_BOXES} are drawn.")


def children(model: Model, concept: Concept) -> None:
    found = model.children(concept.id)
    if found.empty:
        markup.tell("No concept lies beneath this one.")
        return
    rows = [(markup.concept(row.id, row.label), row.children or "") for row in found[:_MOST_ROWS].itertuples()]
    markup.clickable(markup.table(["Narrower concept", "Its own children"], rows), "children")
    _say_if_cut(len(found))


def question(model: Model, concept: Concept) -> None:
    if not (other := pick_concept(model, "Is it a kind of…", "question")):
        return
    chain, label = model.chain(concept.id, other), model.ontology.label(other)
    if chain.empty:
        reverse = " It is the other way round." if model.is_a(other, concept.id)[0] else ""
        markup.tell(f"No. No chain of links leads from {concept.label} up to {label}.{reverse}")
        return
    markup.tell(f"Yes. {concept.label} is a kind of {label}.", "success")
    if chain["in_loop"].any():
        markup.tell(LOOP_WARNING, "warning")
    ids = chain["id"].tolist()[: _MOST_ROWS + 1]
    markup.clickable(markup.bullets(sentence(model.ontology, *link) for link in pairwise(ids)), "chain")
    _say_if_cut(len(chain) - 1)


def sentence(ontology: Ontology, child: str, parent: str) -> Markup:
    return html("{} is a kind of {}", *(markup.concept(id, ontology.label(id)) for id in (child, parent)))


def _say_if_cut(count: int) -> None:
    if count > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS} of {count:,} are shown.")
