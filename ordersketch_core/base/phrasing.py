"""Lists and counts, as they stand in a sentence."""

from collections.abc import Sequence


def some(examples: Sequence[str], total: int | None = None, most: int = 5) -> str:
    """List the first few of many things, for a message.

    >>> some(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    shown = examples[:most]
    hidden = (len(examples) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {hidden:,} more" if hidden > 0 else "")


def listed(things: Sequence[str], most: int = 5, conjunction: str = "and") -> str:
    """List things as in a sentence.

    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    if 1 < len(things) <= most:
        return f"{', '.join(things[:-1])} {conjunction} {things[-1]}"
    return some(things, most=most)


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "loop"), counted(1200, "loop")
    ('1 loop', '1,200 loops')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
