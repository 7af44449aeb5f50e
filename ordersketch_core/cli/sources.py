"""The arguments that many commands share, and the ontology or model that they name."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ordersketch_core as osk
from ordersketch_core import UsageError
from ordersketch_core.base import counted
from ordersketch_core.cli import terminal

if TYPE_CHECKING:
    from ordersketch_core import Model, Ontology, ReadOptions, Workspace


def add_sources(parser: ArgumentParser, *names: str, **named: Any) -> None:
    for name in names or ["source"]:
        parser.add_argument(name, type=Path, metavar=name.upper(), help="an ontology file or a workspace", **named)
    reading = parser.add_argument_group("reading")
    _add_table_options(reading, "", "such as parents=Broader, or nested_codes=Code")
    reading.add_argument("--separator", metavar="CHARACTER", help="between the values within a cell: | or ; or ,")
    reading.add_argument("--language", default="en", help="of the labels, or a SNOMED CT dialect such as en-GB (en)")
    reading.add_argument(
        "--vocabulary", action="append", default=[], metavar="ID", help="read only these OMOP vocabularies"
    )


def add_table_options(parser: ArgumentParser, name: str, roles: str) -> None:
    """Options such as --NAME-column, for a table that is no ontology."""
    _add_table_options(parser.add_argument_group(f"reading the {name} table"), f"{name}-", roles)


@contextmanager
def table_options(arguments: Namespace, name: str) -> Iterator["ReadOptions"]:
    """Yield what the --NAME-… options say. Unclear columns in the block raise an error that names the option."""
    from ordersketch_core import ColumnsUnclearError, ReadOptions

    columns, sheet, header_row = (vars(arguments)[f"{name}_{option}"] for option in ("column", "sheet", "header_row"))
    try:
        yield ReadOptions(dict(columns), sheet=sheet, header_row=header_row)
    except ColumnsUnclearError as error:
        raise UsageError(f"{error} Name a column with --{name}-column ROLE=HEADER, or by its number.") from error


def report(notices: Iterable[str], name: str = "") -> None:
    """Print notices, each doubt with the option that settles it."""
    prefix = f"{name}-" if name else ""
    for notice in notices:
        option = getattr(notice, "option", "")
        terminal.note(f"Notice: {notice}" + (f" To change that: --{prefix}{option}" if option else ""))


def add_settings(parser: ArgumentParser) -> None:
    settings = parser.add_argument_group("model settings (a workspace's own are the defaults)")
    settings.add_argument("--dim", type=int, metavar="N", help="length of the vectors (100)")
    settings.add_argument("--seed", type=int, metavar="N", help="seed of the hashes (0)")
    settings.add_argument("--relation", default="is_a", help="a transitive relation such as part_of (is_a)")
    settings.add_argument("--order-bits", type=int, metavar="N", help="width of the order codes (chosen to fit)")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_table_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=".csv, .tsv or .parquet, in place of stdout")
    add_json(parser)


def deliver(table: Any, arguments: Namespace) -> None:
    if arguments.output:
        from ordersketch_core.files import write_table

        write_table(table, arguments.output)
    else:
        terminal.say_table(table, arguments.json)


def note_loops(model: "Model") -> None:
    if loops := model.loop_count:
        terminal.note(f"Notice: {counted(loops, 'loop')}; each counts as one concept. See `ordersketch check`.")


def opened(path: Path, arguments: Namespace) -> "Ontology | Workspace":
    from ordersketch_core.files import is_database

    if is_database(path):
        return osk.Workspace.open(path)
    ontology = osk.read(
        path,
        columns=dict(arguments.column),
        language=arguments.language,
        vocabularies=arguments.vocabulary,
        sheet=arguments.sheet,
        header_row=arguments.header_row,
        separator=arguments.separator,
    )
    report(ontology.notices)
    return ontology


def ontology(path: Path, arguments: Namespace) -> "Ontology":
    source = opened(path, arguments)
    return source if isinstance(source, osk.Ontology) else source.ontology


def model(arguments: Namespace) -> "Model":
    source = opened(arguments.source, arguments)
    given = {name: vars(arguments).get(name) for name in ("dim", "seed", "relation", "order_bits")}
    settings = {name: value for name, value in given.items() if value is not None}
    if isinstance(source, osk.Ontology):
        return osk.build(source, **settings)
    return osk.build(source.ontology, **source.settings(settings.get("relation", "is_a")) | settings)


def _add_table_options(group: Any, prefix: str, roles: str) -> None:
    group.add_argument(
        f"--{prefix}column",
        action="append",
        default=[],
        type=_role_and_header,
        metavar="ROLE=HEADER",
        help=f"which column of a table holds what: {roles}",
    )
    group.add_argument(f"--{prefix}sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument(
        f"--{prefix}header-row", type=int, metavar="N", help="the row that names the columns; 0 for none"
    )


def _role_and_header(text: str) -> tuple[str, str]:
    role, equals, header = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as ROLE=HEADER")
    return role, header
