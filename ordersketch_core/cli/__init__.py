"""The ``ordersketch`` command. Each module here holds one command, and imports the core only as it runs."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from ordersketch_core.cli import terminal
from ordersketch_core.errors import OrderSketchError

COMMANDS = (
    "app",
    "check",
    "build",
    "hypernyms",
    "evaluate",
    "convert",
    "diff",
    "codes",
    "similarity",
    "align",
    "merge",
    "tag",
    "download",
)
BAD_INPUT = 2


def parser() -> ArgumentParser:
    main = ArgumentParser(
        prog="ordersketch",
        description="Repair an ontology and rebuild its order embeddings. With no command, starts the app.",
    )
    commands = main.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.describe(command)
        command.set_defaults(run=module.run)
    return main


def main(words: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args((sys.argv[1:] if words is None else words) or ["app"])
    try:
        with terminal.prepared():
            return arguments.run(arguments) or 0
    except OrderSketchError as error:
        terminal.note(f"Error: {error}")
        return BAD_INPUT
    except BrokenPipeError:  # as when piped to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
