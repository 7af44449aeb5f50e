"""Read an ontology, in whichever format its content says."""

from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ordersketch_core.base import progress
from ordersketch_core.base.errors import ReadError, WrongTypeError
from ordersketch_core.base.phrasing import some
from ordersketch_core.files.file import File, file_from_bytes, files_at, unpacked
from ordersketch_core.files.formats.registry import FORMATS, TABLE, Format
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Source

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Incoming:
    """Files whose format is recognised, and which have not been read yet."""

    name: str
    format: Format
    files: list[File]  # of a release, all; otherwise the one
    path: Path | None = None

    @classmethod
    def at(cls, path: str | PathLike[str]) -> "Incoming":
        path = Path(path).expanduser()
        files, name = files_at(path), path.resolve().name
        return cls(name, *_recognise(files, name), path.resolve())

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> "Incoming":
        return cls(name, *_recognise(unpacked(file_from_bytes(name, content)), name))

    def read(self, **named: Any) -> Ontology:
        options = ReadOptions(**named)
        progress.report(f"Reading {self.format.title}")
        ontology = self.format.module.read(self.files if self.format.is_release else self.files[0], options)
        content = self.files[0].content if self.format.patches_source else None
        found: dict[str, Any] = {
            "name": self.name,
            "format": self.format.name,
            "path": self.path,
            "options": asdict(options),
        }
        found["fingerprints"] = tuple(file.fingerprint for file in self.files)
        source = replace(ontology.source, **found, content=(lambda: content) if content else None)
        return replace(ontology, source=source)


def read(path: "str | PathLike[str] | pd.DataFrame | nx.DiGraph", **options: Any) -> Ontology:
    """Read an ontology, in whichever format its content shows.

    Args:
        path: A file, folder or archive; or a DataFrame; or a NetworkX graph whose edges run from child to parent.
        **options: Those of `ReadOptions`: columns, language, vocabularies, sheet, header_row and separator.

    Returns:
        The ontology. Its `notices` name whatever was skipped or assumed.

    Raises:
        ReadError: If the file is missing, damaged or of no known format.
        ColumnsUnclearError: If a table needs `columns`.
        LimitError: If it is too large.

    Example:
        >>> osk.read(osk.sample())
        <Ontology 'clinical.csv': 288 concepts, 371 links>
        >>> table = pd.DataFrame({"Code": ["N02", "N02A"], "Name": ["Analgesics", "Opioids"]})
        >>> osk.read(table, columns={"nested_codes": "Code"}).links[["child", "parent"]].values.tolist()
        [['N02A', 'N02']]
    """
    if isinstance(path, str | PathLike):
        return Incoming.at(path).read(**options)
    import networkx as nx
    import pandas as pd

    from ordersketch_core.files.in_memory import frame_as_file, read_graph

    if isinstance(path, pd.DataFrame):
        return Incoming("DataFrame", TABLE, [frame_as_file(path)]).read(**{"header_row": 1} | options)
    if isinstance(path, nx.Graph):
        return replace(read_graph(path), source=Source(str(path.name or "Graph")))
    raise WrongTypeError(f"A path, a DataFrame or a NetworkX graph is needed, not a {type(path).__name__}.")


def read_bytes(name: str, content: bytes, **options: Any) -> Ontology:
    """Read a file or archive that is in memory, such as an upload."""
    return Incoming.of_bytes(name, content).read(**options)


def _recognise(files: list[File], name: str) -> tuple[Format, list[File]]:
    for format in FORMATS:
        if format.is_release and any(map(format.recognises, files)):
            return format, files
    if files and files[0].head.startswith(b"SQLite format 3"):
        raise ReadError(name, "it is a database, perhaps a workspace, and no ontology file. Open it as a workspace.")
    if not (files := [file for file in files if file.head.strip() or file.size > len(file.head)]):
        raise ReadError(name, "it is empty.")
    found = [(next(format for format in FORMATS if format.recognises(file)), [file]) for file in files]
    if len(found) > 1:  # ignore a README or a licence beside the ontology
        found = [
            (format, [file])
            for format, [file] in found
            if format.signature or file.name.lower().endswith(format.endings)
        ]
    if len(found) != 1:
        what = "several ontologies" if found else "no ontology"
        names = some([file.name for file in files])
        raise ReadError(name, f"it holds {what} ({names}). Open one file.")
    return found[0]
