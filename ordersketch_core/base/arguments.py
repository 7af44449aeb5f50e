"""Check the arguments of public functions against their annotations, so that a wrong type gets a plain message."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import wraps
from itertools import chain
from numbers import Integral
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from ordersketch_core.base.errors import UsageError, WrongTypeError
from ordersketch_core.base.phrasing import listed

P = ParamSpec("P")
R = TypeVar("R")

# NumPy's and pandas' values stand in for Python's.
_ACCEPTED: dict[Any, tuple[type, ...]] = {
    bool: (bool, np.bool_, Integral),
    int: (Integral,),
    Collection: (Iterable,),
    Sequence: (Iterable,),
    Literal: (str,),
}
_NOUNS: dict[Any, str] = {
    **dict.fromkeys((bool, np.bool_), "True or False"),
    str: "text",
    Integral: "a whole number",
    Iterable: "a list",
    PathLike: "a path",
    Callable: "a function",
    NoneType: "None",
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Raise `WrongTypeError` for an argument that is not of its annotated type.

    Only the outer type is checked, and an annotation that is a string is not checked at all.
    """
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    expected = {name: _classes(annotation) for name, annotation in function.__annotations__.items()}

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, value in chain(zip(positional, args, strict=False), kwargs.items()):
            if name in expected and not isinstance(value, expected[name]):
                raise _wrong_type(name, value, expected[name])
        return function(*args, **kwargs)

    return call


def expect(name: str, value: object, annotation: Any) -> None:
    """The same check, for one value."""
    if not isinstance(value, classes := _classes(annotation)):
        raise _wrong_type(name, value, classes)


def expect_columns(name: str, table: Container[str], *columns: str) -> None:
    """Refuse a DataFrame that lacks any of these columns."""
    if missing := [column for column in columns if column not in table]:
        raise UsageError(f"`{name}` lacks the {'column' if len(missing) == 1 else 'columns'} {listed(missing)}.")


def _classes(annotation: Any) -> tuple[type, ...]:
    outer = get_origin(annotation) or annotation
    if outer in (Union, UnionType):
        return tuple(chain.from_iterable(map(_classes, get_args(annotation))))
    if outer in _ACCEPTED:
        return _ACCEPTED[outer]
    return (outer,) if isinstance(outer, type) and outer is not Any else (object,)


def _wrong_type(name: str, value: object, classes: tuple[type, ...]) -> WrongTypeError:
    nouns = [_NOUNS[bool]] if bool in classes else list(dict.fromkeys(map(_noun, classes)))
    return WrongTypeError(f"`{name}` must be {listed(nouns, len(nouns), 'or')}, not {_noun(type(value))}.")


def _noun(kind: type) -> str:
    return _NOUNS.get(kind) or f"{'an' if kind.__name__[0].lower() in 'aeiou' else 'a'} {kind.__name__}"
