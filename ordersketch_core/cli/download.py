"""Download a public ontology, and print where it was saved."""

from argparse import ArgumentParser, Namespace

from ordersketch_core.cli import terminal


def describe(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="hpo, doid, mondo or wordnet")


def run(arguments: Namespace) -> None:
    from ordersketch_core.files.downloads import download

    terminal.say(download(arguments.name))
