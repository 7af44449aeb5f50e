"""Write the embeddings, the closure table or the similarity codes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core import UsageError
from ordersketch_core.base import counted
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=".npz, .parquet or word2vec .txt")
    parser.add_argument("--closure", type=Path, metavar="OUT", help="every is-a pair, as .parquet or .csv")
    parser.add_argument("--similarity-codes", type=Path, metavar="OUT", help="bit codes for FAISS, as .npz")
    parser.add_argument("--bits", type=int, default=128, metavar="N", help="their length, a multiple of 64 (128)")
    methods = "fitted, or from the paper fse, fse_base, gray or isometric (fitted)"
    parser.add_argument("--method", type=str.lower, metavar="NAME", help=f"how they are made: {methods}")
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    if arguments.method and not arguments.similarity_codes:
        raise UsageError("--method goes with --similarity-codes.")
    method = arguments.method or "fitted"
    outputs: list[tuple[Path | None, Callable[[osk.Model, Path], None]]] = [
        (arguments.similarity_codes, partial(osk.write_similarity_codes, bits=arguments.bits, method=method)),
        # After the codes, so that nothing is written if their settings are refused.
        (arguments.output, osk.write_embeddings),
        (arguments.closure, osk.write_closure),
    ]
    if not any(path for path, _ in outputs):
        raise UsageError("Say where to write, with -o, --closure or --similarity-codes.")
    model = sources.model(arguments)
    sources.note_loops(model)
    for path, write in outputs:
        if path:
            write(model, path)
            terminal.note(f"Wrote {counted(len(model.ontology), 'concept')} to {path}.")
