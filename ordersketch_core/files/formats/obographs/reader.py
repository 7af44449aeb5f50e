"""Read all the graphs of an OBO Graphs file into one ontology."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, renamed, repeated, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.json_columns import (
    Objects,
    at,
    fact_columns,
    gap_notices,
    items,
    nesting,
    parse,
    text_at,
)
from ordersketch_core.files.formats.obographs.vocabulary import (
    ID_PROPERTIES,
    NO_CONCEPTS,
    OBO_IN_OWL,
    OUR_KIND,
    OWL,
    PLACEHOLDER,
    SCOPES,
    relation_name,
)
from ordersketch_core.files.formats.obsolescence import OBSOLETE_CLASS, with_obsolete_labels_named
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.kinds import ALIAS, ALL_OF, EQUIVALENT, IS_A, RELATED, RELATION, XREF
from ordersketch_core.ontology.logic_columns import definition_facts, with_linked_genera
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Identity, Source

_VALUES = [{"pred": str, "val": str}]
_META = {
    "definition": {"val": str},
    "deprecated": bool,
    "synonyms": _VALUES,
    "xrefs": [{"val": str}],
    "basicPropertyValues": _VALUES,
}
_GRAPH = {
    "id": str,
    "meta": {"version": str, "basicPropertyValues": _VALUES},
    "nodes": [{"id": str, "lbl": str, "type": str, "meta": _META}],
    "edges": [{"sub": str, "subj": str, "pred": str, "obj": str}],
    "logicalDefinitionAxioms": [
        {"definedClassId": str, "genusIds": [str], "restrictions": [{"propertyId": str, "fillerId": str}]}
    ],
    "equivalentNodesSets": [{"nodeIds": [str]}],
}
_IS_A = ["is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf"]


def read(file: File, options: ReadOptions) -> Ontology:
    text = utf8(file)
    nesting(file.name, text)
    graphs = items(parse(file.name, text, {"graphs": [_GRAPH]}), "graphs").values
    if not len(graphs):
        cause = "it is JSON, but neither OBO Graphs (it lists no “graphs”) nor FHIR (no “resourceType”)."
        raise ReadError(file.name, cause)
    progress.report("Linking concepts")
    reading = _Graphs(graphs)
    ontology = reading.ontology()
    if not len(ontology.ids):
        raise ReadError(file.name, "its graphs have no classes (no nodes with an id and the type CLASS).")
    return replace(with_obsolete_labels_named(ontology), source=Source(identity=reading.identity()))


class _Graphs:
    def __init__(self, graphs: Objects) -> None:
        self.graphs = graphs
        self.notices: list[Notice] = []
        self.declared = headers.declarations(self._header_values(headers.DECLARES))
        self.relation_iris: dict[str, str] = {}  # filled as the edges are read
        self.nodes = items(graphs, "nodes").values
        self.iris = text_at(self.nodes, "id")
        self.ids, self.index = to_ids(self.iris, self.declared), StringIndex(self.iris)
        self.notices += gap_notices(flags(pc.equal(self.iris, "")), "node", "id")

    def ontology(self) -> Ontology:
        conditions = self._conditions()
        edges = self._edges(conditions)
        is_a = among(edges["kind"], _IS_A)
        links, relations = edges.filter(is_a), edges.filter(~is_a)
        values, owners = items(self.nodes, "meta", "basicPropertyValues")
        placeholders = owners[among(at(values, "pred"), [PLACEHOLDER])]
        facts = pa.concat_tables([*self._node_facts(), self._relations(relations), self._equivalences()])
        obsolete = links["concept"].filter(pc.equal(links["value"], OBSOLETE_CLASS))
        concepts = pa.table(
            {
                "id": self.ids,
                "label": text_at(self.nodes, "lbl"),
                "definition": text_at(self.nodes, "meta", "definition", "val"),
                "retired": flags(at(self.nodes, "meta", "deprecated").fill_null(False)) | among(self.ids, obsolete),
                "placeholder": np.bincount(placeholders, minlength=len(self.ids)) > 0,
            }
        )
        is_class = self._is_class(links["concept"], links["value"])
        no_concepts = pa.concat_arrays([self.ids.filter(~is_class), texts(NO_CONCEPTS)])
        no_concepts = no_concepts.filter(StringIndex(self.ids.filter(is_class)).find(no_concepts) < 0)
        links = links.filter(~(among(links["concept"], no_concepts) | among(links["value"], no_concepts)))
        # OWL spells an OBO alt_id as a nameless retired class, besides the alias.
        stubs = flags(concepts["retired"]) & among(concepts["label"], [""])
        if stubs.any():
            stubs &= among(self.ids, texts(facts.filter(pc.equal(facts["kind"], ALIAS))["value"]))
        self.notices += headers.import_notices(self._header_values(OWL + "imports"))
        pairs = {"child": links["concept"], "parent": links["value"]}
        concepts = concepts.filter(is_class & ~stubs)
        if len(conditions):
            definitions = self._definitions(conditions, texts(concepts["id"]), no_concepts, facts)
            facts = pa.concat_tables([facts, definitions])
        return assemble(concepts, pairs, facts, self.notices)

    def _is_class(self, *link_ends: Texts) -> Array:
        """A node of no known type is a class if it has an is-a link, or if no node says it is one."""
        types = renamed(text_at(self.nodes, "type"), lambda type: type.strip().upper())
        is_class, untyped = among(types, ["CLASS"]), ~among(types, ["CLASS", "PROPERTY", "INDIVIDUAL"])
        if is_class.any() and untyped.any():
            known = pa.concat_arrays([*map(texts, link_ends), self.ids.filter(is_class)])
            untyped &= among(self.ids, known)
        return (is_class | untyped) & ~among(self.ids, NO_CONCEPTS)

    def _conditions(self) -> pa.Table:
        """The parts of logical definitions, as edges, each with the number of its axiom."""
        axioms = items(self.graphs, "logicalDefinitionAxioms").values
        defined = text_at(axioms, "definedClassId")
        genera, restrictions = items(axioms, "genusIds"), items(axioms, "restrictions")
        fillers = (text_at(restrictions.values, key) for key in ("propertyId", "fillerId"))
        parts = [
            fact_columns(defined.take(genera.owners), IS_A, texts(genera.values)),
            fact_columns(defined.take(restrictions.owners), *fillers),
        ]
        return pa.concat_tables(parts).append_column("axiom", pa.array(np.append(genera.owners, restrictions.owners)))

    def _definitions(self, parts: pa.Table, concepts: Texts, no_concepts: Texts, facts: pa.Table) -> pa.Table:
        ids, preds = self._ids_of(parts["value"]), texts(parts["kind"])
        is_genus = among(preds, _IS_A)
        names = renamed(preds, lambda pred: self._kind(pred).removeprefix(RELATION))
        relations = pc.if_else(is_genus, IS_A, names)
        is_unusable = np.where(is_genus, among(ids, no_concepts), among(names, [IS_A]))
        is_unread = _has_gap(parts.drop_columns("axiom")) | is_unusable
        conditions = {
            "concept": self._ids_of(parts["concept"]),
            "kind": repeated(ALL_OF, len(parts)),
            "relation": pc.if_else(is_unread, "", relations),
            "id": ids,
            "axiom": parts["axiom"],
        }
        return definition_facts(with_linked_genera(pa.table(conditions), concepts, facts)).drop_columns("axiom")

    def _edges(self, conditions: pa.Table) -> pa.Table:
        """Edges and the parts of logical definitions, with their predicates as kinds."""
        edges = items(self.graphs, "edges").values
        stated = fact_columns(
            texts(pc.coalesce(at(edges, "sub"), at(edges, "subj"))),
            text_at(edges, "pred"),
            text_at(edges, "obj"),
        )
        self.notices += gap_notices(_has_gap(stated), "edge", "sub, pred or obj")
        table = pa.concat_tables([stated, conditions.drop_columns("axiom")])
        table = table.filter(~_has_gap(table))
        return fact_columns(self._ids_of(table["concept"]), texts(table["kind"]), self._ids_of(table["value"]))

    def _ids_of(self, iris: Texts) -> Texts:
        """As `to_ids`, but quicker, since most have been converted as nodes."""
        rows = self.index.find(iris := texts(iris))
        unknown = np.flatnonzero(rows < 0)
        rows[unknown] = len(self.ids) + np.arange(len(unknown))
        return pa.concat_arrays([self.ids, to_ids(iris.take(unknown), self.declared)]).take(rows)

    def _node_facts(self) -> Iterator[pa.Table]:
        synonyms, owners = items(self.nodes, "meta", "synonyms")
        scopes = renamed(text_at(synonyms, "pred"), lambda pred: SCOPES.get(_local_name(pred), RELATED))
        yield fact_columns(self.ids.take(owners), scopes, text_at(synonyms, "val"))
        xrefs, owners = items(self.nodes, "meta", "xrefs")
        yield fact_columns(self.ids.take(owners), XREF, text_at(xrefs, "val"))
        properties, owners = items(self.nodes, "meta", "basicPropertyValues")
        preds, values = text_at(properties, "pred"), text_at(properties, "val")
        is_id = among(preds, list(ID_PROPERTIES))
        values = pc.replace_with_mask(values, pa.array(is_id), to_ids(values.filter(is_id), self.declared))
        kinds = renamed(preds, lambda pred: ID_PROPERTIES.get(pred) or _our_kind(pred))
        yield fact_columns(self.ids.take(owners), kinds, values).filter(pc.not_equal(kinds, ""))

    def _relations(self, edges: pa.Table) -> pa.Table:
        edges = edges.filter(~among(edges["kind"], ["subPropertyOf", "inverseOf", "type"]))
        return with_column(edges, "kind", renamed(texts(edges["kind"]), self._kind))

    def _kind(self, pred: str) -> str:
        if kind := _our_kind(pred):
            return kind
        self.relation_iris.setdefault(name := self._name(pred), pred)
        return RELATION + name

    def _name(self, pred: str) -> str:
        """A relation's name, as the OBO file of the same ontology gives it."""
        id, row = to_ids(texts([pred]))[0].as_py(), self.index.find(texts([pred]))[0]
        node = self.nodes[row].as_py() if row >= 0 else {}
        for value in (node.get("meta") or {}).get("basicPropertyValues") or []:
            if value and value["pred"] == OBO_IN_OWL + "shorthand" and value["val"] and id != "BFO:0000050":
                return value["val"]
        return relation_name(id, node.get("lbl") or "")

    def _equivalences(self) -> pa.Table:
        """From each set's first member that is a node, to its other members."""
        members, sets = items(items(self.graphs, "equivalentNodesSets").values, "nodeIds")
        order = np.lexsort((self.index.find(texts(members)) < 0, sets))
        ids = self._ids_of(members).take(order)
        firsts = np.searchsorted(sets, sets)
        return fact_columns(ids.take(firsts), EQUIVALENT, ids).filter(firsts != np.arange(len(sets)))

    def identity(self) -> Identity:
        """That of the first graph."""
        iri, version = (text_at(self.graphs, *keys)[0].as_py() for keys in (["id"], ["meta", "version"]))
        version = version or next(iter(self._header_values(headers.VERSION_INFO)), "")
        relations = {name: pred for name, pred in self.relation_iris.items() if ":" in pred}
        stated = headers.stated_identity(iri, version, headers.implied(self.iris) + self.declared, relations)
        return headers.with_derivation(stated, self._header_values(headers.DERIVED_FROM))

    def _header_values(self, pred: str) -> list[str]:
        values = items(self.graphs, "meta", "basicPropertyValues").values
        return text_at(values, "val").filter(among(at(values, "pred"), [pred])).to_pylist()


def _has_gap(table: pa.Table) -> Array:
    return np.any([flags(pc.equal(column, "")) for column in table.columns], axis=0)


def _local_name(iri: str) -> str:
    return re.split("[#:]", iri)[-1]


def _our_kind(pred: str) -> str:
    return unquote(pred.removeprefix(OUR_KIND)) if pred.startswith(OUR_KIND) else ""
