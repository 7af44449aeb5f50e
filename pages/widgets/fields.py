"""Inputs that keep their values.

What a person chose, typed or uploaded is kept by key until `forget`, across tabs, pages and edits. Each input
returns a `Field`, and an edit reads its `value` when it is saved, so it gets what was typed just before the click.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import streamlit as st

from pages.widgets import markup

if TYPE_CHECKING:
    import pandas as pd
    from streamlit.typing import UploadedFile

T = TypeVar("T")

FIRST: Any = object()  # as a default: the first option


@dataclass(frozen=True)
class Field(Generic[T]):
    key: str
    default: T

    @property
    def value(self) -> T:
        return _kept().get(self.key, self.default)

    @property
    def is_outdated(self) -> bool:
        """Whether the saved value has changed since the person began to type over it."""
        return _kept().get(f"{self.key} started from", self.default) != self.default


def put(key: str, value: object) -> None:
    _kept()[key] = value


def forget(*starts: str) -> None:
    """Empty the inputs whose keys have one of these prefixes."""
    for key in [key for key in _kept() if key.startswith(starts)]:
        del _kept()[key]


def text(label: str, key: str, saved: str = "", **named: Any) -> Field[str]:
    return _following(partial(st.text_input, label, **named), key, saved)


def area(label: str, key: str, saved: str = "", **named: Any) -> Field[str]:
    return _following(partial(st.text_area, label, **named), key, saved)


def number(label: str, key: str, saved: int, least: int, most: int, **named: Any) -> Field[int]:
    _drop_unless(key, lambda value: least <= value <= most)
    return _following(partial(st.number_input, label, least, most, **named), key, saved, (least, most))


def slider(label: str, key: str, default: float, least: float, most: float, step: float) -> Field[float]:
    return _draw(partial(st.slider, label, least, most, step=step), key, default)


def toggle(label: str, key: str, default: bool = False, **named: Any) -> Field[bool]:
    return _draw(partial(st.toggle, label, **named), key, default)


def page_number(count: int, key: str) -> int:
    put(key, min(Field(key, 1).value, count))
    return _draw(partial(st.pagination, count), key, 1, count).value


def select(label: str, key: str, options: Mapping[T, str], default: Any = FIRST, **named: Any) -> Field[T]:
    """The one list of choices that shows users' text safely. With None as the default, nothing is preselected."""
    index = None if default is None or not options else 0
    return _one_of(partial(st.selectbox, label, index=index, **named), key, options, default)


def radio(label: str, key: str, options: Mapping[T, str], **named: Any) -> Field[T]:
    return _one_of(partial(st.radio, label, **named), key, options, FIRST)


def segments(label: str, key: str, options: Mapping[T, str], default: Any = FIRST, **named: Any) -> Field[T]:
    return _one_of(partial(st.segmented_control, label, required=True, **named), key, options, default)


def several(label: str, key: str, options: Mapping[T, str], default: Sequence[T] = (), **named: Any) -> Field[list[T]]:
    return _some_of(partial(st.multiselect, label, **named), key, options, default)


def pills(label: str, key: str, options: Mapping[T, str], default: Sequence[T]) -> Field[list[T]]:
    return _some_of(partial(st.pills, label, selection_mode="multi"), key, options, default)


def tabs(key: str, views: Mapping[str, Callable[..., None]], *arguments: object, lazy: bool = True) -> None:
    """Tabs of which, if `lazy`, only the open one is computed."""
    containers: list[Any] = []
    _draw(lambda **named: containers.extend(st.tabs(list(views), **named)), key, next(iter(views)))
    for tab, draw in zip(containers, views.values(), strict=True):
        if tab.open or not lazy:
            with tab:
                draw(*arguments)


