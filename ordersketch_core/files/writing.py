"""Write an ontology, in whichever format a path's ending says."""

import io
from os import PathLike
from pathlib import Path

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.notices import Notice
from ordersketch_core.files.formats.registry import FORMATS, Format
from ordersketch_core.files.outputs import ending_of, writing
from ordersketch_core.ontology.ontology import Ontology


@checked
def write(ontology: Ontology, path: str | PathLike[str], *, replace_source: bool = False) -> list[Notice]:
    """Write an ontology, whole or not at all, in the format that the path's ending names.

    Args:
        ontology: The ontology to write.
        path: Ending in .csv, .tsv, .xlsx, .obo, .owl, .ttl, .rdf, .skos, .json (OBO Graphs) or .fhir.json.
        replace_source: Whether `path` may be the file that the ontology was read from.

    Returns:
        A notice for each thing that the format left out, as from `losses`.

    Raises:
        WriteError: If the ending is unknown, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> osk.write(osk.read(osk.sample()), "clinical.obo")
        []
    """
    format, ending = _writer_for(Path(path).name)
    progress.report(f"Writing {format.title}")
    own, *others = ontology.source.inputs
    inputs = [given for given in others if given.path != own.path] if replace_source else [own, *others]
    with writing(path, [ending], inputs) as stream:
        format.module.write(ontology, stream, ending)
    return losses(ontology, ending)


def write_bytes(ontology: Ontology, ending: str) -> bytes:
    stream = io.BytesIO()
    _writer_for(ending)[0].module.write(ontology, stream, ending)
    return stream.getvalue()


@checked
def losses(ontology: Ontology, name: str) -> list[Notice]:
    """Say what a format could not hold of an ontology, without writing it.

    Args:
        ontology: The ontology to be written.
        name: A file's name, or only its ending.

    Returns:
        A notice for each thing that would be left out.

    Raises:
        WriteError: If the ending is unknown.

    Example:
        >>> osk.losses(osk.read(osk.sample()), ".owl")
        []
    """
    format, ending = _writer_for(name)
    lost = format.module.losses(ontology, ending)
    source = next((known for known in FORMATS if known.name == ontology.source.format), None)
    if source and source.unread and not (source is format and source.patches_source):
        lost.append(Notice(f"What OrderSketch does not read from {source.title}: {source.unread}.", "left out"))
    return lost


def _writer_for(name: str) -> tuple[Format, str]:
    writers = {ending: format for format in FORMATS for ending in format.endings}
    ending = ending_of(name, writers)
    return writers[ending], ending
