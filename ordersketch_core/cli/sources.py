"""The arguments that many commands share, and the ontology or model that they name."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ordersketch_core as osk
from ordersketch_core.cli import terminal
from ordersketch_core.errors import UsageError, counted

if TYPE_CHECKING:
    from ordersketch_core import Model, Ontology, Workspace


def add_sources(parser: ArgumentParser, *names: str, **named: Any) -> None:
    for name in names or ["source"]:
        parser.add_argument(name, type=Path, metavar=name.upper(), help="an ontology file or a workspace", **named)
    reading = parser.add_argument_group("reading")
    reading.add_argument(
        "--column",
        action="append",
        default=[],
        type=_role_and_header,
        metavar="ROLE=HEADER",
        help="which column of a table holds what, such as parents=Broader",
    )
    reading.add_argument("--language", default="en", help="of the labels, or a SNOMED CT dialect such as en-GB (en)")
    reading.add_argument(
        "--vocabulary", action="append", default=[], metavar="ID", help="read only these OMOP vocabularies"
    )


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
        from ordersketch_core.export import write_table

        write_table(table, protect_inputs(arguments.output, arguments))
    else:
        terminal.say_table(table, arguments.json)


def protect_inputs(output: Path, arguments: Namespace) -> Path:
    """Refuse to write over any other file that the command was given."""
    given = [path for value in vars(arguments).values() for path in (value if isinstance(value, list) else [value])]
    for path in given:
        if isinstance(path, Path) and path is not output and path.resolve() == output.resolve():
            raise UsageError(f"{output} is named twice. Choose another name for the result.")
    return output


def note_loops(model: "Model") -> None:
    if loops := model.hierarchy.is_loop.sum():
        terminal.note(f"Notice: {counted(loops, 'loop')}; each counts as one concept. See `ordersketch check`.")


def opened(path: Path, arguments: Namespace) -> "Ontology | Workspace":
    from ordersketch_core.workspace.library import is_workspace

    if is_workspace(path):
        return osk.Workspace.open(path)
    ontology = osk.read(
        path, columns=dict(arguments.column), language=arguments.language, vocabularies=arguments.vocabulary
    )
    for notice in ontology.notices:
        terminal.note(f"Notice: {notice}")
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


def _role_and_header(text: str) -> tuple[str, str]:
    role, equals, header = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as ROLE=HEADER")
    return role, header
