"""List all codes beneath some concepts, or check a list of codes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--under", action="append", metavar="CONCEPT", help="this and all beneath it; may be repeated")
    job.add_argument("--check", type=Path, metavar="FILE", help="say which of its codes are unknown or retired")
    parser.add_argument(
        "--except",
        action="append",
        default=[],
        dest="excluding",
        metavar="CONCEPT",
        help="without this and all beneath it",
    )
    parser.add_argument("--system", metavar="URL", help="the codes' system, where -o names a FHIR ValueSet (.json)")
    sources.add_table_options(parser, "check", "code")
    sources.add_table_output(parser)


def run(arguments: Namespace) -> None:
    from ordersketch_core.files.file import file_at
    from ordersketch_core.files.inputs.codes import read_codes

    if arguments.check:
        ontology = sources.ontology(arguments.source, arguments)
        with sources.table_options(arguments, "check") as options:
            codes, notices = read_codes(ontology, file_at(arguments.check), options)
        sources.report(notices, "check")
        sources.deliver(osk.check_codes(ontology, codes), arguments)
        return
    model = sources.model(arguments)
    concepts = osk.code_list(model, arguments.under, arguments.excluding)
    sources.note_loops(model)
    if arguments.output and arguments.output.suffix.lower() == ".json":
        osk.write_value_set(model.ontology, concepts, arguments.output, arguments.system)
    else:
        sources.deliver(concepts, arguments)
