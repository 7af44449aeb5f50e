"""A file in any syntax of OWL or SKOS becomes a `Graph`."""

import io
import json
import re

import numpy as np
import pyarrow.compute as pc
from pyoxigraph import RdfFormat, parse, serialize

from ordersketch_core.base import limits, progress
from ordersketch_core.base.errors import LimitError, ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags, texts
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.graph import Graph, split_ntriples, triples
from ordersketch_core.files.formats.rdf.nesting import bracket_depth
from ordersketch_core.files.formats.rdf.plain_xml import PROLOG, check_well_formed, plain_xml
from ordersketch_core.files.formats.rdf.salvage import sound_turtle, sound_xml

_XML = re.compile(rb"\s*<(?:[?!]|[\w.:-]+\s+[\w.:-]+\s*=)")
_OWL_XML = re.compile(PROLOG + rb"<(?:[\w.-]+:)?Ontology\s(?![^>]*:about\s*=)")
_DOCTYPE = re.compile(rb"(?s)<!DOCTYPE[^[>]*+(?:\[.*?\]\s*)?>")
_FUNCTIONAL = re.compile(rb"(?:\s|#[^\r\n]*)*+(?:Prefix|Ontology)\s*\(")
_BYTES_PER_REPORT = 2**22


class _Watched(io.BytesIO):
    """Reports how far the parser has come."""

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() % _BYTES_PER_REPORT < (size or 0):
            progress.report("Reading statements", self.tell() / max(len(self.getvalue()), 1))
        return super().read(size)


def read_graph(name: str, content: bytes) -> Graph:
    return _class_first(parse_graph(name, content))


def is_in_syntax(name: str, content: bytes, as_xml: bool) -> bool:
    """Whether a file is RDF/XML or, without `as_xml`, Turtle."""
    text = _utf8(name, content)
    if _XML.match(text):
        return as_xml and not _OWL_XML.match(_DOCTYPE.sub(b"", text, count=1))
    return not as_xml and not _FUNCTIONAL.match(text)


def _class_first(graph: Graph) -> Graph:
    """An equivalence may have the expression before the class that it defines. Turn it round, and its annotations."""
    rows = graph.rows(vocab.EQUIVALENT)
    if not len(rows := rows[graph.is_blank[graph.subject[rows]] & graph.is_named[graph.object[rows]]]):
        return graph
    is_turned = np.bincount(rows, minlength=len(graph.triples)) > 0
    subjects, properties, objects = map(texts, graph.triples.columns)
    is_annotation = graph.among(vocab.EQUIVALENT)[graph.follow(vocab.PROPERTY)]
    is_annotation &= graph.is_blank[graph.follow(vocab.SOURCE)] & graph.is_named[graph.follow(vocab.TARGET)]
    for end, other in [(vocab.SOURCE, vocab.TARGET), (vocab.TARGET, vocab.SOURCE)]:
        is_end = flags(pc.equal(graph.triples["property"], end)) & is_annotation[graph.subject]
        properties = pc.if_else(is_end, other, properties)
    table = triples(pc.if_else(is_turned, objects, subjects), properties, pc.if_else(is_turned, subjects, objects))
    return Graph(table, graph.prefixes, graph.notices, graph.skipped)


def parse_graph(name: str, content: bytes) -> Graph:
    """The triples as the file states them."""
    text, notices = _utf8(name, content), list[Notice]()
    if is_xml := bool(_XML.match(text)):
        text = plain_xml(name, text, notices)
    is_owl_syntax = (_OWL_XML if is_xml else _FUNCTIONAL).match(text)
    if not is_xml:
        depth = bracket_depth(np.frombuffer(text, np.uint8), not is_owl_syntax)
        limits.check(depth, limits.NESTING, f"the nesting of {name}")
    if is_owl_syntax:
        from ordersketch_core.files.formats.rdf.owl_syntaxes import as_ntriples

        if is_xml:
            check_well_formed(name, text)
        text, is_xml = as_ntriples(name, text, is_xml), False

    skipped: list[str] = []
    try:
        ntriples, prefixes = _as_ntriples(name, text, is_xml, skipped)
    except MemoryError as error:
        raise LimitError(f"Too large: {name} holds more text in one piece than fits ({error}).") from error
    if skipped:
        notices.append(
            listing(f"{counted(len(skipped), 'statement')} not understood, and skipped:", "skipped", skipped)
        )
    progress.report("Sorting statements")
    return Graph(split_ntriples(ntriples or b""), prefixes, notices, skipped)


def _as_ntriples(name: str, text: bytes, is_xml: bool, skipped: list[str]) -> tuple[bytes | None, dict[str, str]]:
    """The text as N-Triples, and its prefixes. The parser feeds the serialiser directly, with no Python objects."""
    parser = parse(_Watched(text), RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE, lenient=True)
    try:
        return serialize(parser, format=RdfFormat.N_TRIPLES), parser.prefixes
    except SyntaxError:
        if is_xml:
            check_well_formed(name, text)
        sound = sound_xml(text, skipped) if is_xml else sound_turtle(name, text, skipped)
        return serialize(sound, format=RdfFormat.N_TRIPLES), parser.prefixes


def _utf8(name: str, content: bytes) -> bytes:
    """The content as UTF-8, from the encoding that its XML declaration names, or else from any of Unicode's."""
    encoding: str = json.detect_encoding(content)
    declared = re.match(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""", content)
    if declared:
        encoding = declared[1].decode()
    try:
        text = content.decode(encoding)
        return content if encoding == "utf-8" else text.encode()
    except (LookupError, UnicodeError) as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"this cannot be read as {encoding} text. The file is cut short or in another encoding."
        raise ReadError(name, cause, f"line {line:,}") from error
