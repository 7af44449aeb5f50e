"""The paper's merge (section 5 and A.1): one ontology gives the order, and another lends its terms."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import Texts, flags, hashes, joined, mixed, repeated, texts
from ordersketch_core.hierarchy.walks import walk
from ordersketch_core.language.nearest import Nearest
from ordersketch_core.language.normalising import normalise
from ordersketch_core.matching.merge import definitions_left_out
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.kinds import BROAD, LOGICAL, RELATED, SYNONYM
from ordersketch_core.ontology.logic import INTERSECTIONS
from ordersketch_core.ontology.logic_columns import mentions, of_kinds
from ordersketch_core.ontology.ontology import FACTS, LINKS, Ontology

MOST_CANDIDATES = 50

_SEMANTIC_TAG = r"\s+(?:\([^()]*\)|\[[^\[\]]*\])\s*$"
_PAIRS_AT_ONCE = 250_000


@checked
def add_related_terms(
    first: Ontology, second: Ontology, *, candidates: int = 5, only_matched: bool = False
) -> Ontology:
    """The paper's merge: lend one ontology the terms of another, as related synonyms.

    Of the concepts of `second` that are most like a concept's label, those match that share a word with it both in
    their label and in a synonym.

    Args:
        first: The ontology that gives the order.
        second: The ontology that lends its terms.
        candidates: How many of the most alike concepts are tested, from 1 to 50.
        only_matched: Whether to drop the concepts that match nothing, and keep the order of the rest.

    Returns:
        `first`, with the terms of the matching concepts.

    Raises:
        UsageError: If `candidates` is out of range.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> len(osk.add_related_terms(first, second).synonyms) > len(first.synonyms)
        True
    """
    if not 1 <= candidates <= MOST_CANDIDATES:
        raise UsageError(f"The number of candidates must be from 1 to {MOST_CANDIDATES}, not {candidates}.")
    progress.report("Indexing terms")
    lender = _Lender(second)
    own = first.terms
    lent_as = lender.terms.index.find(own.normalised)
    # For each of first's concepts, the lender's terms that it has already.
    held = Ragged.sets(own.concept[lent_as >= 0], lent_as[lent_as >= 0], len(first))
    labels = texts(pc.if_else(first.concept_table["placeholder"], "", first.labels))
    queries = _searchable(labels[: len(first)])

    matched = np.zeros(len(first), bool)
    added = []
    step = _PAIRS_AT_ONCE // candidates
    for start in range(0, len(first), step):
        progress.report("Finding related terms", start / len(first))
        concepts, entries = lender.matches(queries[start : start + step], candidates)
        matched[concepts + start] = True
        offered = lender.of_entries.take(entries)
        concepts, terms = (concepts + start)[offered.owners], offered.items
        meanings = lender.terms.index.first[terms]
        new = np.sort(np.unique(pair_keys(concepts, meanings), return_index=True)[1])
        new = new[~held.contains(concepts[new], meanings[new])]
        added.append((concepts[new].astype(np.int32), lender.terms.written.take(terms[new])))

    most = max((len(rows) for rows, _ in added), default=0)
    kind, origin = repeated(RELATED, most), repeated(second.source.name, most)  # shared by all blocks
    blocks = [pa.table([rows, kind[: len(rows)], values, origin[: len(rows)]], schema=FACTS) for rows, values in added]
    merged = replace(
        first, fact_table=pa.concat_tables([first.fact_table, *blocks]), source=first.source.edited(second.source)
    )
    return _restricted(merged, matched) if only_matched else merged


@checked
def hierarchy_from_synonyms(ontology: Ontology) -> Ontology:
    """Make the paper's order of depth one (its section 5.1), in which each concept is above its synonyms.

    The stated links are dropped. A synonym stays one if it is broader, or if it labels a concept with synonyms of its
    own, as where two concepts list each other. Any other is the concept that it labels, or else becomes a new one.

    Args:
        ontology: An ontology with synonyms.

    Returns:
        The ontology with those links.

    Raises:
        WrongTypeError: If an argument is of another type.

    Example:
        >>> model = osk.build(osk.hierarchy_from_synonyms(osk.read(osk.sample())))
        >>> model.parents("Heart attack")["label"].tolist()
        ['Myocardial infarction']
    """
    terms, count = ontology.terms, len(ontology)
    synonyms = ontology.facts(SYNONYM)
    # Terms list the labels, then the synonyms. For each synonym: the first term that equals it, and its concept.
    term, owner = terms.index.first[count:], terms.concept[count:]
    usable = (term != terms.index.first[owner]) & flags(pc.not_equal(terms.normalised[count:], ""))
    usable &= flags(pc.not_equal(synonyms["kind"], BROAD))
    below = usable & ~np.isin(term, terms.index.first[owner[usable]])

    fresh = np.unique(term[below & (term >= count)])
    prefix = "synonym:"
    while pc.starts_with(ontology.ids, prefix).true_count:
        prefix = "_" + prefix
    names = joined(prefix, pc.replace_substring(terms.normalised[count:], " ", "_"))
    ids = pa.concat_arrays([ontology.ids[:count], names])
    leaves = assemble({"id": ids.take(fresh), "label": terms.written.take(fresh)}).concept_table
    # Intersections go with the stated links, which are among their conditions.
    others = ontology.fact_table.filter(~of_kinds(ontology.fact_table, SYNONYM, *INTERSECTIONS))
    undefined = ontology.ids.take(ontology.fact_table["concept"].filter(of_kinds(ontology.fact_table, *INTERSECTIONS)))
    facts = pa.concat_tables(
        [
            others,
            synonyms.filter(~below),
            ontology.facts(SYNONYM, retired=True).filter(pc.field("concept") >= count),
        ]
    )
    result = assemble(
        pa.concat_tables([ontology.concept_table, leaves]),
        {"child": ids.take(term[below]), "parent": ids.take(owner[below])},
        ontology.by_id(facts),
        definitions_left_out(undefined),
    )
    return replace(result, source=ontology.source.edited())


class _Lender:
    """The second ontology's entries. Concepts with the same terms, such as MeSH's positions, are one entry."""

    def __init__(self, ontology: Ontology) -> None:
        self.terms = terms = ontology.terms
        count = len(ontology)
        fingerprints = hashes(terms.written)
        keys = mixed(fingerprints[:count].copy())
        np.add.at(keys, terms.concept[count:], fingerprints[count:])
        keys, concepts = np.unique(keys, return_index=True)
        by_concept = Ragged.grouped(terms.concept, np.arange(len(terms)), count).take(concepts)
        owners = by_concept.owners
        self._index = Nearest(_searchable(terms.written.take(by_concept.items)), owners, keys)

        is_label = by_concept.items < count
        words = self._index.of_terms
        self._label_words, self._synonym_words = (
            words.unions(Ragged.grouped(owners[wanted], np.flatnonzero(wanted), len(keys)))
            for wanted in (is_label, ~is_label)
        )
        worded = flags(pc.not_equal(terms.normalised, ""))[by_concept.items]
        self.of_entries = Ragged.grouped(owners[worded], by_concept.items[worded], len(keys))

    def matches(self, queries: Texts, candidates: int) -> tuple[Array, Array]:
        """Pair each query's position with those of its best entries that share a word in both label and synonyms."""
        query, entry, _ = self._index.search(queries, candidates)
        words = self._index.word_sets(queries).take(query)
        pair, passes = words.owners, np.ones(len(query), bool)
        for theirs in (self._label_words, self._synonym_words):
            passes &= np.bincount(pair[theirs.contains(entry[pair], words.items)], minlength=len(query)) > 0
        return query[passes], entry[passes]


