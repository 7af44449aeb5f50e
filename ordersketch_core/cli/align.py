"""Propose which concepts of two ontologies are the same, as SSSOM."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal

if TYPE_CHECKING:
    import pandas as pd


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, "first", "second")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="a .sssom.tsv file, in place of stdout")
    add_bridge(parser)


def add_bridge(parser: ArgumentParser) -> None:
    parser.add_argument("--bridge", type=Path, metavar="SOURCE", help="a third ontology whose synonyms and xrefs help")


def run(arguments: Namespace) -> None:
    from ordersketch_core.files.outputs import writing
    from ordersketch_core.files.sssom import sssom_bytes

    first, second, mappings = matches(arguments)
    content = sssom_bytes(mappings.drop(columns="verdict"), first, second)
    if arguments.output:
        with writing(arguments.output, [".tsv"], [*first.source.inputs, *second.source.inputs]) as stream:
            stream.write(content)
    else:
        terminal.say_lines(content.decode())
    terminal.note(
        ", ".join(f"{count:,} {predicate}" for predicate, count in mappings["predicate_id"].value_counts().items())
        or "No matches."
    )


def matches(arguments: Namespace, path: Path | None = None) -> "tuple[osk.Ontology, osk.Ontology, pd.DataFrame]":
    """Both ontologies, and the mappings read or proposed; in a workspace, as they were reviewed."""
    from ordersketch_core.files.file import file_at
    from ordersketch_core.files.sssom import read_sssom
    from ordersketch_core.workspace import merges

    source, second = sources.opened(arguments.first, arguments), sources.ontology(arguments.second, arguments)
    first = source if isinstance(source, osk.Ontology) else source.ontology
    if path:
        mappings, notices = read_sssom(file_at(path), first, second)
        for notice in notices:
            terminal.note(notice)
    else:
        mappings = osk.align(first, second, sources.ontology(arguments.bridge, arguments) if arguments.bridge else None)
    return (
        first,
        second,
        mappings.assign(verdict="") if isinstance(source, osk.Ontology) else merges.reviewed(source, mappings),
    )
