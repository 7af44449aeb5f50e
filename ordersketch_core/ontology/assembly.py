"""Turn what a reader found, by id, into an `Ontology`. The rules that all formats share live here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import limits
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.ragged import pair_keys
from ordersketch_core.base.strings import TEXT, StringIndex, Texts, flags, hashes, repeated, texts
from ordersketch_core.ontology.kinds import ALIAS, RELATED
from ordersketch_core.ontology.ontology import CONCEPTS, FACTS, LINKS, Ontology

Columns: TypeAlias = pa.Table | Mapping[str, Any]

_LINKS_BY_ID = pa.schema(dict.fromkeys(LINKS.names, TEXT))
_FACTS_BY_ID = pa.schema(dict.fromkeys(FACTS.names, TEXT))


def assemble(
    concepts: Columns, links: Columns | None = None, facts: Columns | None = None, notices: Iterable[Notice] = ()
) -> Ontology:
    """Make an ontology from the columns of `CONCEPTS`, `LINKS` and `FACTS`, with ids in place of rows.

    Columns that are left out are empty. Records with one id combine, repeated links and facts count
    once, a concept with no label takes its id, and an id that is linked but never defined becomes a
    placeholder. Facts about ids that are neither defined nor linked are dropped.

    >>> assemble({"id": ["flu"]}, {"child": ["flu"], "parent": ["disease"]}).concepts["placeholder"].tolist()
    [False, True]
    """
    notices = list(notices)
    concepts = _table(concepts, CONCEPTS)
    links = _table(links, _LINKS_BY_ID)
    facts = _table(facts, _FACTS_BY_ID)
    index = StringIndex(texts(concepts["id"]))
    if (index.first != np.arange(len(concepts))).any():
        concepts, spare_labels = _combine(concepts, index.first, notices)
        facts = pa.concat_tables([facts, spare_labels])
        index = StringIndex(texts(concepts["id"]))
    limits.check(len(concepts), limits.CONCEPTS, "the number of concepts")

    ends = texts(pa.chunked_array(links["child"].chunks + links["parent"].chunks, TEXT))
    end_rows = rows_by_id_or_alias(ends, index, facts)
    if len(missing := np.flatnonzero(end_rows < 0)):
        undefined = ends.take(missing).dictionary_encode()
        end_rows[missing] = len(concepts) + undefined.indices.to_numpy()
        new_ids = undefined.dictionary
        placeholders = _table({"id": new_ids, "placeholder": np.ones(len(new_ids), bool)}, CONCEPTS)
        concepts = pa.concat_tables([concepts, placeholders])
        index = StringIndex(texts(concepts["id"]))

    if flags(unnamed := pc.equal(concepts["label"], "")).any():
        concepts = with_column(concepts, "label", pc.if_else(unnamed, concepts["id"], concepts["label"]))
    links = pa.table([end_rows[: len(links)], end_rows[len(links) :], links["origin"]], schema=LINKS)
    fact_rows = index.find(texts(facts["concept"]))
    facts = with_column(facts, "concept", fact_rows)
    facts = _kept(facts, (fact_rows >= 0) & flags(pc.not_equal(facts["value"], "")))

    ontology = Ontology(*live_first(concepts, _distinct_links(links), _distinct_facts(facts)))
    return replace(ontology, notices=(*notices, *_loose_ends(ontology)))


def with_current_notices(edited: Ontology, source: Ontology) -> Ontology:
    """`edited` with the notices of its source, less what the edits have mended."""
    kept = [notice for notice in source.notices if notice.kind not in ("placeholder", "retired parent")]
    if len(kept) < len(source.notices):
        kept += _loose_ends(edited)
    return replace(edited, notices=tuple(kept))


def _loose_ends(ontology: Ontology) -> list[Notice]:
    """The notices that follow from the tables alone: of placeholders, and of links to retired parents."""
    live = len(ontology)  # retired concepts have the rows from here on
    links = ontology.link_table
    notices = []
    if len(rows := np.flatnonzero(flags(ontology.concept_table["placeholder"][:live]))):
        what = f"{counted(len(rows), 'concept')} linked to but never defined, kept as placeholders:"
        notices.append(listing(what, "placeholder", ontology.ids.take(rows[:5]).to_pylist(), len(rows)))
    children = links["child"].to_numpy()
    if len(rows := children[(children < live) & (links["parent"].to_numpy() >= live)]):
        what = f"{counted(len(rows), 'link')} to a retired parent, left out of the hierarchy: from"
        notices.append(listing(what, "retired parent", ontology.ids.take(rows[:5]).to_pylist(), len(rows)))
    return notices


@dataclass
class Records:
    """Collects concepts, links and facts one at a time, for readers that cannot work by column."""

    concepts: list[tuple[str, str, str, bool]] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    facts: list[tuple[str, str, str]] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def concept(self, id: str, label: str = "", definition: str = "", retired: bool = False) -> None:
        self.concepts.append((id, label, definition, retired))

    def link(self, child: str, parent: str) -> None:
        self.links.append((child, parent))

    def fact(self, concept: str, kind: str, value: str) -> None:
        self.facts.append((concept, kind, value))

    def assemble(self) -> Ontology:
        return assemble(
            _columns(self.concepts, "id", "label", "definition", "retired"),
            _columns(self.links, "child", "parent"),
            _columns(self.facts, "concept", "kind", "value"),
            self.notices,
        )


def live_first(concepts: pa.Table, links: pa.Table, facts: pa.Table) -> tuple[pa.Table, pa.Table, pa.Table]:
    """Renumber the concepts so that the retired ones come last."""
    retired = flags(concepts["retired"])
    if (retired[:-1] & ~retired[1:]).any():  # a live concept follows a retired one
        order = np.argsort(retired, kind="stable")
        new_row = np.empty(len(order), np.int32)
        new_row[order] = np.arange(len(order))
        concepts = concepts.take(order)
        links = with_column(links, "child", new_row[links["child"].to_numpy()])
        links = with_column(links, "parent", new_row[links["parent"].to_numpy()])
        facts = with_column(facts, "concept", new_row[facts["concept"].to_numpy()])
    return concepts, links, facts


def with_column(table: pa.Table, name: str, values: Any) -> pa.Table:
    values = pa.array(values) if isinstance(values, np.ndarray) else values
    return table.set_column(table.column_names.index(name), name, values)


def _columns(records: list[Any], *names: str) -> dict[str, list[Any]]:
    return {name: [record[position] for record in records] for position, name in enumerate(names)}


def _table(columns: Columns | None, schema: pa.Schema) -> pa.Table:
    given = (
        dict(zip(columns.column_names, columns.columns, strict=True))
        if isinstance(columns, pa.Table)
        else columns or {}
    )
    count = len(given.get(schema.names[0], ()))

    def column(name: str, type: pa.DataType) -> Any:
        if type == TEXT:
            return texts(given[name]) if name in given else repeated("", count)
        return np.asarray(given[name], bool) if name in given else np.zeros(count, bool)

    return pa.table([column(entry.name, entry.type) for entry in schema], schema=schema)


def _combine(concepts: pa.Table, first: Array, notices: list[Notice]) -> tuple[pa.Table, pa.Table]:
    """One record for each id, and as synonyms the labels that lost to an earlier one."""
    kept = first == np.arange(len(first))
    new_row = (np.cumsum(kept) - 1)[first]
    combined = concepts.filter(kept)
    for name in ("label", "definition"):
        stated = np.flatnonzero(flags(pc.not_equal(concepts[name], "")))
        earliest = np.full(len(combined), len(concepts))
        np.minimum.at(earliest, new_row[stated], stated)
        chosen = np.where(earliest < len(concepts), earliest, np.flatnonzero(kept))
        combined = with_column(combined, name, concepts[name].take(chosen))
    combined = with_column(combined, "retired", np.bincount(new_row, flags(concepts["retired"])) > 0)
    labels = concepts["label"]
    spare = concepts.filter(pc.and_(pc.not_equal(labels, ""), pc.not_equal(labels, combined["label"].take(new_row))))
    if len(ids := pc.unique(spare["id"])):
        what = f"{counted(len(ids), 'id')} with more than one label; the first is the label and the others"
        notices.append(listing(f"{what} are related synonyms:", "assumed", ids[:5].to_pylist(), len(ids)))
    synonyms = {"concept": spare["id"], "kind": repeated(RELATED, len(spare)), "value": spare["label"]}
    return combined, _table(synonyms, _FACTS_BY_ID)


def rows_by_id_or_alias(ids: Texts, index: StringIndex, facts: pa.Table) -> Array:
    rows = index.find(ids)
    if len(missing := np.flatnonzero(rows < 0)):
        aliases = facts.filter(pc.equal(facts["kind"], ALIAS))
        owners = np.append(index.find(texts(aliases["concept"])), -1)
        rows[missing] = owners[StringIndex(texts(aliases["value"])).find(ids.take(missing))]
    return rows


def _distinct_links(links: pa.Table) -> pa.Table:
    keys = pair_keys(links["child"].to_numpy(), links["parent"].to_numpy())
    return distinct_rows(links, keys, ["child", "parent"])


def _distinct_facts(facts: pa.Table) -> pa.Table:
    keys = hashes(texts(facts["value"])) + facts["concept"].to_numpy().astype(np.uint64)
    return distinct_rows(facts, keys, ["concept", "kind", "value"])


def distinct_rows(table: pa.Table, keys: Array, columns: list[str]) -> pa.Table:
    """Drop repeated rows. Equal rows have equal keys, so only rows that share a key are compared."""
    ordered = np.sort(keys)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(shared):
        return table
    kept = ~flags(pc.is_in(keys, pa.array(shared)))
    suspects = table.filter(~kept).append_column("row", pa.array(np.flatnonzero(~kept)))
    kept[suspects.group_by(columns, use_threads=False).aggregate([("row", "min")])["row_min"].to_numpy()] = True
    return _kept(table, kept)


def _kept(table: pa.Table, mask: Array) -> pa.Table:
    return table if mask.all() else table.filter(mask)
