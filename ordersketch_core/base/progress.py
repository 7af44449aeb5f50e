"""Long jobs say what they are doing; a page or command decides how to show it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, fraction: float | None = None) -> None:
    """Announce the current step and, if known, how much of it is done. Steps hold no user's text."""
    if listener := _listener.get():
        listener(step, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
