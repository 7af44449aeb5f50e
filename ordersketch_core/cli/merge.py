"""Merge two ontologies, keeping the order of the first."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.base.errors import UsageError
from ordersketch_core.cli import align, convert, sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, "first", "second")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="as for convert")
    parser.add_argument("--mappings", type=Path, metavar="FILE", help="SSSOM; by default, what align proposes")
    align.add_bridge(parser)
    parser.add_argument(
        "--overrule",
        nargs=2,
        action="append",
        default=[],
        metavar=("SUBJECT", "OBJECT"),
        help="join a pair that is held back",
    )
    parser.add_argument(
        "--related-terms", action="store_true", help="the paper's merge: only add SECOND's terms, as related"
    )
    parser.add_argument("--only-matched", action="store_true", help="with that, keep only the concepts that gain terms")


def run(arguments: Namespace) -> None:
    from ordersketch_core.matching.merge import merge_joins
    from ordersketch_core.workspace import merges

    output = arguments.output
    if arguments.related_terms:
        if arguments.mappings or arguments.bridge or arguments.overrule:
            raise UsageError("--related-terms joins no concepts, so it takes no --mappings, --bridge or --overrule.")
        first, second = (sources.ontology(path, arguments) for path in (arguments.first, arguments.second))
        merged = osk.add_related_terms(first, second, only_matched=arguments.only_matched)
    elif arguments.only_matched:
        raise UsageError("--only-matched goes with --related-terms.")
    else:
        joins = merges.joins(*align.matches(arguments, arguments.mappings), [*map(tuple, arguments.overrule)])
        merged = merge_joins(joins)
        for held in joins.held_back.itertuples():
            terminal.note(f"Held back {held.subject_id} = {held.object_id}: {held.reason}")
        for notice in merged.notices:
            terminal.note(notice)
    convert.save(merged, output)
