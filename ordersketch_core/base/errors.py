"""Errors whose message is a plain sentence that can be shown to a user as it is."""

from collections.abc import Sequence


class OrderSketchError(Exception):
    """The root of every error that OrderSketch raises on purpose."""


class ReadError(OrderSketchError):
    """A file cannot be read. The message names the file, the place and the cause."""

    def __init__(self, file: str, cause: str, place: str = "") -> None:
        super().__init__(f"{file}, {place}: {cause}" if place else f"{file}: {cause}")
        self.file, self.cause, self.place = file, cause, place


class WriteError(OrderSketchError):
    """A file cannot be written; whatever was at its path is unchanged."""


class LimitError(OrderSketchError):
    """The input is past one of the stated limits."""


class UsageError(OrderSketchError, ValueError):
    """An argument or setting makes no sense."""


class WrongTypeError(UsageError, TypeError):
    """An argument is not of the type that the function takes."""


class UnknownConceptError(OrderSketchError, LookupError):
    """Ids or terms name no live concept. They are listed in `names`."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = list(names)


class AmbiguousTermError(UnknownConceptError):
    """A term names several concepts where one is needed. Give the id of the one that is meant."""


class EditError(OrderSketchError):
    """An edit does not fit the ontology; nothing was changed."""


class StalePlanError(EditError):
    """A plan was saved already, or the workspace has changed since it was made."""


class WorkspaceError(OrderSketchError):
    """A workspace cannot be opened or saved; it keeps its last good state."""


class ColumnsUnclearError(ReadError):
    """A table can be read once the user says which column has which role."""
