"""List all codes beneath some concepts, or check a list of codes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import failing, sources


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
    failing.add_option(parser, "with --check, a code that is unknown, retired or an alias; or any of these")
    sources.add_table_options(parser, "check", "code")
    sources.add_table_output(parser)


def run(arguments: Namespace) -> int:
    if arguments.check:
        return _check(arguments)
    if arguments.fail_on:
        raise osk.UsageError("--fail-on goes with --check.")
    model = sources.model(arguments)
    concepts = osk.code_list(model, arguments.under, arguments.excluding)
    sources.note_loops(model)
    if arguments.output and arguments.output.suffix.lower() == ".json":
        osk.write_value_set(model.ontology, concepts, arguments.output, arguments.system)
    else:
        sources.deliver(concepts, arguments)
    return 0


def _check(arguments: Namespace) -> int:
    fatal = failing.kinds(arguments, ["unknown", "retired", "alias"])
    ontology = sources.ontology(arguments.source, arguments)
    with sources.table_options(arguments, "check") as options:
        codes, notices = osk.read_codes(ontology, arguments.check, options)
    sources.report(notices, "check")
    checked = osk.check_codes(ontology, codes)
    sources.deliver(checked, arguments)
    return failing.exit_code(checked["status"], fatal, arguments)
