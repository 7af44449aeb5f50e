"""Write an ontology, in whichever format a path's ending says."""

import io
from os import PathLike
from pathlib import Path

from ordersketch_core.base import progress
from ordersketch_core.base.notices import Notice
from ordersketch_core.files.formats.registry import FORMATS, Format
from ordersketch_core.files.outputs import ending_of, writing
from ordersketch_core.ontology.ontology import Ontology, expect_ontologies


def write(ontology: Ontology, path: str | PathLike[str], *, replace_source: bool = False) -> list[Notice]:
    """Write atomically, in the format that the ending names. Returns what that format left out."""
    expect_ontologies(ontology)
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


def losses(ontology: Ontology, name: str) -> list[Notice]:
    """What a file of this name or ending could not hold of this ontology and its source, in plain words."""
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
