"""The rules of OWL and SKOS. Each link and fact remembers its row, so that an edit can find it."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, joined, repeated, texts
from ordersketch_core.files.formats.headers import import_notices
from ordersketch_core.files.formats.obsolescence import OBSOLETE_CLASS
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.disjoint_sets import MOST_IN_A_SET, disjoint_pairs
from ordersketch_core.files.formats.rdf.expressions import MOST_MEMBERS, opened
from ordersketch_core.files.formats.rdf.graph import Graph
from ordersketch_core.files.formats.rdf.wording import UNTAGGED_RANK, Wording, wording
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.kinds import ALIAS, ALL_OF, DISJOINT, EXACT, IS_A, RELATION, REPLACED_BY, SYNONYM, XREF
from ordersketch_core.ontology.logic_columns import definition_facts, with_linked_genera
from ordersketch_core.ontology.ontology import Ontology


class Reading:
    """What a graph says, in one language. Arrays whose names start with ``is_`` are by node."""

    NO_CONCEPTS: tuple[str, ...] = (vocab.OWL + "Thing", vocab.OWL + "Nothing", OBSOLETE_CLASS)

    def __init__(self, graph: Graph, language: str) -> None:
        self.graph, self.language = graph, language
        self._is_eligible = graph.is_named & ~graph.among(*self.NO_CONCEPTS)
        self._is_class = self._typed(vocab.OWL + "Class", vocab.RDFS + "Class", vocab.OWL + "DeprecatedClass")
        self._is_class |= graph.having(vocab.SUBCLASS) & self._is_eligible
        self._is_skos = self._typed(vocab.SKOS + "Concept")
        listed = graph.having(*vocab.LABELS[True][:2], vocab.SKOS + "inScheme", vocab.SKOS + "topConceptOf")
        untyped = graph.having(vocab.BROADER, vocab.NARROWER) | (listed & ~graph.having(vocab.TYPE))
        self._is_skos |= untyped & self._is_eligible
        # A file that mixes the two is read in the vocabulary that holds its hierarchy.
        as_skos = (len(graph.rows(vocab.BROADER, vocab.NARROWER)) > 0, self._is_skos.sum())
        as_owl = (len(graph.rows(vocab.SUBCLASS)) > 0, self._is_class.sum())
        self.skos = bool(as_skos > as_owl)

    @cached_property
    def superclasses(self) -> tuple[Array, Array]:
        """The rows that put a class under others, and the nodes of those, with intersections opened."""
        graph = self.graph
        if self.skos:
            rows = np.zeros(0, np.int64)
        else:
            rows = np.append(graph.rows(vocab.SUBCLASS), self._equivalences(vocab.INTERSECTION))
        rows, nodes = opened(graph, rows[self._is_eligible[graph.subject[rows]]], vocab.INTERSECTION)
        limits.check(np.bincount(rows).max(initial=0), MOST_MEMBERS, "the members of one intersection")
        is_opened = (graph.is_blank & graph.having(vocab.INTERSECTION))[nodes]
        return rows[~is_opened], nodes[~is_opened]

    def _equivalences(self, operator: str) -> Array:
        """The rows that equate something with an expression, and those that give a class this operator itself."""
        graph, rows = self.graph, self.graph.rows(vocab.EQUIVALENT)
        return np.append(rows[graph.is_blank[graph.object[rows]]], graph.rows(operator))

    @cached_property
    def _is_link_end(self) -> Array:
        return self._is_eligible & ~self.graph.having(vocab.ON_PROPERTY)

    @cached_property
    def _link_nodes(self) -> tuple[Array, Array, Array]:
        graph = self.graph
        if self.skos:
            up, down = graph.rows(vocab.BROADER), graph.rows(vocab.NARROWER)
            rows = np.append(up, down)
            children = np.append(graph.subject[up], graph.object[down])
            parents = np.append(graph.object[up], graph.subject[down])
        else:
            rows, parents = self.superclasses
            children = graph.subject[rows]
        kept = self._is_link_end[children] & self._is_link_end[parents]
        return rows[kept], children[kept], parents[kept]

    @cached_property
    def links(self) -> pa.Table:
        rows, children, parents = self._link_nodes
        ids = self.graph.ids
        return pa.table({"child": ids.take(children), "parent": ids.take(parents), "row": rows, "node": parents})

    @cached_property
    def labels(self) -> Wording:
        rows = self.graph.rows(*vocab.LABELS[self.skos])
        return wording(self.graph, rows[~self._is_empty(rows)], self.language)

    @cached_property
    def best_label(self) -> Array:
        return self.labels.best(self.graph, vocab.LABELS[self.skos])

    @cached_property
    def definition_properties(self) -> tuple[str, ...]:
        """Comments define concepts only in a file that has nothing better."""
        usual = vocab.DEFINITIONS[self.skos]
        only_comments = set(self.graph.properties).isdisjoint(usual) and vocab.COMMENT in self.graph.properties
        return (vocab.COMMENT,) if only_comments else usual

    @cached_property
    def definitions(self) -> Wording:
        return wording(self.graph, self.graph.rows(*self.definition_properties), self.language)

    @cached_property
    def best_definition(self) -> Array:
        return self.definitions.best(self.graph, self.definition_properties)

    @cached_property
    def is_concept(self) -> Array:
        is_linked = self.graph.marked(np.concatenate(self._link_nodes[1:]))
        is_declared = self._is_skos if self.skos else self._is_class
        is_concept = (is_declared | (is_linked & (self.best_label >= 0))) & ~self.graph.having(vocab.ON_PROPERTY)
        return is_concept & ~self.is_alias

    @cached_property
    def is_alias(self) -> Array:
        """The retired classes with no label that only stand for another's alt_id, as in OWL converted from OBO."""
        is_stub = self.is_retired & (self.best_label < 0)
        if not is_stub.any():
            return is_stub
        return is_stub & self.nodes(texts(self._plain_facts.filter(pc.field("kind") == ALIAS)["value"]))

    @cached_property
    def is_retired(self) -> Array:
        return self._affirmed(vocab.DEPRECATED) | self.graph.marked(self.graph.subject[self.retiring_rows])

    @cached_property
    def retiring_rows(self) -> Array:
        """The rows that retire a class in an older way than by owl:deprecated."""
        graph, types, links = self.graph, self.graph.rows(vocab.TYPE), self.graph.rows(vocab.SUBCLASS)
        is_old_type = graph.among(vocab.OWL + "DeprecatedClass")
        is_old_parent = graph.among(OBSOLETE_CLASS) & ~self._is_eligible
        return np.append(types[is_old_type[graph.object[types]]], links[is_old_parent[graph.object[links]]])

    def find(self, ids: Texts) -> Array:
        """The node of each id, or -1. Where two IRIs give one id, a concept's wins."""
        named, index = self._index
        return np.append(named, -1)[index.find(texts(ids))]

    def nodes(self, ids: Texts) -> Array:
        """For each node, whether it has one of these ids."""
        return np.append(among(self.graph.ids, ids), False) & self.graph.is_named

    @cached_property
    def _index(self) -> tuple[Array, StringIndex]:
        named = np.flatnonzero(self.graph.is_named)
        named = named[np.argsort(~self.is_concept[named], kind="stable")]
        return named, StringIndex(self.graph.ids.take(named))

    @cached_property
    def relations(self) -> pa.Table:
        """The "some" restrictions, as facts, each with its property."""
        rows, nodes = self.superclasses
        kept, names, targets = self._restrictions(nodes)
        return self._facts(rows[kept], joined(RELATION, names), targets, nodes[kept])

    def _restrictions(self, nodes: Array) -> tuple[Array, Texts, Texts]:
        """Which nodes are "some" restrictions on named classes, and the relations and classes of those."""
        graph = self.graph
        properties, targets = graph.follow(vocab.ON_PROPERTY)[nodes], graph.follow(vocab.SOME)[nodes]
        kept = graph.is_named[properties] & graph.is_named[targets]
        used, codes = np.unique(properties[kept], return_inverse=True)
        return kept, texts(self.relation_names(used)).take(codes), graph.ids.take(targets[kept])

    @cached_property
    def conditions(self) -> pa.Table:
        """The members of logical definitions, as `definition_facts` takes them, and their nodes. An axiom is a row."""
        graph, tables = self.graph, []
        for kind, operator in vocab.OPERATORS.items():
            rows = self._equivalences(operator)
            is_defining = (
                graph.having(operator, vocab.FIRST)[graph.object[rows]] & self._is_eligible[graph.subject[rows]]
            )
            rows, nodes = opened(graph, rows[is_defining], operator)
            rows, nodes = rows[nodes != graph.object[rows]], nodes[nodes != graph.object[rows]]
            is_class = (self._is_link_end if kind == ALL_OF else graph.is_named)[nodes]
            relations, ids = texts(["", IS_A]).take(is_class.astype(np.int8)), graph.ids.take(nodes)
            if kind == ALL_OF:
                kept, names, targets = self._restrictions(nodes)
                relations = pc.replace_with_mask(relations, pa.array(kept), names)
                ids = pc.replace_with_mask(ids, pa.array(kept), targets)
            table = self._facts(rows, repeated(kind, len(rows)), ids, nodes).append_column("relation", relations)
            tables.append(table.rename_columns({"value": "id", "row": "axiom"}))
        concepts = graph.ids.take(np.flatnonzero(self.is_concept))
        return with_linked_genera(pa.concat_tables(tables), concepts, self._plain_facts)

    def relation_names(self, nodes: Array) -> list[str]:
        iris = self.graph.iris.take(nodes)
        parts = (iris, to_ids(iris), self.labels.at(self.best_label[nodes]))
        return list(map(vocab.relation_name, *(part.to_pylist() for part in parts), self.shorthands(nodes)))

    def shorthands(self, nodes: Array) -> list[str]:
        """The id that each property has in the OBO file of the same ontology, where that is stated."""
        graph, rows = self.graph, self.graph.rows(vocab.IN_OWL + "shorthand")
        rows = rows[graph.object[rows] < 0]
        by_node = dict(zip(graph.subject[rows].tolist(), graph.values(rows), strict=True))
        return [by_node.get(node, "") for node in nodes.tolist()]

    def relation_iris(self, nodes: Array) -> dict[str, str]:
        return dict(zip(self.relation_names(nodes), self.graph.iris.take(nodes).to_pylist(), strict=True))

    @cached_property
    def used_relations(self) -> dict[str, str]:
        """The IRI of each relation that a restriction uses, by name."""
        used = np.unique(self.graph.object[self.graph.rows(vocab.ON_PROPERTY)])
        return self.relation_iris(used[self.graph.is_named[used]])

    @cached_property
    def facts(self) -> pa.Table:
        return pa.concat_tables([self._plain_facts, self.logical_facts, self.disjoint_facts])

    @cached_property
    def _disjoint_pairs(self) -> tuple[Array, Array, Array, Array]:
        return disjoint_pairs(self.graph)

    @cached_property
    def disjoint_facts(self) -> pa.Table:
        """The pairs of disjoint sets."""
        rows, firsts, seconds, _ = self._disjoint_pairs
        ids = self.graph.ids
        facts = self._facts(rows, repeated(DISJOINT, len(rows)), ids.take(seconds))
        return with_column(facts, "concept", ids.take(firsts))

    @cached_property
    def logical_facts(self) -> pa.Table:
        """The definitions that are stated as axioms."""
        if self.skos or set(self.graph.properties).isdisjoint(vocab.OPERATORS.values()):
            return self._plain_facts[:0]
        facts = definition_facts(self.conditions)
        return self._facts(facts["axiom"].to_numpy(), facts["kind"], facts["value"])

    @cached_property
    def _plain_facts(self) -> pa.Table:
        """All facts but logical definitions and the pairs of disjoint sets."""
        graph = self.graph
        kinds = [vocab.kind_of(property, self.skos) for property in graph.properties]

        def rows_of(wanted: list[bool]) -> Array:
            return np.flatnonzero(np.array(wanted, bool)[graph.property])

        def stated(rows: Array, values: Texts) -> pa.Table:
            return self._facts(rows, texts(kinds).take(graph.property[rows]), values)

        synonyms = wording(graph, rows_of([kind.startswith(SYNONYM) for kind in kinds]), self.language)
        others = rows_of([bool(kind) and not kind.startswith(SYNONYM) for kind in kinds])
        xrefs = wording(graph, rows_of([kind == XREF for kind in kinds]), self.language)
        others = others[~np.isin(others, xrefs.rows, kind="table")]
        named, literal = others[graph.is_named[graph.object[others]]], others[graph.object[others] < 0]
        values = graph.literals(literal)[0]
        is_reference = np.array([kind == REPLACED_BY for kind in kinds], bool)[graph.property[literal]]
        values = pc.replace_with_mask(values, pa.array(is_reference), to_ids(values.filter(is_reference)))
        tables = [
            stated(synonyms.rows, synonyms.values).filter(self._is_understood(synonyms)),
            self._spare_labels(),
            stated(xrefs.rows, xrefs.values),
            stated(literal, values),
            stated(named, graph.ids.take(graph.object[named])),
            self.relations,
        ]
        return pa.concat_tables(tables)

    def _spare_labels(self) -> pa.Table:
        """A concept's other labels in a language that the reader understands, as exact synonyms."""
        labels = self.labels
        spare = np.flatnonzero(self.best_label[labels.owners] != np.arange(len(labels.rows)))
        spare = spare[self._is_understood(labels)[spare]]
        spare = spare[flags(pc.not_equal(labels.at(spare), labels.at(self.best_label[labels.owners[spare]])))]
        return self._facts(labels.rows[spare], repeated(EXACT, len(spare)), labels.at(spare))

    def ontology(self) -> Ontology:
        graph, nodes = self.graph, np.flatnonzero(self.is_concept)
        ids, labels = graph.ids.take(nodes), self.labels.at(self.best_label[nodes])
        unnamed = pc.equal(labels, "")
        ends = pc.replace_substring_regex(ids.filter(unnamed), r"^(?:.*://.*[#/]|#)([^#/]+)$", r"\1")
        concepts = {
            "id": ids,
            "label": pc.replace_with_mask(labels, unnamed, ends),
            "definition": self.definitions.at(self.best_definition[nodes]),
            "retired": self.is_retired[nodes],
            "placeholder": self._affirmed(vocab.PLACEHOLDER)[nodes],
        }
        progress.report("Linking concepts")
        return assemble(concepts, self.links, self.facts, self._notices())

    def _notices(self) -> list[Notice]:
        graph = self.graph
        notices = [*graph.notices, *import_notices(graph.values(graph.rows(vocab.OWL + "imports")))]
        if len(others := np.flatnonzero((self._is_class | self._is_skos) & ~self.is_concept & ~self.is_alias)):
            what = f"The file mixes OWL and SKOS, and was read as {'SKOS' if self.skos else 'OWL'}. Left out:"
            notices.append(listing(what, "skipped", graph.ids.take(others[:5]).to_pylist(), len(others)))
        if count := len(self._disjoint_pairs[-1]):
            sentence = f"{counted(count, 'set')} of more than {MOST_IN_A_SET:,} disjoint classes, not read."
            notices.append(Notice(sentence, "skipped", count))
        return notices

    def _facts(self, rows: Array, kinds: Texts, values: Texts, nodes: Array | None = None) -> pa.Table:
        concepts = self.graph.ids.take(self.graph.subject[rows])
        nodes = self.graph.object[rows] if nodes is None else nodes
        return pa.table({"concept": concepts, "kind": kinds, "value": values, "row": rows, "node": nodes})

    def _is_understood(self, words: Wording) -> Array:
        """Whether each text is in the reader's language, or in that of its concept's label."""
        label_ranks = np.append(self.labels.ranks, 0)[self.best_label[words.owners]]
        return (words.ranks <= UNTAGGED_RANK) | (words.ranks == label_ranks)

    def _is_empty(self, rows: Array) -> Array:
        return flags(pc.starts_with(self.graph.object_terms.take(rows), '""'))

    def _typed(self, *types: str) -> Array:
        graph, rows = self.graph, self.graph.rows(vocab.TYPE)
        return graph.marked(graph.subject[rows[graph.among(*types)[graph.object[rows]]]]) & self._is_eligible

    def _affirmed(self, property: str) -> Array:
        graph, rows = self.graph, self.graph.rows(property)
        is_true = pc.match_substring_regex(graph.object_terms.take(rows), r'(?i)^" *(?:true|1) *"')
        return graph.marked(graph.subject[rows[flags(is_true)]])
