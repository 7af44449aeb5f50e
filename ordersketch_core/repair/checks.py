"""What a curator would want to know of an ontology, beside its loops."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import StringIndex, flags, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.words import FUNCTION_WORDS
from ordersketch_core.ontology import logic_columns
from ordersketch_core.ontology.kinds import ALIAS

Rows = tuple[Array, Array, Array]  # the concept, another that the finding names, and a third; -1 for none

_ENTRIES_AT_ONCE = 4_000_000
_MAIN_SHARE = 2 / 3  # the largest of ICD-10-CM's chapters has 55%, and the others are not cut off
_ISLAND_RATIO = 50  # an island is small if the largest is over this many times its size; set by judgement
_MOST_MODIFIERS = 3
# After such a word, the rest of a label is not a broader name for the same thing.
_NOT_A_MODIFIER = texts([*FUNCTION_WORDS, *word_list("words", "unreal")])


@dataclass(frozen=True)
class Check:
    title: str
    sentence: str  # with the labels of the concept, the other and the third in its braces
    find: Callable[[Hierarchy], Rows]


def findings(hierarchy: Hierarchy, kind: str) -> pd.DataFrame:
    """A row for each finding of the check `kind`, which is a key of `CHECKS`.

    The columns id and label give the concept. other_id, other_label, third_id and third_label give
    the further concepts that the finding names, and are empty where it names none.
    """
    if kind not in CHECKS:
        raise UsageError(f"There is no check “{kind}”, only {', '.join(CHECKS)}.")
    ontology, columns = hierarchy.ontology, {}
    for prefix, rows in zip(("", "other_", "third_"), CHECKS[kind].find(hierarchy), strict=True):
        picked = pa.array(rows, mask=rows < 0)
        columns[f"{prefix}id"] = texts(ontology.ids.take(picked))
        columns[f"{prefix}label"] = texts(ontology.labels.take(picked))
    return pa.table(columns).sort_by([(name, "ascending") for name in ("label", "id", "other_id")]).to_pandas()


def sentences(kind: str, found: pd.DataFrame) -> list[str]:
    labels = found[["label", "other_label", "third_label"]].itertuples(index=False)
    return [CHECKS[kind].sentence.format(*(f"“{label}”" for label in row)) for row in labels]


def _undefined_parents(hierarchy: Hierarchy) -> Rows:
    rows = np.flatnonzero(flags(hierarchy.ontology.concept_table["placeholder"][: len(hierarchy)]))
    return _padded(rows)


def _retired_parents(hierarchy: Hierarchy) -> Rows:
    """The third is the live concept that the parent's replacements lead to, if there is just one."""
    ontology = hierarchy.ontology
    children, parents = (ontology.link_table[end].to_numpy() for end in ("child", "parent"))
    stranded = (children < len(ontology)) & (parents >= len(ontology))
    children, parents = children[stranded], parents[stranded]
    retired, places = np.unique(parents, return_inverse=True)
    successors = map(ontology.successors, ontology.ids.take(retired).to_pylist())
    heirs = np.array([ontology.row(found[0]) if len(found) == 1 else -1 for found in successors], np.int64)[places]
    return children, parents, np.where(heirs == children, -1, heirs)


def _duplicate_labels(hierarchy: Hierarchy) -> Rows:
    terms = hierarchy.ontology.terms
    first = terms.index.first[: len(hierarchy)]
    rows = np.flatnonzero((first != np.arange(len(first))) & flags(pc.not_equal(terms.normalised[: len(first)], "")))
    # The positions of one MeSH descriptor share its id as well as its name.
    aliases = hierarchy.ontology.facts(ALIAS)
    shared = np.full(len(hierarchy), -1)
    shared[aliases["concept"].to_numpy()] = StringIndex(texts(aliases["value"])).first
    rows = rows[(shared[rows] < 0) | (shared[rows] != shared[first[rows]])]
    return _padded(rows, first[rows])


