"""What the reader of tables says about rows that it left out, and about readings that it had to choose."""

from collections.abc import Sequence

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Kind, Notice, listing
from ordersketch_core.base.phrasing import counted

HEADER_OPTION = "header-row N (0 for none)"


class Doubt(Notice):
    """A reading that the user can change. Pages show the sentence alone, and commands add the option."""

    option: str  # as a command spells it, without the dashes


def doubt(sentence: str, option: str, places: Sequence[str], count: int = 1) -> Doubt:
    made = Doubt(sentence, "assumed", count, places)
    made.option = option
    return made


def row_notice(numbers: Sequence[int] | Array, what: str, kind: Kind) -> list[Notice]:
    """A notice about these rows, if there are any."""
    places = [f"row {number}" for number in numbers[:5]]
    return [listing(f"{counted(len(numbers), 'row')} {what}:", kind, places, len(numbers))] if places else []


def row_doubt(numbers: Sequence[int] | Array, what: str, option: str) -> list[Notice]:
    return [doubt(notice, option, notice.places, notice.count) for notice in row_notice(numbers, what, "assumed")]


def of_file(name: str, notice: Notice) -> Notice:
    """The same notice, for when several files are read together."""
    named = type(notice)(f"{name}: {notice}")
    vars(named).update(vars(notice))
    return named


def refuse_lost_rows(name: str, notices: Sequence[Notice]) -> None:
    """For tables in which a lost row would make a wrong answer."""
    if lost := [notice for notice in notices if notice.kind == "skipped"]:
        raise ReadError(name, f"not every row can be read. {lost[0]}")
