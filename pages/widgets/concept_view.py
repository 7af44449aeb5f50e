"""What is known of one concept."""

from itertools import pairwise

import streamlit as st
from markupsafe import Markup, escape

from ordersketch_core import Concept, Model
from ordersketch_core.ontology import BROAD, EXACT, LOGICAL, NARROW, REFERENCES, RELATED
from ordersketch_core.workspace import predicate, qualifier_of
from pages.widgets import diagrams, lists, markup, naming, session
from pages.widgets.markup import badge, faint, html, joined
from pages.widgets.pickers import pick_concept

LOOP_WARNING = "This answer passes through a loop, whose concepts count as one until it is repaired."

_MOST_BOXES = 20
_SYNONYMS = {EXACT: "Also called", RELATED: "Related terms", BROAD: "Broader terms", NARROW: "Narrower terms"}


def heading(concept: Concept) -> None:
    marks = [name for name in ("retired", "placeholder") if getattr(concept, name)]
    where = qualifier_of(session.shown().draft, concept.id) or concept.id
    parts = [html("<h2>{}</h2><p>{}{}</p>", concept.label, faint(where), joined(map(badge, marks)))]
    if concept.placeholder:
        advice = "The source links to this but never defines it. Under Edit, give it the name that was meant."
        parts.append(html("<p>{}</p>", faint(advice)))
    if concept.definition:
        parts.append(html("<p>{}</p>", concept.definition))
    for kind, title in _SYNONYMS.items():
        # The first line is always there, so that the form beneath stays where it is when a synonym is added.
        if (terms := concept.facts.get(kind, ())) or kind == EXACT:
            parts.append(html("<p>{} {}</p>", faint(f"{title}:"), "; ".join(terms) or faint("no other name yet")))
    if statements := _statements(concept):
        parts.append(markup.bullets(statements))
    markup.clickable(joined(parts), "heading")


def _statements(concept: Concept) -> list[Markup]:
    """Its logical definition, then its relations and its replacement, in plain words."""
    kinds = [kind for kind in concept.facts if kind.startswith(REFERENCES)]
    kinds.sort(key=lambda kind: not kind.startswith(LOGICAL))
    predicates = (predicate(kind, value) for kind in kinds for value in concept.facts[kind])
    return [html("It {}.", escape(words).format(*map(naming.link, ids))) for words, ids in predicates]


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
                naming.link(row.id) + (badge("loop") if row.in_loop else ""),
                row.distance,
                f"{row.score:.2f}",
            )
            for row in lists.page_of(found, f"above {concept.id}").itertuples()
        ]
        markup.clickable(markup.table(["Broader concept", "Links away", "Sketch score"], rows), "hypernyms")
        st.caption(
            "These broader concepts (hypernyms) are exact. The score is only the embedding’s estimate; 1 is ideal."
        )
    with picture:
        labels = {id: naming.title(id) for id in [concept.id, *found["id"][:_MOST_BOXES]]}
        arrows = [diagrams.Arrow(*link) for link in model.links_among(list(labels)).itertuples(index=False)]
        diagrams.draw(labels, arrows, "The nearest broader concepts", [concept.id])
        if len(found) > _MOST_BOXES:
            st.caption(f"The nearest {_MOST_BOXES} are drawn.")


def children(model: Model, concept: Concept) -> None:
    found = model.children(concept.id)
    if found.empty:
        markup.tell("No concept lies beneath this one.")
        return
    rows = [
        (naming.link(row.id), row.children or "") for row in lists.page_of(found, f"beneath {concept.id}").itertuples()
    ]
    markup.clickable(markup.table(["Narrower concept", "Its own children"], rows), "children")


def question(model: Model, concept: Concept) -> None:
    if not (other := pick_concept(model, "Is it a kind of…", "question").id):
        return
    chain = model.chain(concept.id, other)
    label = naming.title(other)
    own = naming.title(concept.id)
    if chain.empty:
        reverse = " It is the other way round." if model.is_a(other, concept.id)[0] else ""
        markup.tell(f"No. No chain of links leads from {own} up to {label}.{reverse}")
        return
    markup.tell(f"Yes. {own} is a kind of {label}.", "success")
    if chain["in_loop"].any():
        markup.tell(LOOP_WARNING, "warning")
    links = lists.page_of(list(pairwise(chain["id"])), "chain")
    markup.clickable(markup.bullets(html("{} is a kind of {}", *map(naming.link, link)) for link in links), "chain")
