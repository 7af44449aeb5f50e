"""Map a column of free text to concepts."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources, terminal


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    parser.add_argument("table", nargs="?", type=Path, metavar="TABLE", help="a table or a list; by default, stdin")
    parser.add_argument("--text-column", metavar="HEADER", help="the column that holds the texts")
    endings = "the table as .csv, .tsv or .xlsx; SSSOM as .sssom.tsv; or a FHIR ConceptMap as .json"
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=endings)
    parser.add_argument("--system", metavar="URL", help="the code system that a ConceptMap cites")
    candidates = "list up to K concepts for each distinct text instead; OUT is then .csv, .tsv or .parquet"
    parser.add_argument("-k", "--candidates", type=int, metavar="K", help=candidates)
    sources.add_table_options(parser, "terms", "text")
    parser.set_defaults(json=False)


def run(arguments: Namespace) -> None:
    from ordersketch_core.files import file_from_bytes

    source = sources.opened(arguments.source, arguments)
    if arguments.text_column:
        arguments.terms_column = [*arguments.terms_column, ("text", arguments.text_column)]
    with sources.table_options(arguments, "terms") as options:
        terms = osk.read_terms(arguments.table or file_from_bytes("stdin", sys.stdin.buffer.read()), options)
    sources.report(terms.notices, "terms")
    mapped = source.map_terms(terms) if isinstance(source, osk.Workspace) else osk.TermMap(osk.build(source), terms)
    if arguments.candidates is not None:
        found = mapped.model.map_terms(terms.distinct["text"], arguments.candidates)
        sources.deliver(found.drop(columns="row"), arguments)
    elif arguments.output:
        osk.write_term_map(mapped, arguments.output, arguments.system)
    else:
        terminal.say_table(mapped.coded)
    terminal.note(mapped.summary)
