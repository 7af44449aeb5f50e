"""Score a file of pairs of concepts."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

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
    from ordersketch_core.files.file import file_at
    from ordersketch_core.files.inputs.similarity import read_information, score_file
    from ordersketch_core.similarity.exact import MEASURES

    model, measures = sources.model(arguments), list(dict.fromkeys(arguments.measure or ["lch"]))
    information = None
    if arguments.information:
        with sources.table_options(arguments, "information") as options:
            information, notices = read_information(model, file_at(arguments.information), options)
        sources.report(notices, "information")
    with sources.table_options(arguments, "pairs") as options:
        wanted = MEASURES if "all" in measures else measures
        scored = score_file(model, file_at(arguments.pairs), wanted, information, options)
    sources.note_loops(model)
    sources.report(scored.notices, "pairs")
    sources.deliver(scored.table, arguments)
