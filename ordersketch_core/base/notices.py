"""What a reader or writer has to say that is no error."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from ordersketch_core.base.phrasing import some

# skipped: part of the input is not in the result.  assumed: a doubtful reading was chosen.
# placeholder, retired parent: links lead to no live concept.  left out: a writer cannot keep something.
Kind = Literal["skipped", "assumed", "placeholder", "retired parent", "left out", "info"]


class Notice(str):
    """A sentence, with its meaning as data. Code looks at the data, and never at the wording.

    >>> notice = Notice("2 rows have no name, and were skipped.", "skipped", 2, ["row 3", "row 9"])
    >>> notice, notice.count
    ('2 rows have no name, and were skipped.', 2)
    """

    kind: Kind
    count: int  # type: ignore[assignment]  # of the rows or concepts that it is about
    places: tuple[str, ...]  # the first few of those, as lines, rows, cells or ids

    def __new__(cls, sentence: str, kind: Kind = "info", count: int = 1, places: Iterable[str] = ()) -> Self:
        notice = super().__new__(cls, sentence)
        notice.kind, notice.count, notice.places = kind, int(count), tuple(places)
        return notice

    def to_json(self) -> list[Any]:
        """The arguments that make it."""
        return [str(self), self.kind, self.count, self.places]


def listing(opening: str, kind: Kind, places: Sequence[str], count: int | None = None, most: int = 5) -> Notice:
    """A notice that ends in its first few places.

    >>> listing("3 lines skipped:", "skipped", ["line 1", "line 4"], 3)
    '3 lines skipped: line 1, line 4 and 1 more.'
    """
    count = len(places) if count is None else count
    return Notice(f"{opening} {some(places, count, most)}.", kind, count, places[:most])
