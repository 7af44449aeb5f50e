"""Save an ontology in another format, or a workspace with its edits."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core import UsageError
from ordersketch_core.base import counted
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    endings = ".csv, .tsv, .xlsx, .obo, .owl, .ttl, .rdf, .skos, .json (OBO Graphs) or .fhir.json"
    parser.add_argument("target", nargs="?", type=Path, metavar="OUT", help=endings)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="the same, as an option")
    parser.add_argument(
        "--from-synonyms", action="store_true", help="write the paper's depth-one hierarchy of synonyms"
    )
    parser.add_argument("--replace-source", action="store_true", help="allow OUT to be the source file")


def run(arguments: Namespace) -> None:
    if not (path := arguments.output or arguments.target):
        raise UsageError("Say where to write, with -o.")
    ontology = sources.ontology(arguments.source, arguments)
    save(
        osk.hierarchy_from_synonyms(ontology) if arguments.from_synonyms else ontology,
        path,
        replace_source=arguments.replace_source,
    )


def save(ontology: "osk.Ontology", path: Path, *, replace_source: bool = False) -> None:
    for loss in osk.losses(ontology, path.name):
        terminal.note(f"Left out: {loss}")
    osk.write(ontology, path, replace_source=replace_source)
    terminal.note(f"Wrote {counted(len(ontology), 'concept')} to {path}.")
