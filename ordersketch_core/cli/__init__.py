"""The ``ordersketch`` command. Each module here holds one command, and imports the core only as it runs."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from ordersketch_core import OrderSketchError
from ordersketch_core.cli import outputs, terminal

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
    "map",
    "tag",
    "download",
)
BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141  # the last two as a shell reports their signals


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
            outputs.check(arguments)
            code = arguments.run(arguments) or 0
            sys.stdout.flush()
            return code
    except OrderSketchError as error:
        terminal.note(f"Error: {error}")
        return BAD_INPUT
    except OSError as error:  # stdout, since all other files raise our own errors
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as when piped to `head`
            return BROKEN_PIPE
        terminal.note(f"Error: {error.filename or 'the result'} could not be written: {error.strerror or error}.")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
