"""Which mappings a merge must hold back in order to keep the first ontology's order.

A way through the merged graph leaves the first ontology at one joined concept and returns at another.
So nothing new is implied if, whenever the second puts one joined concept beneath another, the first
does too. That is a condition on pairs of mappings: two that break it are *rivals*. A large set of
mappings with no rivals among them is chosen greedily.
"""

import heapq
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import limits
from ordersketch_core.base.arguments import checked, expect_columns
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import among, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.ontology.kinds import ALIAS
from ordersketch_core.ontology.names import single_senses, unknown
from ordersketch_core.ontology.ontology import Ontology

Pair = tuple[str, str]  # a subject's id and an object's

EXACT_MATCH = "skos:exactMatch"
_EQUIVALENCES = (EXACT_MATCH, "owl:equivalentClass", "owl:sameAs")
_RIVALS_TRIED = 5  # in search of the shortest explanation


@checked
def check_mappings(
    first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()
) -> pd.DataFrame:
    """Find the mappings that a merge holds back, because they disagree with first's order.

    Args:
        first: The ontology whose order is kept.
        second: The ontology to merge into it.
        mappings: A table with subject_id and object_id, such as `align` gives. Only its exact matches count.
        overrule: Pairs of a subject and an object to join even if they disagree with first's order.

    Returns:
        Those rows of `mappings`, each with a `reason`, and the `chain` of second's ids behind it.

    Raises:
        UsageError: If the mappings lack a column, or a pair to overrule is not among them.
        UnknownConceptError: If a mapping names no live concept.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> osk.check_mappings(first, second, osk.align(first, second))["subject_label"].tolist()
        ['Pulmonary embolism']
    """
    return Joins(first, second, mappings, overrule).held_back


def expect_mappings(mappings: pd.DataFrame) -> None:
    expect_columns("mappings", mappings, "subject_id", "object_id")


def concept_rows(ontology: Ontology, ids_or_terms: pd.Series | list[str]) -> Array:
    wanted = texts(pd.Series(ids_or_terms).astype(str))
    if ((rows := single_senses(ontology, wanted)) < 0).any():
        raise unknown(ontology, wanted.filter(rows < 0))
    return rows


def with_ids(mappings: pd.DataFrame, first: Ontology, second: Ontology) -> pd.DataFrame:
    """The mappings with an id in place of each term. An id or an alias stays as it is."""
    expect_mappings(mappings)
    for column, ontology in (("subject_id", first), ("object_id", second)):
        names = as_texts(mappings[column])
        is_term = (ontology.id_index.find(names) < 0) & ~among(names, texts(ontology.facts(ALIAS)["value"]))
        if is_term.any():
            ids = ontology.ids.take(concept_rows(ontology, mappings[column][is_term]))
            mappings = mappings.assign(
                **{column: pc.replace_with_mask(names, pa.array(is_term), ids).to_pandas().array}
            )
    return mappings


def equivalences(mappings: pd.DataFrame) -> pd.DataFrame:
    """The rows that say "the same", unless another row says "not the same" of their pair."""
    expect_mappings(mappings)
    rows = mappings[mappings["predicate_id"].isin(_EQUIVALENCES)] if "predicate_id" in mappings else mappings
    if "predicate_modifier" not in rows:
        return rows
    denied = rows["predicate_modifier"].astype(object).fillna("").astype(str).str.lower() == "not"
    return rows[~denied.groupby([rows["subject_id"], rows["object_id"]]).transform("any").astype(bool)]


