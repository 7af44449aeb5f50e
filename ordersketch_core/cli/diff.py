"""Say what changed between two ontologies: new, retired, renamed, moved."""

from argparse import ArgumentParser, Namespace

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, "old", "new")
    sources.add_json(parser)


def run(arguments: Namespace) -> None:
    old, new = (sources.ontology(path, arguments) for path in (arguments.old, arguments.new))
    terminal.say_table(osk.diff(old, new), arguments.json)
