"""The option --fail-on, by which a curator's CI chooses the findings that give the exit code 1."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Sequence

from ordersketch_core import UsageError
from ordersketch_core.base import listed
from ordersketch_core.cli import terminal

FAILED = 1


def add_option(parser: ArgumentParser, kinds: str) -> None:
    help = f"exit with 1 on this: {kinds}. May be repeated, or list several with commas"
    parser.add_argument("--fail-on", action="append", default=[], metavar="KIND", help=help)


def kinds(arguments: Namespace, known: Sequence[str], always: Sequence[str] = ()) -> set[str]:
    """The kinds of finding that fail: those that --fail-on names, plus `always` unless it says "none"."""
    named = {word.strip().lower().replace("-", "_") for words in arguments.fail_on for word in words.split(",")}
    choices = [*known, "any", "none"]
    if unknown := sorted(named.difference(choices)):
        raise UsageError(f"--fail-on takes {listed(choices, len(choices), 'or')}, and not “{unknown[0]}”.")
    if "any" in named:
        return set(known)
    return named - {"none"} if "none" in named else named.union(always)


def exit_code(found: Iterable[str], fatal: set[str], arguments: Namespace) -> int:
    counts = Counter(kind for kind in found if kind in fatal)
    if counts and arguments.fail_on:
        terminal.note("Failed on " + ", ".join(f"{kind} ({count:,})" for kind, count in counts.items()) + ".")
    return FAILED if counts else 0
