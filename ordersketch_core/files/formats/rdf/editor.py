"""Drop and add triples, and leave nothing behind that only the dropped ones needed."""

from collections.abc import Mapping
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from ordersketch_core.base.strings import Texts, among, texts
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.expressions import Shapes
from ordersketch_core.files.formats.rdf.graph import TRIPLES, Graph
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.rdf.writer import Phrasing, known_terms, lists, relation_iris
from ordersketch_core.ontology.prefixes import PrefixMap


def source_phrasing(reading: Reading, prefixes: PrefixMap, suffix: str = "") -> Phrasing:
    """A phrasing that names concepts and relations by the IRIs that the source has for them."""
    graph, new = reading.graph, relation_iris(prefixes)
    stated = reading.relation_iris(np.flatnonzero(graph.among(*new.values()))) | reading.used_relations
    new = {name: iri for name, iri in new.items() if iri not in stated.values()}
    return Phrasing(
        reading.skos,
        lambda ids: known_terms(ids, reading.find(ids), graph.terms, prefixes),
        new | stated,
        stated,
        suffix,
    )


class Editor:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.dropped = np.zeros(len(graph.triples), bool)
        self.added = [TRIPLES.empty_table()]

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.graph)

    def relist(self, members: Mapping[int, list[str]]) -> None:
        """Replace the contents of RDF lists. `members` maps a list's first cell to its new terms."""
        heads = np.array(list(members), int)
        self.dropped |= self.graph.marked(heads)[self.graph.subject]
        owners = np.array([number for number, terms in enumerate(members.values()) for _ in terms], int)
        self.added += lists(self.graph.terms.take(heads), owners, texts(list(chain(*members.values()))))

    def result(self) -> tuple[pa.Table, pa.Table]:
        """The triples that are kept, and the new ones."""
        self.prune()
        return self.graph.triples.filter(~self.dropped), pa.concat_tables(self.added)

    def prune(self) -> None:
        self._drop_annotations()
        self._drop_orphans(pa.concat_tables(self.added)["object"])

    def _drop_annotations(self) -> None:
        """An owl:Axiom goes with the triple that it annotates."""
        graph = self.graph
        if vocab.TARGET not in graph.properties or not self.dropped.any():
            return
        touched = np.flatnonzero(graph.marked(graph.subject[self.dropped])[graph.subject])
        said, was_dropped = self.shapes.statements(touched), self.dropped[touched]
        rows, annotated = self.shapes.annotations()
        is_stale = np.isin(annotated, np.setdiff1d(said[was_dropped], said[~was_dropped]))
        self.dropped |= graph.marked(graph.subject[rows[is_stale]])[graph.subject]

    def _drop_orphans(self, new_objects: Texts) -> None:
        """Blank nodes that only dropped triples pointed to."""
        graph = self.graph
        is_loose = graph.is_blank & ~np.append(among(graph.terms, new_objects), False)
        while True:
            lost = graph.marked(graph.object[self.dropped]) & ~graph.marked(graph.object[~self.dropped])
            if not (orphaned := (lost & is_loose)[graph.subject] & ~self.dropped).any():
                return
            self.dropped |= orphaned
