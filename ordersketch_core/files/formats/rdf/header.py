"""The triples about the ontology as a whole."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import joined, repeated, texts
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.rdf import vocabulary as v
from ordersketch_core.files.formats.rdf.graph import Graph, literals, triples
from ordersketch_core.ontology.iris import IRI, OURS, Declaration, escaped
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Identity

_VERSIONS = (v.OWL + "versionIRI", headers.VERSION_INFO)


def identity(graph: Graph, concepts: Array, relations: dict[str, str]) -> Identity:
    iri, version, releases = "", "", []
    if (whole := _whole(graph)) >= 0:
        iri = graph.iris[whole].as_py() if graph.is_named[whole] else ""
        rows = np.concatenate([graph.rows(property) for property in _VERSIONS])
        version = next(iter(graph.values(rows[graph.subject[rows] == whole])), "")
        rows = graph.rows(headers.DERIVED_FROM)
        releases = graph.values(rows[graph.subject[rows] == whole][::-1])  # ours is added last
    declared = [item for item in graph.prefixes.items() if item[0]]
    declared += [*headers.implied(graph.iris.take(concepts)), *graph.declared]
    return headers.with_derivation(headers.stated_identity(iri, version, declared, relations), releases)


def term(ontology: Ontology) -> str:
    """Of the ontology itself. A FHIR or OBO file may give it a name that is no IRI."""
    iri = texts([headers.ontology_iri(ontology.source)])
    return f"<{pc.if_else(pc.match_substring_regex(iri, IRI), iri, joined(OURS, escaped(iri)))[0].as_py()}>"


def afresh(ontology: Ontology, declared: list[Declaration], skos: bool) -> pa.Table:
    whole = term(ontology)
    return pa.concat_tables([_typed(whole, skos), _described(whole, ontology, headers.version(ontology), declared)])


def revised(graph: Graph, edited: Ontology, declared: list[Declaration], skos: bool) -> Graph:
    """With the edited ontology's version in place of the release's, and the prefixes that are new to the file."""
    is_edited, declared = edited.source.identity.is_edited, [it for it in declared if it not in graph.declared]
    if not is_edited and not declared:
        return graph
    node, kept, rows = _whole(graph), np.ones(len(graph.triples), bool), graph.rows(*_VERSIONS)
    kept[rows[graph.subject[rows] == node]] = not is_edited
    whole = graph.terms[node].as_py() if node >= 0 else term(edited)
    described = _described(whole, edited, headers.version(edited) if is_edited else "", declared)
    tables = [graph.triples.filter(kept), described, *([_typed(whole, skos)] if node < 0 else [])]
    if not skos:
        tables.append(annotation_properties(set(described["property"].to_pylist()).difference(graph.properties)))
    return Graph(pa.concat_tables(tables), {})


def annotation_properties(used: set[str]) -> pa.Table:
    own = texts([f"<{iri}>" for iri in sorted(used) if not iri.startswith((v.RDF, v.RDFS, v.OWL))])
    return triples(own, v.TYPE, f"<{v.OWL}AnnotationProperty>")


def _whole(graph: Graph) -> int:
    """The node of the ontology, or else of the first concept scheme, or -1. An import may be typed too."""
    rows, is_imported = graph.rows(v.TYPE), graph.marked(graph.object[graph.rows(v.OWL + "imports")])
    rows = rows[~is_imported[graph.subject[rows]]]
    typed = (rows[graph.among(type)[graph.object[rows]]] for type in (v.OWL + "Ontology", v.SKOS + "ConceptScheme"))
    return next((int(graph.subject[found[0]]) for found in typed if len(found)), -1)


def _typed(whole: str, skos: bool) -> pa.Table:
    return triples(texts([whole]), v.TYPE, f"<{v.SKOS}ConceptScheme>" if skos else f"<{v.OWL}Ontology>")


def _described(whole: str, ontology: Ontology, version: str, declared: list[Declaration]) -> pa.Table:
    statements = headers.statements(ontology.source, version, declared)
    properties, values = [property for property, _ in statements], literals(texts([text for _, text in statements]))
    if (iri := headers.version_iri(ontology.source, version)) and whole.startswith("<"):
        properties, values = [*properties, _VERSIONS[0]], pa.concat_arrays([values, texts([f"<{iri}>"])])
    return triples(repeated(whole, len(values)), texts(properties), values)
