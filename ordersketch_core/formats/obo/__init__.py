"""OBO flat files. An ontology that came from one is written as that file, with only the edits changed."""

from typing import IO

import pyarrow.compute as pc

from ordersketch_core.errors import some
from ordersketch_core.formats.decoding import utf8
from ordersketch_core.formats.files import File
from ordersketch_core.formats.obo.patch import patched
from ordersketch_core.formats.obo.reader import read_text
from ordersketch_core.formats.obo.writer import can_hold, write_afresh
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.ontology import Ontology


def read(file: File, options: ReadOptions) -> Ontology:
    return read_text(file.name, utf8(file))


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    source = ontology.source
    if source.format == "obo" and source.content:
        stream.write(patched(source.content(), ontology))
    else:
        write_afresh(ontology, stream)


def losses(ontology: Ontology, ending: str) -> list[str]:
    kinds = [kind for kind in pc.unique(ontology.fact_table["kind"]).to_pylist() if not can_hold(kind)]
    return [f"Facts of these kinds are left out: {some(kinds)}."] if kinds else []
