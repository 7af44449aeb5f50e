"""The workspace's concepts by name. One that shares its label with another also shows its id and a parent."""

from markupsafe import Markup

from ordersketch_core.workspace import qualifier_of, title_of
from pages.widgets import markup, session


def title(id: str) -> str:
    return title_of(session.shown().draft, id)


def link(id: str) -> Markup:
    """A name that leads to its concept. An id that is no concept here stays plain."""
    draft = session.shown().draft
    if not draft.has(id):
        return markup.html("{}", id)
    qualifier = qualifier_of(draft, id)
    return markup.concept(id, draft.label(id)) + (" " + markup.faint(f"({qualifier})") if qualifier else "")
