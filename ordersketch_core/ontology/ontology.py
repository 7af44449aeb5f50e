"""An ontology: three immutable Arrow tables, and where they came from.

Concepts are numbered by their row, live ones first, so ``row < len(ontology)`` means live. Links and
facts refer to those rows. The DataFrames that users see are views by id.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import TEXT, StringIndex, Texts, flags, texts
from ordersketch_core.language.terms import Terms
from ordersketch_core.ontology import names
from ordersketch_core.ontology.kinds import ALIAS, EQUIVALENT, EXACT, IS_A, RELATION, REPLACED_BY, SYNONYM
from ordersketch_core.ontology.source import Source

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

# An origin is empty for what the source says; otherwise it names the edit or the merged ontology.
CONCEPTS = pa.schema(
    {
        "id": TEXT,
        "label": TEXT,
        "definition": TEXT,
        "placeholder": pa.bool_(),
        "retired": pa.bool_(),
        "origin": TEXT,
    }
)
LINKS = pa.schema({"child": pa.int32(), "parent": pa.int32(), "origin": TEXT})
FACTS = pa.schema({"concept": pa.int32(), "kind": TEXT, "value": TEXT, "origin": TEXT})


@dataclass(frozen=True)
class Concept:
    """All that an ontology says of one concept but its links, as `Ontology.concept` gives it."""

    id: str
    label: str
    definition: str
    placeholder: bool
    retired: bool
    origin: str
    facts: Mapping[str, list[str]]  # values, by kind


@dataclass(frozen=True, eq=False, repr=False)
class Ontology:
    """Concepts, their is-a links and other facts. Get one from `read` or from a workspace."""

    concept_table: pa.Table
    link_table: pa.Table  # a child's links keep their stated order; some may touch retired concepts
    fact_table: pa.Table
    source: Source = field(default_factory=Source)
    notices: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return self._live_count

    def __repr__(self) -> str:
        return f"<Ontology {self.source.name!r}: {len(self):,} concepts, {len(self.edges()[0]):,} links>"

    @property
    def concepts(self) -> "pd.DataFrame":
        """The live concepts: id, label, definition, placeholder, origin."""
        return self.concept_table[: len(self)].drop_columns("retired").to_pandas()

    @property
    def retired(self) -> "pd.DataFrame":
        """The retired concepts: id, label, definition, replaced_by (ids with ``|`` between)."""
        retired = self.concept_table[len(self) :].select(["id", "label", "definition"]).to_pandas()
        replacements = self.by_id(self.facts(REPLACED_BY, retired=True)).to_pandas()
        joined = replacements.groupby("concept")["value"].agg("|".join)
        return retired.assign(replaced_by=retired["id"].map(joined).astype("str").fillna(""))

    @property
    def links(self) -> "pd.DataFrame":
        """The is-a links between live concepts: child, parent, origin."""
        return self.by_id(self.live_links).to_pandas()

    @property
    def synonyms(self) -> "pd.DataFrame":
        """The live concepts' synonyms: id, synonym, scope (exact, related, broad or narrow), origin."""
        facts = self.by_id(self.facts(SYNONYM))
        scopes = pc.utf8_slice_codeunits(facts["kind"], len(SYNONYM))
        columns = [facts["concept"], facts["value"], scopes, facts["origin"]]
        return pa.table(columns, ["id", "synonym", "scope", "origin"]).to_pandas()

    def to_networkx(self) -> "nx.DiGraph":
        """Convert the live concepts and their is-a links to a NetworkX graph.

        Returns:
            A directed graph with edges from child to parent. Each node has a label, a definition and any exact
            synonyms.

        Example:
            >>> graph = osk.read(osk.sample()).to_networkx()
            >>> graph.nodes["DEMO:0066"]["label"], graph.has_edge("DEMO:0066", "DEMO:0065")
            ('Viral pneumonia', True)
        """
        import networkx as nx

        graph, concepts = nx.DiGraph(), self.concept_table[: len(self)].select(["label", "definition"]).to_pylist()
        graph.add_nodes_from(zip(self.ids.to_pylist(), concepts, strict=False))
        synonyms = self.by_id(self.facts(EXACT))
        for id, synonym in zip(synonyms["concept"].to_pylist(), synonyms["value"].to_pylist(), strict=True):
            graph.nodes[id].setdefault("synonyms", []).append(synonym)
        graph.add_edges_from(zip(*(self.ids.take(rows).to_pylist() for rows in self.edges()), strict=True))
        return graph

    @cached_property
    def ids(self) -> Texts:
        return texts(self.concept_table["id"])

    @cached_property
    def labels(self) -> Texts:
        return texts(self.concept_table["label"])

    @cached_property
    def id_index(self) -> StringIndex:
        return StringIndex(self.ids)

    @cached_property
    def terms(self) -> Terms:
        """The live concepts' labels and synonyms, indexed."""
        synonyms = self.facts(SYNONYM)
        rows, are_exact = synonyms["concept"].to_numpy(), flags(pc.equal(synonyms["kind"], EXACT))
        return Terms(self.labels[: len(self)], texts(synonyms["value"]), rows, are_exact)

    @cached_property
    def live_links(self) -> pa.Table:
        links = self.link_table
        live = np.maximum(links["child"].to_numpy(), links["parent"].to_numpy()) < len(self)
        return links if live.all() else links.filter(live)

    @cached_property
    def relations(self) -> list[str]:
        """``is_a``, then the names of the other relations."""
        kinds = pc.unique(self.facts(RELATION)["kind"]).to_pylist()
        return [IS_A, *sorted(kind.removeprefix(RELATION) for kind in kinds)]

    @cached_property
    def equivalences(self) -> Array:
        """Pairs of rows that are declared to mean the same."""
        return np.column_stack(self._pairs(EQUIVALENT))

    def facts(self, kind: str, *, retired: bool = False) -> pa.Table:
        """Facts of one kind, or of a whole family such as `SYNONYM`; with `retired`, of all concepts."""
        facts = self.fact_table
        matches = pc.starts_with if kind.endswith(":") else pc.equal
        wanted = matches(facts["kind"], kind)
        return facts.filter(wanted if retired else pc.and_(wanted, pc.less(facts["concept"], len(self))))

    def edges(self, relation: str = IS_A) -> tuple[Array, Array]:
        """The rows at the lower and upper end of each of a relation's links between live concepts."""
        if relation == IS_A:
            return self.live_links["child"].to_numpy(), self.live_links["parent"].to_numpy()
        if relation not in self.relations:
            raise UsageError(f"There is no relation “{relation}” here, only {some(self.relations, most=20)}.")
        return self._pairs(RELATION + relation)

    def rows(self, ids: Texts) -> Array:
        """The live concept that each id or alias names, or -1."""
        rows = self.id_index.find(ids)
        missing = np.flatnonzero((rows < 0) | (rows >= len(self)))
        if len(missing):
            index, owners = self._aliases
            rows[missing] = owners[index.find(ids.take(missing))]
        return rows

    def row(self, id: str) -> int:
        """The row of one id, live or retired, or -1."""
        return int(self.id_index.find(texts([id]))[0])

    @checked
    def concept(self, id: str) -> Concept | None:
        """Look up all that is said of one concept, live or retired.

        Args:
            id: An id, label or exact synonym. An id that was merged away finds the concept that it was merged into.

        Returns:
            The concept, or None if there is none.

        Raises:
            AmbiguousTermError: If a term names several concepts.

        Example:
            >>> osk.read(osk.sample()).concept("heart attack").id
            'DEMO:0091'
        """
        if (found := self.find(id)) or (row := int(names.single_senses(self, texts([id]))[0])) < 0:
            return found
        return self.find(self.ids[row].as_py())

    def find(self, id: str) -> Concept | None:
        """As `concept`, but by id or alias alone."""
        if (row := int(self.rows(texts([id]))[0])) < 0 and (row := self.row(id)) < 0:
            return None
        facts: dict[str, list[str]] = {}
        for kind, value in self.stated_facts(row):
            facts.setdefault(kind, []).append(value)
        return Concept(**self.concept_table[row : row + 1].to_pylist()[0], facts=facts)

    def successors(self, id: str) -> list[str]:
        """The live concepts that an id leads to: itself, else its replacements', else the owner of the alias."""

        def heirs(name: str) -> list[str]:
            facts = self.stated_facts(row) if (row := self.row(name)) >= 0 else {}
            owner = self.rows(texts([name]))
            replacements = [value for kind, value in facts if kind == REPLACED_BY]
            return replacements or self.ids.take(owner[owner >= 0]).to_pylist()

        return first_live([id], lambda name: 0 <= self.row(name) < len(self), heirs)

    @checked
    def label(self, id: str) -> str:
        """Look up a concept's label.

        Args:
            id: An id, label or exact synonym.

        Returns:
            The label, or `id` itself if it names no concept.

        Raises:
            AmbiguousTermError: If a term names several concepts.

        Example:
            >>> osk.read(osk.sample()).label("DEMO:0091")
            'Myocardial infarction'
        """
        if self.row(id) < 0 and (concept := self.concept(id)):
            return concept.label
        return self.label_of(id)

    def label_of(self, id: str) -> str:
        """As `label`, but by id alone."""
        return self.labels[row].as_py() if (row := self.row(id)) >= 0 else id

    def stated_parents(self, row: int) -> dict[str, str]:
        """The id of each parent, retired or not, and the origin of its link."""
        links = self.link_table.take(self._links_by_child[row])
        return dict(zip(self.ids.take(links["parent"]).to_pylist(), links["origin"].to_pylist(), strict=True))

    def stated_children(self, row: int) -> dict[str, str]:
        links = self.link_table.take(self._links_by_parent[row])
        return dict(zip(self.ids.take(links["child"]).to_pylist(), links["origin"].to_pylist(), strict=True))

    def stated_facts(self, row: int) -> dict[tuple[str, str], str]:
        """The kind and value of each fact, and its origin."""
        facts = self.fact_table.take(self._facts_by_concept[row]).to_pylist()
        return {(fact["kind"], fact["value"]): fact["origin"] for fact in facts}

    def by_id(self, table: pa.Table) -> pa.Table:
        """Links or facts with ids in place of rows."""
        for position, name in enumerate(table.column_names):
            if name in ("child", "parent", "concept"):
                table = table.set_column(position, name, self.ids.take(table[name]))
        return table

    def describe(self, rows: Array, **columns: Any) -> "pd.DataFrame":
        """The id and label of each row, with further columns beside them."""
        rows = np.asarray(rows, np.int32)
        return pa.table({"id": self.ids.take(rows), "label": self.labels.take(rows), **columns}).to_pandas()

    def _pairs(self, kind: str) -> tuple[Array, Array]:
        facts = self.facts(kind)
        targets = self.rows(texts(facts["value"]))
        return facts["concept"].to_numpy()[targets >= 0], targets[targets >= 0]

    @cached_property
    def _live_count(self) -> int:
        return len(self.concept_table) - (pc.sum(self.concept_table["retired"]).as_py() or 0)

    @cached_property
    def _aliases(self) -> tuple[StringIndex, Array]:
        aliases = self.facts(ALIAS)
        index = StringIndex(texts(aliases["value"]))
        owners = np.append(aliases["concept"].to_numpy(), np.int32(-1))  # so that "not found" gives -1
        owners[index.first[owners[index.first] != owners[:-1]]] = -1  # a shared alias names no one concept
        return index, owners

    @cached_property
    def _links_by_child(self) -> Ragged:
        return self._positions_by(self.link_table["child"])

    @cached_property
    def _links_by_parent(self) -> Ragged:
        return self._positions_by(self.link_table["parent"])

    @cached_property
    def _facts_by_concept(self) -> Ragged:
        return self._positions_by(self.fact_table["concept"])

    def _positions_by(self, rows: pa.ChunkedArray) -> Ragged:
        return Ragged.grouped(rows.to_numpy(), np.arange(len(rows)), len(self.ids))


def first_live(ids: Iterable[str], is_live: Callable[[str], bool], heirs: Callable[[str], Iterable[str]]) -> list[str]:
    """Each id that is live, and in place of any other, the first live ones along its `heirs`."""
    queue = list(dict.fromkeys(ids))
    seen = set(queue)
    for id in queue:
        if not is_live(id):
            queue += (unseen := [heir for heir in dict.fromkeys(heirs(id)) if heir not in seen])
            seen.update(unseen)
    return [id for id in queue if is_live(id)]
