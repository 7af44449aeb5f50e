"""One cycle of a loop, as a picture and as sentences."""

from collections.abc import Sequence

from ordersketch_core.ontology import EDIT
from ordersketch_core.workspace import Draft, title_of
from pages.widgets import diagrams, markup, naming, session
from pages.widgets.markup import faint, html

Link = tuple[str, str]

_MOST_LINKS = 10


def show(cycle: Sequence[Link], marked: Link | None) -> None:
    draft = session.shown().draft
    sentences = (
        html(
            "{} is a kind of {} {}",
            naming.link(child),
            naming.link(parent),
            faint(f"({origin_in_words(draft.parents(child).get(parent, ''))})"),
        )
        for child, parent in draw(draft, cycle, marked)
    )
    markup.clickable(markup.bullets(sentences), "cycle")


def draw(draft: Draft, cycle: Sequence[Link], marked: Link | None) -> Sequence[Link]:
    """Draw a cycle, or of a long one only the links around the marked one. Returns the links that are drawn."""
    shown = cycle
    if len(cycle) > _MOST_LINKS:
        centre = cycle.index(marked) if marked else 0
        shown = [cycle[(centre + step) % len(cycle)] for step in range(-_MOST_LINKS // 2, _MOST_LINKS // 2)]
    labels = {id: title_of(draft, id) for link in shown for id in link}
    arrows = [diagrams.Arrow(*link, "is a kind of", link == marked) for link in shown]
    if shown is not cycle:
        arrows.append(diagrams.Arrow(shown[-1][1], shown[0][0], f"{len(cycle) - len(shown):,} more links"))
    diagrams.draw(labels, arrows, "The loop, as arrows from each concept to its parent")
    return shown


def origin_in_words(origin: str) -> str:
    return f"from {origin or 'the source'}" if not origin.startswith(EDIT) else f"your {origin}"
