"""Download a public ontology, and print where it was saved."""

from argparse import ArgumentParser, Namespace

import ordersketch_core as osk
from ordersketch_core.cli import terminal


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="hpo, doid, mondo or wordnet")


def run(arguments: Namespace) -> None:
    terminal.say(osk.download(arguments.name))
