"""One cycle of a loop, as a picture and as sentences."""

from collections.abc import Sequence

from ordersketch_core.ontology import EDIT, Ontology
from pages.widgets import diagrams, markup
from pages.widgets.markup import faint, html

_MOST_LINKS = 10


def show(ontology: Ontology, cycle: list[tuple[str, str]], marked: Sequence[str], key: str = "cycle") -> None:
    """Of a long cycle, only the links around the marked one."""
    shown = cycle
    if len(cycle) > _MOST_LINKS:
        centre = cycle.index((marked[0], marked[1])) if marked else 0
        shown = [cycle[(centre + step) % len(cycle)] for step in range(-_MOST_LINKS // 2, _MOST_LINKS // 2)]
    labels = {id: ontology.label(id) for link in shown for id in link}
    if len(set(labels.values())) < len(labels):
        labels = {id: f"{label} ({id})" for id, label in labels.items()}
    arrows = [diagrams.Arrow(*link, "is a kind of", link == tuple(marked)) for link in shown]
    if shown is not cycle:
        arrows.append(diagrams.Arrow(shown[-1][1], shown[0][0], f"{len(cycle) - len(shown):,} more links"))
    diagrams.draw(labels, arrows, "The loop, as arrows from each concept to its parent")
    sentences = (
        html(
            "{} is a kind of {} {}",
            *(markup.concept(id, labels[id]) for id in (child, parent)),
            faint(f"({origin_in_words(ontology.stated_parents(ontology.row(child))[parent])})"),
        )
        for child, parent in shown
    )
    markup.clickable(markup.bullets(sentences), key)


def origin_in_words(origin: str) -> str:
    return f"from {origin or 'the source'}" if not origin.startswith(EDIT) else f"your {origin}"