def files(label: str, key: str, *, several: bool = False) -> list["UploadedFile"]:
    """Uploads, each listed with a way to remove it. Streamlit's own list is lost when the page is left."""
    held = Field[list["UploadedFile"]](key, [])
    turn = Field(f"turn of {key}", 0)
    widget = _widget_key(key, turn.value)

    def take() -> None:
        if given := st.session_state[widget]:
            put(key, [*held.value, *given] if several else [given])
            put(turn.key, turn.value + 1)  # an uploader is emptied only by a new key

    st.file_uploader(label, accept_multiple_files=several, key=widget, on_change=take)
    if held.value:
        rows: list[tuple[str, object]] = [
            (file.name, markup.action("remove", file.file_id, "Remove")) for file in held.value
        ]
        if len(rows) > 1:
            rows.insert(0, (f"{len(rows):,} files", markup.action("clear", "", "Remove all")))
        markup.clickable(
            markup.table([], rows),
            f"files of {key}",
            remove=lambda id: put(key, [file for file in held.value if file.file_id != id]),
            clear=lambda _: put(key, []),
        )
    return held.value


def grid(
    key: str, blank: "pd.DataFrame", titles: Mapping[str, str], rewritten: Callable[[Any], "pd.DataFrame | None"]
) -> Field["pd.DataFrame"]:
    """A table to type or paste in. If `rewritten` makes other rows of it, the grid goes on from those."""
    rows, start = Field(key, blank), Field(f"{key} start", blank)
    if (widget := Field(f"{key} widget", "none yet").value) not in st.session_state:  # it is new, or back in view
        widget = _widget_key(key, secrets.token_hex(4))
        put(f"{key} widget", widget)
        put(start.key, rows.value.reset_index(drop=True))
    with st.container(key="grid"):
        typed = st.data_editor(
            start.value, key=widget, num_rows="dynamic", hide_index=True, column_config=titles, height=350
        )
    put(key, typed)
    if (other := rewritten(typed)) is not None:
        forget(key)
        put(key, other.reindex(range(max(len(other), len(blank))), fill_value=""))
        st.rerun()
    return rows


def _one_of(widget: Callable[..., object], key: str, options: Mapping[T, str], default: Any) -> Field[T]:
    default = next(iter(options), None) if default is FIRST else default
    _drop_unless(key, lambda value: value in options)
    _kept().setdefault(key, default)  # so that it stays when another option comes first
    return _draw(_with_options(widget, options), key, default, *options.items())


def _some_of(widget: Callable[..., object], key: str, options: Mapping[T, str], default: Sequence[T]) -> Field[list[T]]:
    put(key, [value for value in Field(key, default).value if value in options])
    return _draw(_with_options(widget, options), key, list(default), *options.items())


def _with_options(widget: Callable[..., object], options: Mapping[T, str]) -> Callable[..., object]:
    """Give a widget its options. Equal labels get their values added, since Streamlit tells options apart by text."""
    counts = Counter(options.values())
    labels = {value: f"{label} ({value})" if counts[label] > 1 else label for value, label in options.items()}
    return partial(widget, options=list(options), format_func=labels.__getitem__)


def _following(widget: Callable[..., object], key: str, saved: T, *shape: object) -> Field[T]:
    """An input that follows a saved value, as through Undo, for as long as nothing else is typed in it."""
    start = Field(f"{key} started from", saved)
    if Field(key, start.value).value in (start.value, saved):
        _kept().pop(key, None)
        put(start.key, saved)
    return _draw(widget, key, saved, *shape)


def _draw(widget: Callable[..., object], key: str, default: T, *shape: object) -> Field[T]:
    """Draw a widget that shows and updates the kept value. A change in `shape`, such as its options, makes it anew."""
    field = Field(key, default)
    widget_key = _widget_key(key, *shape)
    if widget_key not in st.session_state or st.session_state[widget_key] != field.value:
        st.session_state[widget_key] = field.value
    widget(key=widget_key, on_change=lambda: put(key, st.session_state[widget_key]))
    return field


def _drop_unless(key: str, fits: Callable[[Any], bool]) -> None:
    if key in _kept() and not fits(_kept()[key]):
        del _kept()[key]


def _widget_key(key: str, *shape: object) -> str:
    """Streamlit's key for an input. It differs by workspace, or the browser would resend what was typed before."""
    return f"field {st.session_state.setdefault('fields token', secrets.token_hex(4))} {hash((key, *shape))}"


def _kept() -> dict[str, Any]:
    return st.session_state.setdefault("fields", {})
