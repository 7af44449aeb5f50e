"""OWL/XML and functional syntax become triples, so that the rules of OWL are written once."""

import re
from urllib.parse import urljoin

import pyhornedowl
import pyhornedowl.model as model

from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.ontology.iris import OURS

_RELATIVE = re.compile(r"""((?<=\s)IRI=["']|<(?:\w+:)?IRI>)(?![A-Za-z][\w+.-]*:|//)([^"'<]+)""")
_SET = OURS + "disjoint-set:"


def as_ntriples(name: str, text: bytes, is_xml: bool) -> bytes:
    source = text.decode()
    if not is_xml:  # OWL declares these prefixes for every file, and the parser does not
        source = "".join(f"Prefix({short}:=<{iri}>)" for short, iri in vocab.STANDARD_PREFIXES.items()) + source
    try:
        source = _resolved(source) if is_xml else source
        ontology = pyhornedowl.open_ontology_from_string(source, "owx" if is_xml else "ofn")
        if "DisjointClasses" in source:
            _mark_disjoint_sets(ontology)
        text = ontology.save_to_string("nt").encode()  # type: ignore[arg-type]
    except BaseException as error:  # a panic in Rust is no Exception
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise _explained(name, source, str(error), is_xml) from error
    lines = _with_disjoint_sets(text).splitlines(keepends=True)
    return b"".join(sorted(lines))  # axioms come in no fixed order, and the first label wins


def _mark_disjoint_sets(ontology: pyhornedowl.PyIndexedOntology) -> None:
    """The library would write only the pairs of a set's first member. It writes a disjoint union in full."""
    for number, axiom in enumerate(ontology.get_axioms()):
        if isinstance(stated := axiom.component, model.DisjointClasses) and len(stated.first) > 2:
            mark = model.IRI.parse(f"{_SET}{number}")
            ontology.remove_axiom(stated)
            ontology.add_axiom(model.DisjointUnion(model.Class(mark), stated.first))
            for annotation in axiom.ann:
                ontology.add_axiom(model.AnnotationAssertion(mark, annotation))


def _with_disjoint_sets(text: bytes) -> bytes:
    """Turn each marked union into the set that it stands for."""
    if _SET.encode() not in text:
        return text
    union = rf"(?m)^(<{_SET}\d+>) <{vocab.OWL}disjointUnionOf>".encode()
    text = re.sub(union, rf"\1 <{vocab.TYPE}> <{vocab.ALL_DISJOINT}> .\n\1 <{vocab.MEMBERS}>".encode(), text)
    return re.sub(rf"(?m)^<{_SET}(\d+)>".encode(), rb"_:set\1", text)


def _resolved(source: str) -> str:
    """The parser would put the empty prefix before a relative IRI, where OWL/XML puts the base."""
    stated = re.search(r"""xml:base=["']([^"']*)""", source) or re.search(r"""ontologyIRI=["']([^"']*)""", source)
    if not stated:
        return source
    base = stated[1].partition("#")[0]
    return _RELATIVE.sub(lambda iri: iri[1] + (base + iri[2] if iri[2][0] == "#" else urljoin(base, iri[2])), source)


def _explained(name: str, source: str, message: str, is_xml: bool) -> ReadError:
    place = ""
    if position := re.search(r"Byte(?:Position|Span)\((\d+)", message):
        line = source.encode().count(b"\n", 0, int(position[1])) + 1
        place = f"line {line:,}"
    detail = re.search(r'ValidityError\("(.{1,120}?)",', message)
    cause = f"this is not valid {'OWL/XML' if is_xml else 'OWL functional syntax'}"
    return ReadError(name, cause + (f" ({detail[1]})." if detail else ", or it is cut short."), place)
