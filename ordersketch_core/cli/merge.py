"""Merge two ontologies, keeping the order of the first."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ordersketch_core import UsageError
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
        help="take all the links of this match, whatever they imply",
    )
    methods = "join the matched concepts; only link their ids; or only borrow their terms (join)"
    parser.add_argument("--method", choices=["join", "link", "terms"], default="join", help=methods)
    parser.add_argument(
        "--related-terms", action="store_true", help="the paper's merge: only add SECOND's terms, as related"
    )
    parser.add_argument("--only-matched", action="store_true", help="with that, keep only the concepts that gain terms")


def run(arguments: Namespace) -> None:
    from ordersketch_core.matching import describe_gains

    if arguments.related_terms and (arguments.mappings or arguments.bridge or arguments.overrule):
        raise UsageError("--related-terms joins no concepts, so it takes no --mappings, --bridge or --overrule.")
    if arguments.only_matched and not arguments.related_terms:
        raise UsageError("--only-matched goes with --related-terms.")
    options = {name: vars(arguments)[name] for name in ("overrule", "method", "related_terms", "only_matched")}
    merge = align.preview(arguments, arguments.mappings, **options)
    if not arguments.related_terms:
        for found in merge.disagreeing.itertuples() if merge.method == "join" else ():
            terminal.note(f"{found.subject_id} = {found.object_id} disagrees. {found.reason}")
        if len(merge.gaining):
            terminal.note(describe_gains(merge.gaining, merge.gained))
        for notice in merge.merged.notices:
            terminal.note(notice)
    convert.save(merge.merged, arguments.output)
