"""Carry an ontology's edits over to the triples of its source, and leave the other triples alone."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.ragged import pair_keys
from ordersketch_core.base.strings import among, flags, hashes, texts
from ordersketch_core.files.formats.rdf import header, vocabulary as vocab
from ordersketch_core.files.formats.rdf.carry_over import carried_over
from ordersketch_core.files.formats.rdf.editor import Editor, source_phrasing
from ordersketch_core.files.formats.rdf.expressions import Lists, statement_hashes
from ordersketch_core.files.formats.rdf.graph import Graph, literals, triples
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.rdf.redefine import redefined
from ordersketch_core.files.formats.rdf.wording import UNTAGGED_RANK, Wording
from ordersketch_core.ontology.assembly import rows_by_id_or_alias, with_column
from ordersketch_core.ontology.differences import Differences, compare
from ordersketch_core.ontology.kinds import ALL_OF
from ordersketch_core.ontology.logic_columns import of_kinds
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

_MOST_ROUNDS = 4  # of reading and patching, before giving up; set by judgement


def patched(reading: Reading, edited: Ontology) -> pa.Table:
    """The source's triples, changed so that they read as `edited`.

    Removing a triple can bring another into effect, such as a label in another language.
    So the triples are read and patched again until nothing differs.
    """
    prefixes = PrefixMap(edited)
    reading = Reading(header.revised(reading.graph, edited, prefixes.declared, reading.skos), reading.language)
    reading = redefined(carried_over(reading, edited, prefixes), edited, prefixes)
    for round in range(_MOST_ROUNDS):
        stated = reading.ontology()
        if not (differences := compare(stated, edited)):
            return reading.graph.triples
        table = _Patch(reading, stated, prefixes, is_first=round == 0).applied(differences)
        reading = Reading(Graph(table, {}), reading.language)
    raise WriteError("These edits cannot be put into the source's own statements. Save in another format.")


class _Patch(Editor):
    def __init__(self, reading: Reading, stated: Ontology, prefixes: PrefixMap, is_first: bool) -> None:
        super().__init__(reading.graph)
        self.reading, self.stated, self.is_first = reading, stated, is_first
        self.phrasing = source_phrasing(reading, prefixes, self._usual_suffix())

    def applied(self, differences: Differences) -> pa.Table:
        graph, reading, phrasing = self.graph, self.reading, self.phrasing
        gone = reading.nodes(differences.removed["id"])
        tops = graph.rows(vocab.SKOS + "hasTopConcept")
        self.dropped[gone[graph.subject]] = True
        self.dropped[tops[gone[graph.object[tops]]]] = True
        changed = differences.changed
        words = [
            *self._reword(changed, "label", reading.labels, reading.best_label, vocab.LABELS[reading.skos][0]),
            *self._reword(
                changed,
                "definition",
                reading.definitions,
                reading.best_definition,
                reading.definition_properties[0],
            ),
        ]
        self.added += [
            self._remove(differences, gone),
            self._mark(changed, "retired", vocab.DEPRECATED),
            self._mark(changed, "placeholder", vocab.PLACEHOLDER),
            phrasing.declarations(changed["id"].filter(~reading.is_concept[reading.find(changed["id"])])),
            *phrasing.concepts(differences.added, reading.definition_properties[0]),
            phrasing.links(differences.added_links),
            *phrasing.facts(differences.added_facts),
        ]
        if reading.skos and vocab.NARROWER in graph.properties:
            links = differences.added_links
            self.added.append(triples(phrasing.terms(links["parent"]), vocab.NARROWER, phrasing.terms(links["child"])))
        kept, added = self.result()
        if not self.is_first:  # of equally good texts the first is read, so the new ones must precede the old
            return pa.concat_tables([*words, kept, added])
        return pa.concat_tables([kept, *words, added])

    def _reword(self, changed: pa.Table, field: str, words: Wording, best: Array, property: str) -> list[pa.Table]:
        """The triples for changed labels or definitions.

        The first round replaces the old text, and keeps its property and language. If another text is then read
        in its place, a later round adds the new one in the reader's language.
        """
        graph = self.graph
        changed = changed.filter(pc.not_equal(changed[field], changed[f"old_{field}"]))
        nodes = self.reading.find(changed["id"])
        if not self.is_first:
            return [
                triples(self.phrasing.terms(changed["id"]), property, literals(changed[field], self._wanted_suffix()))
            ]
        edit_of = np.full(len(best), -1)
        edit_of[nodes] = np.arange(len(nodes))
        positions = np.flatnonzero(edit_of[words.owners] >= 0)
        chosen = best[words.owners[positions]]
        is_old = flags(pc.equal(words.at(positions), words.at(chosen)))
        positions = positions[is_old & ((words.ranks[positions] <= UNTAGGED_RANK) | (positions == chosen))]
        rows = words.rows[positions]
        self.dropped[rows] = True
        old = graph.triples.take(rows)
        values = changed[field].take(edit_of[words.owners[positions]])
        properties = pc.if_else(pa.array(graph.object[rows] < 0), texts(old["property"]), property)
        replaced = triples(old["subject"], properties, literals(values, words.suffixes.take(positions)))
        fresh = changed.filter(best[nodes] < 0)
        return [
            replaced.filter(pc.not_equal(values, "")),
            self.phrasing.words(fresh["id"], property, fresh[field]),
        ]

    def _mark(self, changed: pa.Table, field: str, property: str) -> pa.Table:
        graph = self.graph
        changed = changed.filter(pc.not_equal(changed[field], changed[f"old_{field}"]))
        rows = graph.rows(property)
        if property == vocab.DEPRECATED:
            rows = np.append(rows, self.reading.retiring_rows)
        self.dropped[rows[self.reading.nodes(changed["id"])[graph.subject[rows]]]] = True
        return self.phrasing.marks(changed["id"].filter(changed[field]), property)

    def _remove(self, differences: Differences, gone: Array) -> pa.Table:
        """Drop links and facts. Returns triples that keep a dropped intersection's other members as superclasses."""
        graph = self.graph
        removed = self._removed_statements(differences)
        removed_keys = pair_keys(*(column.to_numpy().clip(0) for column in removed.columns))
        rows, nodes = self.reading.superclasses
        is_removed = np.isin(pair_keys(rows, nodes), removed_keys)
        is_pair = np.isin(removed["row"].to_numpy(), graph.rows(vocab.MEMBERS))
        self.dropped[removed["row"].to_numpy()[~is_pair]] = True
        if is_pair.any():
            self._shorten_disjoint_sets(differences.removed_facts)
        defined = differences.added_facts["concept"].filter(of_kinds(differences.added_facts, ALL_OF))
        if len(defined) and not self.reading.skos:  # an unread intersection must make way
            conditions = self.reading.conditions
            is_rival = of_kinds(conditions, ALL_OF) & among(conditions["concept"], defined)
            self.dropped[conditions["axiom"].to_numpy()[is_rival]] = True
        is_left = self.dropped[rows] & ~is_removed & ~gone[graph.subject[rows]]
        return self._superclasses(graph.subject[rows[is_left]], nodes[is_left])

    def _removed_statements(self, differences: Differences) -> pa.Table:
        """The row and the node that state each removed link and fact."""
        stated, links = self.stated, self.reading.links
        if len(differences.removed_links):  # the file may name either end by an alias
            for end in ("child", "parent"):
                rows = rows_by_id_or_alias(texts(links[end]), stated.id_index, stated.by_id(stated.fact_table))
                links = with_column(links, end, stated.ids.take(rows))
        found = []
        for table, unwanted in [(links, differences.removed_links), (self.reading.facts, differences.removed_facts)]:
            matches = table.join(unwanted, unwanted.column_names, join_type="left semi", use_threads=False)
            found.append(matches.select(["row", "node"]))
        return pa.concat_tables(found)

    def _shorten_disjoint_sets(self, removed: pa.Table) -> None:
        """Take members out until a set states no removed pair. The next round states their other pairs singly."""
        graph, lists = self.graph, Lists(self.graph)
        shortened = {}
        pairs = self.reading.disjoint_facts.join(removed, removed.column_names, join_type="left semi")
        for row in pc.unique(pairs["row"]).to_pylist():
            own = pairs.filter(pc.field("row") == row)
            unwanted = sorted(zip(own["concept"].to_pylist(), own["value"].to_pylist(), strict=True))
            members = {graph.ids[node].as_py(): node for node in lists.members(graph.object[row])}
            while unwanted:
                ((id, _),) = Counter(id for pair in unwanted for id in pair).most_common(1)
                unwanted = [pair for pair in unwanted if id not in pair]
                del members[id]
            if len(members) > 1:
                shortened[graph.object[row]] = graph.terms.take(list(members.values())).to_pylist()
            else:
                self.dropped |= graph.subject == graph.subject[row]
        self.relist(shortened)

    def _superclasses(self, classes: Array, nodes: Array) -> pa.Table:
        """Triples that put these classes under these nodes, where none says so yet."""
        graph, new = self.graph, np.zeros(0, int)
        if len(classes):
            shapes, rows = self.shapes, graph.rows(vocab.SUBCLASS)
            wanted = statement_hashes(
                shapes.nodes[classes], hashes(texts([f"<{vocab.SUBCLASS}>"])), shapes.nodes[nodes]
            )
            wanted, first = np.unique(wanted, return_index=True)
            new = np.sort(first[~np.isin(wanted, shapes.statements(rows[~self.dropped[rows]]))])
        return triples(graph.terms.take(classes[new]), vocab.SUBCLASS, graph.terms.take(nodes[new]))

    def _wanted_suffix(self) -> str:
        tag = self.reading.language.replace("_", "-")
        return f"@{tag.lower()}" if re.fullmatch(r"[A-Za-z]+(-[A-Za-z0-9]+)*", tag) else ""

    def _usual_suffix(self) -> str:
        """New words carry the reader's language where the file's labels do."""
        return self._wanted_suffix() if (self.reading.labels.ranks < UNTAGGED_RANK).any() else ""