class Joins:
    """The equivalences among some mappings, and which of them are kept."""

    def __init__(
        self, first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()
    ) -> None:
        self.first, self.second = Hierarchy(first), Hierarchy(second)
        rows = equivalences(mappings).sort_values(["subject_id", "object_id"], ignore_index=True)
        subjects, objects = concept_rows(first, rows["subject_id"]), concept_rows(second, rows["object_id"])
        distinct = ~pd.DataFrame({"subject": subjects, "object": objects}).duplicated().to_numpy()
        self.mappings, self.subjects, self.objects = rows[distinct], subjects[distinct], objects[distinct]
        self._forced = self._overruled(list(overrule))
        if len(np.unique(self.objects[self._forced])) < self._forced.sum():
            raise UsageError("One concept cannot be joined to two of the first ontology. Overrule only one of them.")
        self._rivals = self._conflicts()
        confidence = pd.to_numeric(self.mappings.get("confidence", pd.Series(1, self.mappings.index)), errors="coerce")
        self.kept = _most_that_agree(self._rivals, confidence.fillna(1).to_numpy(float), self._forced)

    @cached_property
    def held_back(self) -> pd.DataFrame:
        held = np.flatnonzero(~self.kept)
        explained = [self._explain(mapping) for mapping in held.tolist()]
        columns = pd.DataFrame(explained, columns=["reason", "chain"])
        return self.mappings.iloc[held].reset_index(drop=True).assign(**columns)

    def _overruled(self, pairs: list[Pair]) -> Array:
        """For each mapping, whether it is among the pairs."""
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise UsageError("`overrule` is a list of pairs, each of a subject and an object.")
        subjects = concept_rows(self.first.ontology, [subject for subject, _ in pairs])
        objects = concept_rows(self.second.ontology, [object for _, object in pairs])
        wanted, mapped = pair_keys(subjects, objects), pair_keys(self.subjects, self.objects)
        if not np.isin(wanted, mapped).all():
            raise UsageError("Each pair to overrule must be the subject and the object of an exact match.")
        return np.isin(mapped, wanted)

    def _conflicts(self) -> Ragged:
        """For each mapping, its rivals: the mappings that cannot be kept together with it."""
        first, second = self.first, self.second
        count = len(self.objects)
        groups = second.group[self.objects]
        above = second.upper_sets.take(groups)
        by_group = Ragged.grouped(groups, np.arange(count), len(second.upper_sets))
        limits.check(
            by_group.sizes[above.items].sum(), limits.MAPPING_PAIRS, "the pairs of matches that lie one above the other"
        )
        mapped = by_group.take(above.items)
        lower, upper = above.owners[mapped.owners], mapped.items
        together = first.group[self.subjects[lower]] == first.group[self.subjects[upper]]
        agree = np.where(
            groups[lower] == groups[upper],
            together,
            ~together & first.is_a(self.subjects[lower], self.subjects[upper]),
        )
        agree |= self._forced[lower] | self._forced[upper]
        clash = (lower != upper) & (~agree | (self.objects[lower] == self.objects[upper]))
        lower, upper = lower[clash], upper[clash]
        return Ragged.sets(np.concatenate([lower, upper]), np.concatenate([upper, lower]), count)

    def _explain(self, mapping: int) -> tuple[str, list[str]]:
        """Why a mapping is held back, and the chain of second's ids between it and a rival that was kept."""
        first, second = self.first.ontology, self.second.ontology
        rivals = self._rivals[mapping][self.kept[self._rivals[mapping]]][:_RIVALS_TRIED].tolist()
        ways = [
            (chain, lower, upper)
            for rival in rivals
            for lower, upper in ((mapping, rival), (rival, mapping))
            if (chain := self.second.chain(int(self.objects[lower]), int(self.objects[upper])))
        ]
        chain, lower, upper = min(ways, key=lambda way: len(way[0]))
        low, high = (f"“{first.labels[self.subjects[end]]}”" for end in (lower, upper))
        labels = [f"“{label}”" for label in second.labels.take(chain).to_pylist()]
        if len(chain) == 1:
            return (
                f"{labels[0]} is matched to both {low} and {high}, which differ in {first.source.name}.",
                second.ids.take(chain).to_pylist(),
            )
        if self.first.is_a(self.subjects[[upper]], self.subjects[[lower]])[0]:
            outcome = f"make a loop through {low}"
        else:
            outcome = f"make {low} a kind of {high}, which {first.source.name} does not say"
        stated = f"In {second.source.name}, {labels[0]} is a kind of {', which is a kind of '.join(labels[1:])}."
        return f"{stated} To join both ends would {outcome}.", second.ids.take(chain).to_pylist()


def _most_that_agree(rivals: Ragged, confidence: Array, forced: Array) -> Array:
    """A large independent set: again and again, keep the mapping with the fewest rivals left."""
    left = rivals.sizes.copy()
    kept, undecided = left == 0, left > 0

    def entry(mapping: int) -> tuple[bool, int, float, int]:
        return not forced[mapping], left[mapping], -confidence[mapping], mapping

    queue = sorted(map(entry, np.flatnonzero(undecided).tolist()))
    while queue:
        if undecided[mapping := heapq.heappop(queue)[-1]]:
            beaten = rivals[mapping][undecided[rivals[mapping]]]
            kept[mapping], undecided[mapping], undecided[beaten] = True, False, False
            freed, counts = np.unique(rivals.take(beaten).items, return_counts=True)
            left[freed] -= counts
            for other in freed[undecided[freed]].tolist():
                heapq.heappush(queue, entry(other))
    return kept
