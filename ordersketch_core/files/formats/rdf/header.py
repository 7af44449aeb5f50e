"""The triples about the ontology as a whole."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import joined, repeated, texts
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.graph import Graph, literals, triples
from ordersketch_core.ontology.iris import IRI, OURS, Declaration, escaped
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Identity

_VERSIONS = (vocab.OWL + "versionIRI", headers.VERSION_INFO)


def identity(graph: Graph, concepts: Array, relations: dict[str, str]) -> Identity:
    iri, version, releases = "", "", []
    if (node := _ontology_node(graph)) >= 0:
        iri = graph.iris[node].as_py() if graph.is_named[node] else ""
        rows = np.concatenate([graph.rows(property) for property in _VERSIONS])
        version = next(iter(graph.values(rows[graph.subject[rows] == node])), "")
        rows = graph.rows(headers.DERIVED_FROM)
        releases = graph.values(rows[graph.subject[rows] == node][::-1])  # ours is added last
    declared = [item for item in graph.prefixes.items() if item[0]]
    declared += [*headers.implied(graph.iris.take(concepts)), *graph.declared]
    return headers.with_derivation(headers.stated_identity(iri, version, declared, relations), releases)


def term(ontology: Ontology) -> str:
    """The ontology's own IRI, as a term. A name that is not an IRI, as FHIR or OBO may give, is made into one."""
    iri = texts([headers.ontology_iri(ontology.source)])
    return f"<{pc.if_else(pc.match_substring_regex(iri, IRI), iri, joined(OURS, escaped(iri)))[0].as_py()}>"


def afresh(ontology: Ontology, declared: list[Declaration], skos: bool) -> pa.Table:
    subject = term(ontology)
    return pa.concat_tables([_typed(subject, skos), _described(subject, ontology, headers.version(ontology), declared)])


def revised(graph: Graph, edited: Ontology, declared: list[Declaration], skos: bool) -> Graph:
    """With the edited ontology's version in place of the release's, and the prefixes that are new to the file."""
    is_edited = edited.source.identity.is_edited
    declared = [declaration for declaration in declared if declaration not in graph.declared]
    if not is_edited and not declared:
        return graph
    node = _ontology_node(graph)
    rows = graph.rows(*_VERSIONS)
    kept = np.ones(len(graph.triples), bool)
    kept[rows[graph.subject[rows] == node]] = not is_edited
    subject = graph.terms[node].as_py() if node >= 0 else term(edited)
    described = _described(subject, edited, headers.version(edited) if is_edited else "", declared)
    tables = [graph.triples.filter(kept), described]
    if node < 0:
        tables.append(_typed(subject, skos))
    if not skos:
        tables.append(annotation_properties(set(described["property"].to_pylist()).difference(graph.properties)))
    return Graph(pa.concat_tables(tables), {})


def annotation_properties(used: set[str]) -> pa.Table:
    own = texts([f"<{iri}>" for iri in sorted(used) if not iri.startswith((vocab.RDF, vocab.RDFS, vocab.OWL))])
    return triples(own, vocab.TYPE, f"<{vocab.OWL}AnnotationProperty>")


def _ontology_node(graph: Graph) -> int:
    """The node of the ontology, or else of the first concept scheme, or -1. An import may be typed too."""
    rows, is_imported = graph.rows(vocab.TYPE), graph.marked(graph.object[graph.rows(vocab.OWL + "imports")])
    rows = rows[~is_imported[graph.subject[rows]]]
    typed = (
        rows[graph.among(type)[graph.object[rows]]] for type in (vocab.OWL + "Ontology", vocab.SKOS + "ConceptScheme")
    )
    return next((int(graph.subject[found[0]]) for found in typed if len(found)), -1)


def _typed(subject: str, skos: bool) -> pa.Table:
    return triples(texts([subject]), vocab.TYPE, f"<{vocab.SKOS}ConceptScheme>" if skos else f"<{vocab.OWL}Ontology>")


def _described(subject: str, ontology: Ontology, version: str, declared: list[Declaration]) -> pa.Table:
    statements = headers.statements(ontology.source, version, declared)
    properties, values = [property for property, _ in statements], literals(texts([text for _, text in statements]))
    if (iri := headers.version_iri(ontology.source, version)) and subject.startswith("<"):
        properties, values = [*properties, _VERSIONS[0]], pa.concat_arrays([values, texts([f"<{iri}>"])])
    return triples(repeated(subject, len(values)), texts(properties), values)
