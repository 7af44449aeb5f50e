"""Propose which concepts of two ontologies are the same, as SSSOM."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, "first", "second")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="a .sssom.tsv file, in place of stdout")
    add_bridge(parser)


def add_bridge(parser: ArgumentParser) -> None:
    parser.add_argument("--bridge", type=Path, metavar="SOURCE", help="a third ontology whose synonyms and xrefs help")


def run(arguments: Namespace) -> None:
    from ordersketch_core.files import sssom_bytes

    merge = preview(arguments)
    if arguments.output:
        osk.write_sssom(merge.mappings, merge.first, merge.second, arguments.output)
    else:
        terminal.say_lines(sssom_bytes(merge.mappings, merge.first, merge.second).decode())
    counts = merge.mappings["predicate_id"].value_counts()
    terminal.note(", ".join(f"{count:,} {predicate}" for predicate, count in counts.items()) or "No matches.")


def preview(arguments: Namespace, mappings_path: Path | None = None, **options: Any) -> "osk.Merge":
    """The merge of FIRST and SECOND. If FIRST is a workspace, it follows the verdicts that were given there."""
    source = sources.opened(arguments.first, arguments)
    first = source if isinstance(source, osk.Ontology) else source.ontology
    second = sources.ontology(arguments.second, arguments)
    mappings = None
    if mappings_path:
        mappings, notices = osk.read_sssom(mappings_path, first, second)
        for notice in notices:
            terminal.note(notice)
    elif arguments.bridge:
        options["bridge"] = sources.ontology(arguments.bridge, arguments)
    if isinstance(source, osk.Ontology):
        return osk.Merge(first, second, mappings, **options)
    return source.preview_merge(second, mappings, **options)
