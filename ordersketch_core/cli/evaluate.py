"""Measure how well the embeddings keep the order."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("--sample", type=int, metavar="N", help="test this many terms (10,000); 0 tests all")
    parser.add_argument("--pairs", type=Path, metavar="FILE", help="test your own rows of narrower, broader, yes/no")
    sources.add_table_options(parser, "pairs", "narrower, broader or label")
    sources.add_json(parser)
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    model = sources.model(arguments)
    if arguments.pairs:
        with sources.table_options(arguments, "pairs") as options:
            result = model.evaluate_pairs(osk.read_labelled_pairs(arguments.pairs, options))
        sources.report(result.notices, "pairs")
        figures = result.summary()
    else:
        evaluation = model.evaluate() if arguments.sample is None else model.evaluate(arguments.sample or None)
        figures = evaluation.summary()
        if evaluation.sampled:
            terminal.note(f"Notice: a seeded sample of {evaluation.terms_tested:,} of {evaluation.terms:,} terms.")
    if arguments.json:
        terminal.say_json(figures)
        return
    for name, figure in figures.items():
        terminal.say(name, round(figure, 5) if isinstance(figure, float) else figure)
