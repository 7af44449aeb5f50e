"""List all concepts above a concept, nearest first."""

from argparse import ArgumentParser, Namespace

from ordersketch_core.base import some
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("concept", metavar="CONCEPT", help="an id, a label or an exact synonym")
    sources.add_json(parser)
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    model = sources.model(arguments)
    senses, hypernyms = model.senses(arguments.concept), model.hypernyms(arguments.concept)
    if len(senses) > 1:
        terminal.note(f"Notice: these are the hypernyms of several concepts: {some(senses['id'].tolist())}.")
    if senses["in_loop"].any() or hypernyms["in_loop"].any():
        terminal.note("Notice: this answer passes through a loop. See `ordersketch check`.")
    terminal.say_table(hypernyms, arguments.json)
