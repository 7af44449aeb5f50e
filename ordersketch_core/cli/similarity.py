"""Score a file of pairs of concepts."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("pairs", type=Path, metavar="PAIRS", help="a table with two ids or terms in each row")
    measures = "path, lch, wup, resnik, lin, jiang, jaccard or all; may be repeated (lch)"
    parser.add_argument("--measure", action="append", metavar="NAME", help=measures)
    parser.add_argument(
        "--information",
        type=Path,
        metavar="FILE",
        help="a table of concept and count, or of item and concept",
    )
    sources.add_table_options(parser, "pairs", "first or second")
    sources.add_table_options(parser, "information", "concept, count, item or qualifier")
    sources.add_table_output(parser)


def run(arguments: Namespace) -> None:
    model = sources.model(arguments)
    measures = list(dict.fromkeys(arguments.measure or ["lch"]))
    information = None
    if arguments.information:
        with sources.table_options(arguments, "information") as options:
            information, notices = osk.read_information(model, arguments.information, options)
        sources.report(notices, "information")
    with sources.table_options(arguments, "pairs") as options:
        scores, notices = osk.score_pairs(model, arguments.pairs, measures, information, options)
    sources.note_loops(model)
    sources.report(notices, "pairs")
    sources.deliver(scores, arguments)
