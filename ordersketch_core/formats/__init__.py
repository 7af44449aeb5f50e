"""Read and write ontologies, in whichever format a file's content or a path's ending says."""

import io
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ordersketch_core import progress
from ordersketch_core.errors import ReadError, WriteError, some
from ordersketch_core.formats.files import File, file_from_bytes, files_at, replacing, unpacked
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.formats.registry import FORMATS, Format
from ordersketch_core.ontology import Ontology, Source


def read(path: str | PathLike[str], **options: Any) -> Ontology:
    """Read a file, folder or archive. `options` are the fields of `ReadOptions`."""
    path = Path(path).expanduser()
    return _read(files_at(path), path.resolve().name, ReadOptions(**options), path.resolve())


def read_bytes(name: str, content: bytes, **options: Any) -> Ontology:
    """Read a file or archive that is in memory, such as an upload."""
    return _read(unpacked(file_from_bytes(name, content)), name, ReadOptions(**options))


def write(ontology: Ontology, path: str | PathLike[str], *, replace_source: bool = False) -> list[str]:
    """Write atomically, in the format that the ending names. Returns what that format left out."""
    path = Path(path).expanduser()
    ending = path.suffix.lower()
    format = _writer_for(ending)
    if not replace_source:
        protect_source(ontology, path)
    progress.report(f"Writing {format.title}")
    with replacing(path) as stream:
        format.module.write(ontology, stream, ending)
    return losses(ontology, ending)


def write_bytes(ontology: Ontology, ending: str) -> bytes:
    stream = io.BytesIO()
    _writer_for(ending).module.write(ontology, stream, ending)
    return stream.getvalue()


def losses(ontology: Ontology, ending: str) -> list[str]:
    """What a file with this ending could not hold of this ontology, in plain words."""
    return _writer_for(ending).module.losses(ontology, ending)


def protect_source(ontology: Ontology, path: Path) -> None:
    """Refuse to write over the file that the ontology was read from."""
    source = ontology.source.path
    if source and source.exists() and path.exists() and path.samefile(source):
        raise WriteError(f"{path} is the source of this ontology. Choose another name.")


def _read(files: list[File], name: str, options: ReadOptions, path: Path | None = None) -> Ontology:
    format, file = recognise(files, name)
    progress.report(f"Reading {format.title}")
    ontology = format.module.read(files if format.is_release else file, options)
    content = file.content if format.patches_source else None
    source = Source(name, format.name, path, asdict(options), (lambda: content) if content else None)
    return replace(ontology, source=source)


def recognise(files: list[File], name: str) -> tuple[Format, File]:
    files = [file for file in files if file.head.strip()]
    if not files:
        raise ReadError(name, "it is empty.")
    found = [(next(format for format in FORMATS if format.recognises(file)), file) for file in files]
    if releases := [(format, file) for format, file in found if format.is_release]:
        return releases[0]
    if len(found) > 1:  # a README or a licence beside the ontology is no rival
        found = [
            (format, file)
            for format, file in found
            if format.signature or file.name.lower().endswith(format.endings)
        ]
    if len(found) != 1:
        names = some([file.name for file in files])
        raise ReadError(
            name, f"it holds {'several ontologies' if found else 'no ontology'} ({names}). Open one file."
        )
    return found[0]


def _writer_for(ending: str) -> Format:
    for format in FORMATS:
        if ending in format.endings:
            return format
    endings = ", ".join(ending for format in FORMATS for ending in format.endings)
    raise WriteError(f"The ending “{ending}” names no format that can be written. Use one of {endings}.")
