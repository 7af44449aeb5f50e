"""Find the concepts that notes mention."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument(
        "notes",
        nargs="*",
        type=Path,
        metavar="NOTES",
        help="text files, folders or tables; by default, stdin",
    )
    parser.add_argument("--text-column", metavar="HEADER", help="the column of a table that holds the notes")
    parser.add_argument("--inexact", action="store_true", help="match related, broad and narrow synonyms too")
    parser.add_argument(
        "--kind-of", metavar="CONCEPT", help="only mentions of any kind of this, with sentence and chain"
    )
    statuses = "affirmed, negated, uncertain or relative; may be repeated (with --kind-of or --vectors, affirmed)"
    parser.add_argument("--status", action="append", metavar="STATUS", help=statuses)
    parser.add_argument("--vectors", type=Path, metavar="OUT", help="also write a vector for each note, as .npz")
    sources.add_table_options(parser, "notes", "text or name")
    sources.add_table_output(parser)
    sources.add_settings(parser)


def run(arguments: Namespace) -> None:
    from ordersketch_core.files import file_from_bytes
    from ordersketch_core.notes import AFFIRMED, describe_missed, with_status

    model = sources.model(arguments)
    statuses = arguments.status or AFFIRMED
    files = arguments.notes or file_from_bytes("stdin", sys.stdin.buffer.read())
    if arguments.text_column:
        arguments.notes_column = [*arguments.notes_column, ("text", arguments.text_column)]
    with sources.table_options(arguments, "notes") as options:
        notes = osk.read_notes(files, options)
    sources.report(notes.notices, "notes")
    mentions = model.tag(notes.texts, inexact=arguments.inexact, sentences=bool(arguments.kind_of))
    if arguments.vectors:
        found = model.mention_vectors(mentions, len(notes.texts), statuses)
        osk.write_note_vectors(model, notes, found, arguments.vectors)
    if arguments.kind_of:
        mentions = model.mentions_beneath(mentions, arguments.kind_of, statuses)
        if not arguments.inexact and len(
            missed := model.missed_beneath(notes.texts, mentions, arguments.kind_of, statuses)
        ):
            terminal.note(f"{describe_missed(missed)} Add --inexact to count them.")
    elif arguments.status:
        mentions = with_status(mentions, statuses)
    sources.deliver(notes.named(mentions), arguments)
