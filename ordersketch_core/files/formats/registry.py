"""The one table of formats. A format's module is imported only when a file needs it.

A module has ``read(file, options)``. If the format has endings to write, the module also has
``write(ontology, stream, ending)`` and ``losses(ontology, ending)``, a list of what would be left out.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from ordersketch_core.files.file import File


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    signature: bytes  # a pattern that the start of such a file matches
    endings: tuple[str, ...] = ()  # that are written in this format
    patches_source: bool = False  # whether its writer needs the original bytes
    is_release: bool = False  # if so, `signature` matches one file's name, and `read` takes all the files
    unread: str = ""  # what such a file may hold that its reader passes over

    @property
    def module(self) -> ModuleType:
        return import_module(f"ordersketch_core.files.formats.{self.name}")

    def recognises(self, file: File) -> bool:
        if self.is_release:
            return re.search(self.signature, file.name.encode(errors="replace")) is not None
        # Without its zero bytes and byte-order mark, the start of UTF-16 text reads as ASCII.
        start = file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
        return re.search(self.signature, start) is not None


TABLE = Format("table", "Table", rb"", (".csv", ".tsv", ".xlsx"))

# The first that recognises a file reads it. Any text may be a table, so that comes last.
FORMATS = (
    Format(
        "rf2",
        "SNOMED CT",
        rb"(?i)(?:^|/)x?sct2_[a-z]+_[^/]*(?:Snapshot|Full|Delta)",
        is_release=True,
        unread="history, modules, relationship groups, other languages and reference sets",
    ),
    Format(
        "omop",
        "OMOP",
        rb"(?i)(?:^|/)CONCEPT_(?:RELATIONSHIP|ANCESTOR|SYNONYM)\.(?:csv|tsv|txt)$",
        is_release=True,
        unread="dates, other languages and tables such as DRUG_STRENGTH",
    ),
    Format(
        "icd10cm",
        "ICD-10-CM",
        rb"\A\s*(?:<[?!][^>]*>\s*)*<(?:!DOCTYPE )?ICD10CM",
        unread="excludes and coding notes",
    ),
    Format(
        "mesh",
        "MeSH",
        rb"\A\s*(?:<[?!][^>]*>\s*)*<(?:!DOCTYPE )?DescriptorRecordSet|"
        rb"\A\s*[^;\n]+;[A-Z]\d\d\s+[^;\n]+;[A-Z]\d\d\.\d{3}\s",
        unread="qualifiers, dates and notes other than the scope note",
    ),
    Format("wordnet", "WordNet", rb"(?:^|/)data\.noun$", is_release=True),
    Format(
        "rdf",
        "OWL or SKOS",
        # XML's root, or else the first statement of Turtle, functional syntax or N-Triples.
        rb"(?s)\A(?:\s|<\?.*?\?>|<!--.*?-->)*+(?:<!DOCTYPE[^[>]*+(?:\[.*?\]\s*)?>(?:\s|<!--.*?-->)*+)?"
        rb"<(?:(?:!DOCTYPE\s+)?(?:[\w.-]+:)?(?:RDF|Ontology)\s|(?:owl|skos|rdfs?):\w+\s)"
        rb"|\A(?:\s|#[^\r\n]*)*+(?:(?i:@?prefix\s+[^\s:,]*:\s*<|@?base\s*<)"
        rb"|Prefix\s*\(\s*[^\s:]*:\s*=|Ontology\s*\(\s*(?:<|\w+\()"
        rb"""|(?:<[^<>\n]*>|_:\S+)\s*(?:<[^<>\n]*>|a)\s*(?:\[|(?:<[^<>\n]*>|_:\S+|"[^\n]*"\S*)\s*[.;,]))""",
        (".owl", ".ttl", ".skos", ".rdf"),
        patches_source=True,
        unread="other languages, notes, individuals, properties, and axioms with “only”, numbers or nested expressions",
    ),
    Format(
        "obo",
        "OBO",
        # No line before may leave a quote open, as one does where a table's cell holds a stanza.
        rb'(?i)\A(?>(?:[\w-]+: |!)[^\r\n]*[\r\n]|[^"\r\n]*+(?:"[^"\r\n]*+"[^"\r\n]*+)*+[\r\n])*?'
        rb"[ \t]*(?:format-version:|\[(?:Term|Typedef)\][ \t]*[\r\n!])",
        (".obo",),
        patches_source=True,
        unread="comments, subsets, other properties, conditional and numbered axioms, and the sources of definitions",
    ),
    Format(
        "fhir",
        "FHIR CodeSystem",
        rb'(?s)\A\s*\{.*?"(?:resourceType|div|concept|caseSensitive)"\s*:',  # the first may come late
        (".fhir.json",),
        patches_source=True,
        unread="extensions, the narrative, the uses of designations and the systems of coded values",
    ),
    Format(
        "obographs",
        "OBO Graphs",
        rb'\A\s*(?:\{\s*["}]|\[\s*[]["{])',  # any other JSON, so that it gets a plain message
        (".json",),
        unread="comments, subsets, individuals, other properties, other axioms and citations",
    ),
    TABLE,
)
