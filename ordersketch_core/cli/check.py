"""List the loops. Exits with 1 if there are any."""

from argparse import ArgumentParser, Namespace

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal
from ordersketch_core.errors import counted, some


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    sources.add_json(parser)


def run(arguments: Namespace) -> int:
    loops = osk.find_loops(sources.ontology(arguments.source, arguments))
    if arguments.json:
        terminal.say_json(
            {"loops": [{"concepts": loop.concepts, "suggested_cuts": loop.suggested_cuts} for loop in loops]}
        )
    else:
        terminal.say(counted(len(loops), "loop"))
        for loop in loops:
            terminal.say(f"Loop: {some(loop.concepts)}")
    return 1 if loops else 0