def _searchable(terms: Texts) -> Texts:
    return normalise(pc.replace_substring_regex(terms, _SEMANTIC_TAG, ""))


def _restricted(ontology: Ontology, kept: Array) -> Ontology:
    """Only the `kept` live concepts, with a link wherever a chain ran through dropped ones."""
    progress.report("Keeping the matched concepts")
    count = len(ontology)
    rows = np.flatnonzero(kept)
    child, parent = ontology.edges()
    kept = np.append(kept, np.zeros(len(ontology.ids) - count, bool))
    new_row = np.cumsum(kept, dtype=np.int32) - 1
    # A walk sets out from a copy of its concept, so that it can stop at every kept one.
    steps = Ragged.grouped(np.where(kept[child], child + count, child), parent, 2 * count)
    reached, distances = walk(steps, rows + count)
    lower, upper = rows[reached.owners[distances > 1]], reached.items[distances > 1]
    bridged = kept[upper] & (lower != upper)
    bridges = [lower[bridged].astype(np.int32), upper[bridged], repeated("", bridged.sum())]
    links = pa.concat_tables([ontology.live_links.filter(kept[child] & kept[parent]), pa.table(bridges, schema=LINKS)])
    for end in ("child", "parent"):
        links = with_column(links, end, new_row[links[end].to_numpy()])

    blocks, undefined = [], [texts([])]
    for facts in ontology.fact_table.to_batches():  # a batch that loses nothing is not copied
        owners = facts["concept"].to_numpy()
        stays = kept[owners]
        positions, ids = mentions(facts)
        targets = ontology.rows(ids)
        targets = np.where(targets < 0, ontology.id_index.find(ids), targets)
        stays[positions[(targets >= 0) & ~kept[targets]]] = False
        undefined.append(ontology.ids.take(owners[kept[owners] & ~stays & of_kinds(facts, LOGICAL)]))
        facts = with_column(facts, "concept", new_row[owners])
        blocks.append(facts if stays.all() else facts.filter(stays))
    facts = pa.Table.from_batches(blocks, FACTS)
    notices = definitions_left_out(pa.concat_arrays(undefined))
    return Ontology(ontology.concept_table.filter(kept), links, facts, ontology.source, tuple(notices))
