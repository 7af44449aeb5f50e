"""OBO flat files. An ontology that came from one is written as that file, with only the edits changed."""

from typing import IO

import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import among
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File, file_from_bytes
from ordersketch_core.files.formats.headers import refuse_empty
from ordersketch_core.files.formats.obo import patch, writer
from ordersketch_core.files.formats.obo.carry_over import carried_over, left_behind
from ordersketch_core.files.formats.obo.reader import Document, read_text
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.iris import OURS
from ordersketch_core.ontology.kinds import PARTLY_READ
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap


def read(file: File, options: ReadOptions) -> Ontology:
    return read_text(file.name, utf8(file))


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    refuse_empty(ontology)
    if original := ontology.source.original("obo"):
        stream.write(patch.patched(original, _document(ontology, original), ontology))
    else:
        writer.write_afresh(ontology, stream)


def losses(ontology: Ontology, ending: str) -> list[Notice]:
    found = []
    held = writer.held(ontology)
    has_retired = len(ontology.ids) > len(ontology)
    has_partial = len(ontology.facts(PARTLY_READ, retired=True)) > 0
    if (has_retired or has_partial) and (original := ontology.source.original("obo")):
        source = _document(ontology, original)
        found += left_behind(source, ontology)
        held = patch.held(carried_over(source, ontology), ontology) if has_partial else held
    lost = ontology.fact_table.filter(~held)
    kinds = [kind for kind in pc.unique(lost["kind"]).to_pylist() if not writer.can_hold(kind)]
    is_unknown, ids = among(lost["kind"], kinds), ontology.by_id(lost)["concept"]
    if kinds:
        sentence = f"Facts of these kinds are left out: {some(kinds)}."
        found.append(Notice(sentence, "left out", is_unknown.sum(), ids.filter(is_unknown)[:5].to_pylist()))
    if ids := ids.filter(~is_unknown).to_pylist():
        what = f"{counted(len(ids), 'logical definition')} that OBO cannot state in full, left out:"
        found.append(listing(what, "left out", ids))
    return found + _lost_namespaces(ontology)


def _lost_namespaces(ontology: Ontology) -> list[Notice]:
    """OBO gives an id with no prefix an IRI under the ontology's name, which is wrong for a published code."""
    if ontology.source.format == "obo" or pc.all(pc.match_substring(ontology.ids, ":")).as_py():
        return []
    declared = PrefixMap(ontology).declared
    published = [namespace for prefix, namespace in declared if not prefix and not namespace.startswith(OURS)]
    what = "For other tools, the IRIs of codes that have no prefix, which OWL would keep:"
    return [listing(what, "left out", published)] if published else []


def _document(ontology: Ontology, original: bytes) -> Document:
    return Document(utf8(file_from_bytes(ontology.source.name, original)))
