"""Measure how well the embeddings keep the order."""

from argparse import ArgumentParser, Namespace

from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("--sample", type=int, metavar="N", help="test this many terms (10,000); 0 tests all")
    sources.add_json(parser)
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    model = sources.model(arguments)
    evaluation = model.evaluate() if arguments.sample is None else model.evaluate(arguments.sample or None)
    if evaluation.sampled:
        terminal.note(
            f"Notice: a seeded sample of {evaluation.terms_tested:,} of {evaluation.terms:,} terms."
        )
    figures = evaluation.summary()
    if arguments.json:
        terminal.say_json(figures)
        return
    for name, figure in figures.items():
        terminal.say(name, round(figure, 5) if isinstance(figure, float) else figure)
