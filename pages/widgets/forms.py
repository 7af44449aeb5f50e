"""A form: inputs that belong to one thing, and a button that saves them. Enter presses the button."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from pages.widgets import editing, fields

if TYPE_CHECKING:
    from ordersketch_core import Plan


@dataclass(frozen=True)
class Form:
    name: str

    def key(self, field: str) -> str:
        return f"{self.name}: {field}"

    @property
    def why(self) -> str:
        """The reason that was typed beside the button."""
        return fields.Field(self.key("why"), "").value

    def submit(
        self,
        label: str,
        edit: editing.Edit,
        *,
        why: str = "Why (optional, for the history)",
        about: object = "",
        seen: Collection[str] = (),
        then: Callable[["Plan"], object] | None = None,
    ) -> None:
        """Draw the box for a reason, and the button that saves `edit`. The form is emptied only once that is saved."""

        def finish(plan: "Plan") -> None:
            fields.forget(self.key(""))
            if then:
                then(plan)

        with st.container(horizontal=True, vertical_alignment="bottom"):
            fields.text(why, self.key("why"))
            editing.button(label, edit, self.key(f"{about}"), seen=seen, then=finish)


@contextmanager
def form(*name: object) -> Iterator[Form]:
    """Open a form. `name` says what it belongs to, such as a concept's id."""
    own = Form(repr(name))
    with st.container(key=f"form {hash(own.name)}"):
        yield own