def _redundant_links(hierarchy: Hierarchy) -> Rows:
    """Links that another parent, the third, implies, and on which no logical definition rests.

    Any link of a loop may be wrong, so none may be relied on.
    """
    rows = np.flatnonzero((hierarchy.parents.sizes > 1) & ~hierarchy.is_loop[hierarchy.group])
    work = np.cumsum(hierarchy.parents.sizes[rows] * hierarchy.upper_sets.sizes[hierarchy.group[rows]])
    batches = np.split(rows, np.flatnonzero(np.diff(work // _ENTRIES_AT_ONCE)) + 1)
    children, parents, thirds = map(
        np.concatenate, zip(*(_implied_links(hierarchy, batch) for batch in batches), strict=True)
    )
    removable = ~logic_columns.is_genus(hierarchy.ontology, children, parents)
    return children[removable], parents[removable], thirds[removable]


def _implied_links(hierarchy: Hierarchy, rows: Array) -> Rows:
    """The links of `rows` to a parent that also lies above another of their parents."""
    group, upper_sets = hierarchy.group, hierarchy.upper_sets
    parents = hierarchy.parents.take(rows)
    owners, parent_groups = parents.owners, group[parents.items]
    own = Ragged.sets(owners, parent_groups, len(rows))
    above = upper_sets.take(parent_groups)
    via = above.owners  # the link through which each hypernym is reached
    implied = own.contains(owners[via], above.items) & (above.items != parent_groups[via])
    looped = hierarchy.is_loop[above.items]
    loops = Ragged.grouped(via[looped], above.items[looped], len(above)).take(via[implied])
    via, target = via[implied], above.items[implied]

    # Leave out the cases where a loop lies between the other parent and the target.
    crosses = upper_sets.contains(loops.items, target[loops.owners])
    sound = np.bincount(loops.owners[crosses], minlength=len(via)) == 0
    via, target = via[sound], target[sound]
    first = np.unique(pair_keys(owners[via], target), return_index=True)[1]
    members = hierarchy.members
    return rows[owners[via[first]]], members.items[members.starts[target[first]]], parents.items[via[first]]


def _cut_off(hierarchy: Hierarchy) -> Rows:
    """Where one top concept has most of the ontology beneath it, all the other top concepts.

    Otherwise those of small islands. Large ones are separate hierarchies, such as ICD's chapters.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    parents, members = hierarchy.group_parents, hierarchy.members
    if not len(parents):
        return _padded(np.arange(0))
    tops = members.items[members.starts[:-1]]
    beneath = np.where(parents.sizes == 0, hierarchy.descendant_counts[tops], 0)
    if beneath.max() >= _MAIN_SHARE * len(hierarchy):
        return _padded(tops[(beneath > 0) & (np.arange(len(tops)) != beneath.argmax())])
    graph = csr_array((np.ones(len(parents.items)), parents.items, parents.starts), (len(parents),) * 2)
    island = connected_components(graph, directed=False)[1]
    sizes = np.bincount(island, members.sizes)
    small = sizes[island] < max(sizes.max() / _ISLAND_RATIO, min(sizes.max(), 2))
    return _padded(tops[small & (parents.sizes == 0)])


def _missing_links(hierarchy: Hierarchy) -> Rows:
    """Labels that are another label with a few words in front, where neither concept is above the other."""
    count, terms = len(hierarchy), hierarchy.ontology.terms
    is_unique = np.bincount(terms.index.first[:count], minlength=len(terms)) == 1
    rows, rest, found = np.arange(count), terms.normalised[:count], []
    for _ in range(_MOST_MODIFIERS):
        parts = pc.split_pattern(rest, " ", max_splits=1)
        several = flags(pc.equal(pc.list_value_length(parts), 2))
        parts, rows = parts.filter(several), rows[several]
        plain = ~flags(pc.is_in(pc.list_element(parts, 0), _NOT_A_MODIFIER))
        rows, rest = rows[plain], pc.list_element(parts, 1).filter(plain)
        broader = terms.index.find(rest)
        named = (broader >= 0) & is_unique[broader]
        found.append((rows[named], broader[named]))
        rows, rest = rows[~named], rest.filter(~named)
    rows, broader = map(np.concatenate, zip(*found, strict=True))
    unrelated = ~hierarchy.is_a(rows, broader) & ~hierarchy.is_a(broader, rows)
    return _padded(rows[unrelated], broader[unrelated])


def _padded(rows: Array, others: Array | None = None) -> Rows:
    none = np.full(len(rows), -1)
    return rows, none if others is None else others, none


CHECKS = {
    "undefined_parent": Check("Undefined parents", "{} is linked to, but never defined.", _undefined_parents),
    "retired_parent": Check("Retired parents", "{} is placed under {}, which is retired.", _retired_parents),
    "duplicate_label": Check("Duplicate labels", "{} has the same name as {}.", _duplicate_labels),
    "redundant_link": Check("Redundant links", "{} needs no link to {}: it follows through {}.", _redundant_links),
    "cut_off": Check("Cut off", "{} has no broader concept, and stands apart from the rest.", _cut_off),
    "missing_link": Check("Likely missing links", "{} sounds like a kind of {}, but is not under it.", _missing_links),
}
