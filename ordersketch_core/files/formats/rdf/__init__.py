"""OWL and SKOS, in RDF/XML, Turtle, N-Triples, OWL/XML or functional syntax.

An ontology that is saved in the vocabulary it came in keeps every triple that no edit touched.
"""

from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.headers import refuse_empty
from ordersketch_core.files.formats.obsolescence import with_obsolete_labels_named
from ordersketch_core.files.formats.rdf import header
from ordersketch_core.files.formats.rdf.carry_over import left_behind
from ordersketch_core.files.formats.rdf.parsing import is_in_syntax, read_graph
from ordersketch_core.files.formats.rdf.patch import patched
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.rdf.writer import NOT_IN_XML, triples_afresh, write_triples
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Source

_XML_ENDINGS = (".owl", ".rdf")


def read(file: File, options: ReadOptions) -> Ontology:
    reading = Reading(read_graph(file.name, file.content), options.language)
    ontology = reading.ontology()
    if not len(ontology.ids):
        raise ReadError(file.name, " ".join(["it has no OWL classes or SKOS concepts.", *ontology.notices]))
    identity = header.identity(reading.graph, np.flatnonzero(reading.is_concept), reading.used_relations)
    return replace(with_obsolete_labels_named(ontology), source=Source(identity=identity))


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    refuse_empty(ontology)
    original = ontology.source.original("rdf")
    source = _source_reading(ontology, original)
    skos, as_xml = _is_skos(source, ending), ending in _XML_ENDINGS
    if not source or source.skos != skos:
        write_triples(triples_afresh(ontology, skos), stream, as_xml, {})
    elif compare(source.ontology(), ontology):
        write_triples(patched(source, ontology), stream, as_xml, source.graph.prefixes)
    elif not source.graph.skipped and is_in_syntax(ontology.source.name, original, as_xml):
        stream.write(original)
    else:
        write_triples(source.graph.triples, stream, as_xml, source.graph.prefixes)


def losses(ontology: Ontology, ending: str) -> list[Notice]:
    found = []
    source = _source_reading(ontology, ontology.source.original("rdf"))
    skos = _is_skos(source, ending)
    if source and source.skos != skos:
        sentence = f"The source is {'OWL' if skos else 'SKOS'}. Its other languages, notes and axioms are left out."
        found.append(Notice(sentence, "left out"))
    elif source and (places := source.graph.skipped):
        found.append(listing(f"{counted(len(places), 'statement')} not understood, and left out:", "left out", places))
    if source and source.skos == skos:
        found += left_behind(source, ontology)
    if ids := [id for id in Reading.NO_CONCEPTS if ontology.row(id) >= 0]:
        found.append(listing("These will not read back as concepts:", "left out", ids))
    if ending in _XML_ENDINGS and len(rows := _with_control_characters(ontology)):
        what = "Control characters, which XML cannot hold, become spaces: in"
        found.append(listing(what, "left out", ontology.ids.take(rows[:5]).to_pylist(), len(rows)))
    return found


def _with_control_characters(ontology: Ontology) -> Array:
    facts = ontology.fact_table
    in_labels, in_definitions, in_facts = (
        flags(pc.match_substring_regex(words, NOT_IN_XML))
        for words in (ontology.labels, ontology.concept_table["definition"], facts["value"])
    )
    return np.union1d(np.flatnonzero(in_labels | in_definitions), facts["concept"].to_numpy()[in_facts])


def _source_reading(ontology: Ontology, original: bytes) -> Reading | None:
    if not original:
        return None
    return Reading(read_graph(ontology.source.name, original), ReadOptions(**ontology.source.options).language)


def _is_skos(source: Reading | None, ending: str) -> bool:
    return ending == ".skos" or (ending != ".owl" and source is not None and source.skos)
