"""Write the embeddings, or the closure table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal
from ordersketch_core.errors import UsageError, counted


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=".npz, .parquet or word2vec .txt")
    parser.add_argument("--closure", type=Path, metavar="OUT", help="every is-a pair, as .parquet or .csv")
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    if not (arguments.output or arguments.closure):
        raise UsageError("Say where to write, with -o or --closure.")
    model = sources.model(arguments)
    if loops := model.hierarchy.is_loop.sum():
        terminal.note(
            f"Notice: {counted(loops, 'loop')}; each counts as one concept. See `ordersketch check`."
        )
    for write, path in ((osk.write_embeddings, arguments.output), (osk.write_closure, arguments.closure)):
        if path:
            write(model, path)
            terminal.note(f"Wrote {counted(len(model.ontology), 'concept')} to {path}.")
