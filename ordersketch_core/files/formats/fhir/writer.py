"""Write an ontology as a flat CodeSystem, in which parents are properties, so that any graph fits."""

import json
import re
from typing import IO, Any
from urllib.parse import quote

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import Texts, flags, joined, repeated, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import file_from_bytes
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.fhir.reader import read
from ordersketch_core.files.formats.fhir.vocabulary import (
    HEADER,
    OUR_KIND,
    OUR_USES,
    PLACEHOLDER,
    STANDARD,
    TRANSLATION,
    kind_of,
    to_codes,
)
from ordersketch_core.files.formats.json_columns import Part, by_kind, list_member, member, parse, quoted, write_list
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.kinds import ANNOTATION, EXACT, SYNONYM
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import lost_prefixes
from ordersketch_core.ontology.source import Source
from ordersketch_core.ontology.well_known import TERMINOLOGIES

_RELATED_ARTIFACT = "http://hl7.org/fhir/StructureDefinition/artifact-relatedArtifact"
_KEPT = {**HEADER, "caseSensitive": bool}
_RESERVED = ("parent", "inactive", PLACEHOLDER)
_DATE = r"^\d{4}(-\d\d(-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?)?)?$"
_PATTERNS = {
    "boolean": "^(true|false)$",
    "integer": r"^(0|-?[1-9]\d{0,8})$",
    "dateTime": _DATE,
    "code": r"^\S+( \S+)*$",
}


def system(source: Source) -> str:
    """The URL of the CodeSystem, which a ValueSet cites."""
    known = TERMINOLOGIES.get(source.format)
    return known.system if known and known.system else headers.ontology_iri(source)


def losses(ontology: Ontology, ending: str) -> list[Notice]:
    if ontology.source.format != "fhir" or _unchanged_original(ontology):
        return lost_prefixes(ontology)
    kept = [key for key in _header(ontology) if key in _KEPT]
    return [
        Notice(
            "The source's extensions, narrative, filters, uses of designations and systems of coded values.", "left out"
        ),
        Notice(f"The source's header, except its {', '.join(kept)}.", "left out"),
        *lost_prefixes(ontology),
    ]


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    headers.refuse_empty(ontology)
    if original := _unchanged_original(ontology):
        stream.write(original)
        return
    concepts, links, header = ontology.concept_table, ontology.link_table, _header(ontology)
    properties = _Properties(header.pop("property", []))
    codes = quoted(to_codes(ontology.ids))
    parents = codes.take(links["parent"].to_numpy())
    properties.add("parent", STANDARD + "parent", "code", links["child"].to_numpy(), parents)
    for column, code, root in [("retired", "inactive", STANDARD), ("placeholder", PLACEHOLDER, OUR_KIND)]:
        rows = np.flatnonzero(flags(concepts[column]))
        properties.add(code, root + code, "boolean", rows, repeated("true", len(rows)))
    designations: list[Part] = []
    for kind, rows, values in by_kind(ontology.fact_table):
        if (start := _designation_start(kind)) is None:
            properties.add_facts(kind, rows, values)
        else:
            designations.append((rows, joined("{" + start + '"value":', quoted(values), "}")))

    definitions = texts(concepts["definition"])
    lines = joined(
        '{"code":',
        codes,
        ',"display":',
        quoted(ontology.labels),
        member("definition", quoted(definitions), pc.not_equal(definitions, "")),
        list_member("designation", designations, len(codes)),
        list_member("property", properties.parts, len(codes)),
        "}",
    )
    header |= {"hierarchyMeaning": "is-a", "property": properties.declared}
    stream.write(json.dumps(_filled(header), indent=1).removesuffix("\n}").encode())  # left open for the concepts
    write_list(stream, "concept", [lines])
    stream.write(b"}\n")


class _Properties:
    def __init__(self, in_source: list[Any]) -> None:
        self.in_source = {ANNOTATION + entry["code"]: entry for entry in in_source if entry and entry["code"]}
        self.declared: list[dict[str, str]] = []
        self.parts: list[Part] = []

    def add(self, code: str, uri: str, type: str, rows: Array, values: Texts) -> None:
        if len(rows):
            self.declared.append({"code": code, **({"uri": uri} if uri else {}), "type": type})
            start = f'{{"code":{json.dumps(code)},"value{type[0].upper()}{type[1:]}":'
            self.parts.append((rows, joined(start, values, "}")))

    def add_facts(self, kind: str, rows: Array, values: Texts) -> None:
        """Under the code, URI and type that the source declared, where they still fit."""
        code = quote(kind.removeprefix(ANNOTATION), safe=":")
        uri = OUR_KIND + quote(kind, safe=":")
        type = "string"
        if entry := self.in_source.get(kind):
            pattern = _PATTERNS.get(entry["type"])
            if pattern and flags(pc.match_substring_regex(values, pattern)).all():
                type = entry["type"]
            meaning = kind_of(code, entry["uri"] or "")
            if type == entry["type"] and kind in (meaning, ANNOTATION + meaning):
                uri = entry["uri"] or ""
        while not code or code in _RESERVED or any(code == other["code"] for other in self.declared):
            code, uri = code + "_", OUR_KIND + quote(kind, safe=":")
        self.add(code, uri, type, rows, values if type in ("boolean", "integer") else quoted(values))


def _designation_start(kind: str) -> str | None:
    """What precedes the value in a designation, for the kinds of fact that are names."""
    if kind == EXACT:
        return ""
    if kind.startswith(SYNONYM):
        return f'"use":{json.dumps({"system": OUR_USES, "code": kind.removeprefix(SYNONYM)})},'
    if re.fullmatch(TRANSLATION + r"(?!(?i:en)\b)[A-Za-z0-9-]+", kind):  # English would read as a synonym
        return f'"language":"{kind.removeprefix(TRANSLATION)}",'
    return None


def _header(ontology: Ontology) -> dict[str, Any]:
    source = ontology.source
    stated = {"caseSensitive": True}
    if original := _original(source):
        stated = _filled(parse(source.name, original, _KEPT)[0].as_py())
    header: dict[str, Any] = {"resourceType": "CodeSystem", "status": "draft", "content": "complete", **stated}
    header |= {"url": system(source), "version": headers.version(ontology)}
    if release := headers.derivation(source):  # the publisher has not released this
        derivation = {"type": "derived-from", "display": release}
        extension = {"url": _RELATED_ARTIFACT, "valueRelatedArtifact": derivation}
        header |= {"id": None, "publisher": None, "status": "draft", "extension": [extension]}
    return _filled(header)


def _filled(members: dict[str, Any]) -> dict[str, Any]:
    """FHIR forbids empty values."""
    return {key: value for key, value in members.items() if value or value is False}


def _original(source: Source) -> bytes:
    return utf8(file_from_bytes(source.name, content)) if (content := source.original("fhir")) else b""


def _unchanged_original(ontology: Ontology) -> bytes:
    """The source, if it says just what the ontology does and has a URL for a ValueSet to cite."""
    source = ontology.source
    if not source.identity.iri or source.identity.is_edited or not (original := _original(source)):
        return b""
    return b"" if compare(read(file_from_bytes(source.name, original), ReadOptions()), ontology) else original
