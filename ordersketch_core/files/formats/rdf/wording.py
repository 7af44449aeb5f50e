"""Labels, definitions and synonyms: their text, and the choice among languages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, buffers, texts
from ordersketch_core.files.formats.rdf.graph import Graph
from ordersketch_core.files.formats.rdf.vocabulary import LABEL, RDF, XL

UNTAGGED_RANK = 3  # the `_rank` of a text with no language; only the reader's language and its dialects rank lower


@dataclass(frozen=True)
class Wording:
    """Triples whose objects are text."""

    rows: Array
    owners: Array
    values: Texts
    suffixes: Texts
    ranks: Array  # of the languages: lower is better

    def best(self, graph: Graph, properties: Sequence[str]) -> Array:
        """For each node, the position of its best text, by language, property and order; or -1."""
        preference = [properties.index(iri) if iri in properties else len(properties) for iri in graph.properties]
        by_property = np.array(preference, np.int64)
        scores = self.ranks * len(properties) + by_property[graph.property[self.rows]]
        is_empty = np.diff(buffers(self.values)[0]) == 0
        # Emptiness only breaks ties. The worst come first, so that better ones overwrite them.
        order = np.argsort(2 * scores + is_empty, kind="stable")[::-1]
        best = np.full(len(graph.is_blank), -1)
        best[self.owners[order]] = order
        return best

    def at(self, positions: Array) -> Texts:
        return texts(self.values.take(pa.array(positions, mask=positions < 0)))


def wording(graph: Graph, rows: Array, language: str) -> Wording:
    """The texts of these rows. An object may be the text itself, or a node with its own label, as in SKOS-XL."""
    literal_rows = rows
    if (graph.object[rows] >= 0).any():
        labels = graph.rows(XL + "literalForm", LABEL, RDF + "value")
        labels = labels[graph.marked(graph.object[rows])[graph.subject[labels]] & (graph.object[labels] < 0)]
        of_nodes = wording(graph, labels, language)
        best = np.append(labels, -1)[of_nodes.best(graph, [XL + "literalForm", LABEL, RDF + "value"])]
        literal_rows = np.where(graph.object[rows] < 0, rows, best[graph.object[rows]])
        rows, literal_rows = rows[literal_rows >= 0], literal_rows[literal_rows >= 0]
    values, suffixes = graph.literals(literal_rows)
    distinct = suffixes.dictionary_encode()
    tags = [suffix[1:].lower() if suffix[:1] == "@" else "" for suffix in distinct.dictionary.to_pylist()]
    ranks = np.array([_rank(tag, language.lower().replace("_", "-")) for tag in tags], np.int64)
    return Wording(rows, graph.subject[rows], values, suffixes, ranks[distinct.indices.to_numpy()])


def _rank(tag: str, wanted: str) -> int:
    """The wanted language, its other dialects, no language, English, then the rest by alphabet."""
    family, wanted_family = tag.partition("-")[0], wanted.partition("-")[0]
    tests = [tag == wanted, tag == wanted_family, family == wanted_family, not tag, family == "en"]
    if any(tests):
        return tests.index(True)
    return int.from_bytes(family.encode().ljust(3)[:3])  # three letters as a number, which sorts as they do
