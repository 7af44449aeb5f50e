"""OWL's class expressions, which RDF spells as trees of blank nodes and lists."""

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import pair_keys
from ordersketch_core.base.strings import hashes, mixed, texts
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.graph import Graph

MOST_MEMBERS = 10 * limits.NESTING  # of one expression; set by judgement


def opened(graph: Graph, rows: Array, operator: str) -> tuple[Array, Array]:
    """Flatten the objects of `rows` into parallel arrays of rows and nodes, sorted by row.

    An object that is a list gives its members. An expression with this operator gives itself and, recursively,
    its members. Any other node gives itself.
    Lists are opened only a little past `MOST_MEMBERS`; the rest of one then counts as a member.
    """
    first, rest = graph.follow(vocab.FIRST), graph.follow(vocab.REST)
    operands = np.where(graph.is_blank, graph.follow(operator), -1)
    is_cell, is_nil = graph.is_blank & (first >= 0), graph.among(vocab.NIL)
    nodes = graph.object[rows]
    seen = pair_keys(rows[:0], rows[:0])  # empty, with the type of a key
    found: list[tuple[Array, Array]] = []
    while len(rows) and len(found) <= 2 * MOST_MEMBERS:
        found.append((rows[~is_cell[nodes]], nodes[~is_cell[nodes]]))
        opens = is_cell[nodes] | (operands[nodes] >= 0)
        keys, once = np.unique(pair_keys(rows[opens], nodes[opens]), return_index=True)
        fresh = np.flatnonzero(opens)[once[~np.isin(keys, seen)]]  # a damaged list may be a cycle
        seen = np.append(seen, keys)
        rows, nodes = rows[fresh], nodes[fresh]
        ahead = np.append(np.where(is_cell[nodes], first[nodes], operands[nodes]), rest[nodes])
        goes_on = ~is_nil[ahead] & (ahead >= 0)
        rows, nodes = np.tile(rows, 2)[goes_on], ahead[goes_on]
    rows, nodes = (np.concatenate(column) for column in zip(*found, (rows, nodes), strict=True))
    order = np.argsort(rows, kind="stable")
    return rows[order][nodes[order] >= 0], nodes[order][nodes[order] >= 0]


class Lists:
    """Follows single lists."""

    def __init__(self, graph: Graph) -> None:
        self.first, self.rest = graph.follow(vocab.FIRST), graph.follow(vocab.REST)

    def members(self, cell: int) -> list[int]:
        members: dict[int, int] = {}
        while self.first[cell] >= 0 and cell not in members:
            members[cell], cell = int(self.first[cell]), int(self.rest[cell])
        return list(members.values())


class Shapes:
    """Structural hashes of nodes and triples: equal expressions hash alike, whatever their blank nodes are called."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = np.where(graph.is_blank, np.uint64(0), np.append(hashes(graph.terms), np.uint64(0)))
        self.properties = hashes(texts([f"<{iri}>" for iri in graph.properties]))[graph.property]
        self._terms = hashes(graph.object_terms)
        rows = np.setdiff1d(np.flatnonzero(graph.is_blank[graph.subject]), graph.rows(vocab.TYPE))
        waiting = np.bincount(graph.subject[rows], minlength=len(self.nodes))
        is_rest = np.isin(np.arange(len(graph.subject)), graph.rows(vocab.REST), kind="table")
        while (is_ready := waiting[graph.object[rows]] == 0).any():  # from the leaves up
            ready, rows = rows[is_ready], rows[~is_ready]
            objects = self.objects(ready)
            # A list's hash is the sum of its members', since their order means nothing.
            parts = np.where(is_rest[ready], objects, mixed(objects + self.properties[ready]))
            np.add.at(self.nodes, graph.subject[ready], parts)
            np.subtract.at(waiting, graph.subject[ready], 1)
        # The nodes that are left lead into a cycle, and are hashed by name.
        self.nodes[graph.subject[rows]] = hashes(graph.terms.take(graph.subject[rows]))

    def objects(self, rows: Array) -> Array:
        nodes = self.graph.object[rows]
        return np.where(nodes < 0, self._terms[rows], self.nodes[nodes])

    def statements(self, rows: Array) -> Array:
        return statement_hashes(self.nodes[self.graph.subject[rows]], self.properties[rows], self.objects(rows))

    def annotations(self) -> tuple[Array, Array]:
        """Each owl:Axiom's annotatedTarget row, and the hash of the triple that it annotates."""
        graph, rows = self.graph, self.graph.rows(vocab.TARGET)
        sources, properties = (
            self.nodes[graph.follow(end)[graph.subject[rows]]] for end in (vocab.SOURCE, vocab.PROPERTY)
        )
        return rows, statement_hashes(sources, properties, self.objects(rows))


def statement_hashes(subjects: Array, properties: Array, objects: Array) -> Array:
    return mixed(mixed(subjects) + properties) + objects
