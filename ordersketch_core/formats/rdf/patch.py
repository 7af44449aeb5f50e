"""Carry an ontology's edits over to the triples of its source, and leave the other triples alone."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import pair_keys
from ordersketch_core.arrays.strings import StringIndex, Texts, flags, joined, texts
from ordersketch_core.assembly import rows_by_id_or_alias, with_column
from ordersketch_core.differences import Differences, compare
from ordersketch_core.errors import WriteError
from ordersketch_core.formats.rdf import vocabulary as v
from ordersketch_core.formats.rdf.graph import Graph
from ordersketch_core.formats.rdf.reader import Reading
from ordersketch_core.formats.rdf.wording import SERVES, Wording
from ordersketch_core.formats.rdf.writer import Phrasing, known_terms, literals, triples
from ordersketch_core.ontology import Ontology

_ROUNDS = 4


def patched(reading: Reading, edited: Ontology) -> pa.Table:
    """An edit can uncover something, such as a label in another language, so repeat until none is left."""
    for round in range(_ROUNDS):
        stated = reading.ontology()
        if not (differences := compare(stated, edited)):
            return reading.graph.triples
        table = _Patch(reading, stated, is_first=round == 0).applied(differences)
        reading = Reading(Graph(table, {}), reading.language)
    raise WriteError("These edits cannot be put into the source's own statements. Save in another format.")


class _Patch:
    def __init__(self, reading: Reading, stated: Ontology, is_first: bool) -> None:
        self.reading, self.graph, self.stated, self.is_first = reading, reading.graph, stated, is_first
        self.named = np.flatnonzero(self.graph.is_named)
        self.named = self.named[np.argsort(~reading.is_concept[self.named], kind="stable")]
        self.index = StringIndex(self.graph.ids.take(self.named))
        self.dropped = np.zeros(len(self.graph.triples), bool)
        self.phrasing = Phrasing(reading.skos, self._terms, self._relation_iri, self._usual_suffix())

    def applied(self, differences: Differences) -> pa.Table:
        graph, reading, phrasing = self.graph, self.reading, self.phrasing
        gone = self._nodes(differences.removed["id"])
        tops = graph.rows(v.SKOS + "hasTopConcept")
        self.dropped[gone[graph.subject]] = True
        self.dropped[tops[gone[graph.object[tops]]]] = True
        changed = differences.changed
        words = [
            *self._reword(changed, "label", reading.labels, reading.best_label, v.LABELS[reading.skos][0]),
            *self._reword(
                changed,
                "definition",
                reading.definitions,
                reading.best_definition,
                reading.definition_properties[0],
            ),
        ]
        added = [
            self._remove(differences, gone),
            self._mark(changed, "retired", v.DEPRECATED),
            self._mark(changed, "placeholder", v.PLACEHOLDER),
            phrasing.declarations(changed["id"].filter(~reading.is_concept[self._find(changed["id"])])),
            *phrasing.concepts(differences.added, reading.definition_properties[0]),
            phrasing.links(differences.added_links),
            *phrasing.facts(differences.added_facts),
        ]
        if reading.skos and v.NARROWER in graph.properties:
            links = differences.added_links
            added.append(triples(self._terms(links["parent"]), v.NARROWER, self._terms(links["child"])))
        self._drop_annotations()
        self._drop_orphans(pa.concat_tables(added)["object"])
        kept = graph.triples.filter(~self.dropped)
        if not self.is_first:  # among equals the first wins, so these must precede what was uncovered
            return pa.concat_tables([*words, kept, *added])
        return pa.concat_tables([kept, *words, *added])

    def _reword(self, changed: pa.Table, field: str, words: Wording, best: Array, property: str) -> list[pa.Table]:
        """Replace the old text where it stands, in its own language."""
        graph = self.graph
        changed = changed.filter(pc.not_equal(changed[field], changed[f"old_{field}"]))
        nodes = self._find(changed["id"])
        if not self.is_first:
            return [triples(self._terms(changed["id"]), property, literals(changed[field], self._wanted_suffix()))]
        edit_of = np.full(len(best), -1)
        edit_of[nodes] = np.arange(len(nodes))
        at = np.flatnonzero(edit_of[words.owners] >= 0)
        chosen = best[words.owners[at]]
        is_old = flags(pc.equal(words.at(at), words.at(chosen)))
        at = at[is_old & ((words.ranks[at] <= SERVES) | (at == chosen))]
        self.dropped[words.rows[at]] = True
        old = graph.triples.take(words.rows[at])
        values = changed[field].take(edit_of[words.owners[at]])
        properties = pc.if_else(pa.array(graph.object[words.rows[at]] < 0), texts(old["property"]), property)
        replaced = triples(old["subject"], properties, literals(values, words.suffixes.take(at)))
        fresh = changed.filter(best[nodes] < 0)
        return [
            replaced.filter(pc.not_equal(values, "")),
            self.phrasing.words(fresh["id"], property, fresh[field]),
        ]

    def _mark(self, changed: pa.Table, field: str, property: str) -> pa.Table:
        graph = self.graph
        changed = changed.filter(pc.not_equal(changed[field], changed[f"old_{field}"]))
        rows = graph.rows(property)
        if property == v.DEPRECATED:
            types = graph.rows(v.TYPE)
            rows = np.append(rows, types[graph.among(v.OWL + "DeprecatedClass")[graph.object[types]]])
        self.dropped[rows[self._nodes(changed["id"])[graph.subject[rows]]]] = True
        return self.phrasing.marks(changed["id"].filter(changed[field]), property)

    def _remove(self, differences: Differences, gone: Array) -> pa.Table:
        """Drop links and facts. An intersection that loses a member no longer defines its class,
        so the other members are given back as plain superclasses."""
        graph, stated, links = self.graph, self.stated, self.reading.links
        for end in ("child", "parent") if len(differences.removed_links) else ():
            rows = rows_by_id_or_alias(texts(links[end]), stated.id_index, stated.by_id(stated.fact_table))
            links = with_column(links, end, stated.ids.take(rows))
        removed = pa.concat_tables(
            table.join(unwanted, unwanted.column_names, join_type="left semi", use_threads=False).select(
                ["row", "node"]
            )
            for table, unwanted in [
                (links, differences.removed_links),
                (self.reading.facts, differences.removed_facts),
            ]
        )
        rows, nodes = self.reading.superclasses
        is_removed = np.isin(
            pair_keys(rows, nodes), pair_keys(*(column.to_numpy().clip(0) for column in removed.columns))
        )
        self.dropped[removed["row"].to_numpy()] = True
        is_left = self.dropped[rows] & ~is_removed & ~gone[graph.subject[rows]]
        return triples(graph.terms.take(graph.subject[rows[is_left]]), v.SUBCLASS, graph.terms.take(nodes[is_left]))

    def _drop_annotations(self) -> None:
        """An owl:Axiom goes with the triple that it annotates. It may hold a copy of a blank object."""
        graph, targets = self.graph, self.graph.rows(v.OWL + "annotatedTarget")
        if not len(targets) or not self.dropped.any():
            return
        on, some = graph.follow(v.ON_PROPERTY), graph.follow(v.SOME)

        def terms(nodes: Array) -> Texts:
            return texts(graph.terms.take(pa.array(nodes, mask=nodes < 0)))

        def keys(sources: Array, properties: Texts, rows: Array) -> Texts:
            objects = graph.object[rows]
            shapes = joined("_", terms(on[objects]), terms(some[objects]))
            plain = pc.if_else(pa.array(graph.is_blank[objects]), shapes, graph.object_terms.take(rows))
            return joined(terms(sources), properties, plain)

        axioms = graph.subject[targets]
        sources, properties = (graph.follow(v.OWL + end)[axioms] for end in ("annotatedSource", "annotatedProperty"))
        touched = np.flatnonzero(graph.marked(graph.subject[self.dropped])[graph.subject])
        said = keys(graph.subject[touched], joined("<", graph.triples["property"].take(touched), ">"), touched)
        annotated, was_dropped = keys(sources, terms(properties), targets), self.dropped[touched]
        is_stale = flags(pc.is_in(annotated, said.filter(was_dropped)))
        is_stale &= ~flags(pc.is_in(annotated, said.filter(~was_dropped)))
        self.dropped |= graph.marked(axioms[is_stale])[graph.subject]

    def _drop_orphans(self, new_objects: Texts) -> None:
        """Blank nodes that only dropped triples pointed to."""
        graph = self.graph
        is_loose = graph.is_blank & ~np.append(flags(pc.is_in(graph.terms, texts(new_objects))), False)
        while True:
            lost = graph.marked(graph.object[self.dropped]) & ~graph.marked(graph.object[~self.dropped])
            if not (orphaned := (lost & is_loose)[graph.subject] & ~self.dropped).any():
                return
            self.dropped |= orphaned

    def _find(self, ids: Texts) -> Array:
        return np.append(self.named, -1)[self.index.find(texts(ids))]

    def _nodes(self, ids: Texts) -> Array:
        return np.append(flags(pc.is_in(self.graph.ids, texts(ids))), False) & self.graph.is_named

    def _terms(self, ids: Texts) -> Texts:
        return known_terms(ids, self._find(ids), self.graph.terms)

    def _relation_iri(self, name: str) -> str:
        used = np.unique(self.graph.object[self.graph.rows(v.ON_PROPERTY)])
        used = used[self.graph.is_named[used]]
        iris = dict(zip(self.reading.relation_names(used), self.graph.iris.take(used).to_pylist(), strict=True))
        return iris.get(name, v.relation_iri(name))

    def _wanted_suffix(self) -> str:
        tag = self.reading.language.replace("_", "-")
        return f"@{tag.lower()}" if re.fullmatch(r"[A-Za-z]+(-[A-Za-z0-9]+)*", tag) else ""

    def _usual_suffix(self) -> str:
        """New words carry the reader's language where the file's labels do."""
        return self._wanted_suffix() if (self.reading.labels.ranks < SERVES).any() else ""
