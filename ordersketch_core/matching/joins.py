"""Which concepts a merge joins, and which of the second ontology's links it sets aside to keep the first's order.

A way through the merged graph leaves the first ontology at one joined concept and returns at the next. So nothing new
is implied among first's concepts if, wherever the second leads from one joined concept up to the next, the first does
too. Where it does not, the link by which that way sets out is set aside.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked, expect_columns
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.ragged import Ragged, best_of_each, pair_keys
from ordersketch_core.base.strings import Texts, among, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.hierarchy.walks import shortest_chain, walk
from ordersketch_core.matching.identities import Identities, with_retirements
from ordersketch_core.matching.term_keys import is_first
from ordersketch_core.ontology.kinds import ALIAS
from ordersketch_core.ontology.names import single_senses, unknown
from ordersketch_core.ontology.ontology import Ontology

Pair = tuple[str, str]  # a subject's id and an object's

EXACT_MATCH = "skos:exactMatch"
_EQUIVALENCES = (EXACT_MATCH, "owl:equivalentClass", "owl:sameAs")


@checked
def check_mappings(
    first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()
) -> pd.DataFrame:
    """Find the mappings that disagree with first's order. A merge joins them, but sets some of their links aside.

    Where one object is matched to several subjects, only one is joined, and the others are found here too.

    Args:
        first: The ontology whose order is kept.
        second: The ontology to merge into it.
        mappings: A table with subject_id and object_id, such as `align` gives. Only its exact matches count.
        overrule: Pairs of a subject and an object whose links are all taken, whatever they imply.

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
    return Joins(first, second, mappings, overrule).disagreeing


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
    if not (denied := _are_denials(rows)).any():
        return rows
    return rows[~denied.groupby([rows["subject_id"], rows["object_id"]]).transform("any").astype(bool)]


def _are_denials(mappings: pd.DataFrame) -> pd.Series:
    modifiers = mappings.get("predicate_modifier", pd.Series("", mappings.index))
    return modifiers.astype(object).fillna("").astype(str).str.lower() == "not"


class Joins:
    """For each of second's concepts, `partner` has the row in first that it joins, or -1, and `ids` its new id."""

    def __init__(
        self, first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()
    ) -> None:
        second, retired = with_retirements(first, second)
        self.first, self.second = first, second
        rows = equivalences(mappings).sort_values(["subject_id", "object_id"], ignore_index=True)
        rows = rows[~rows["object_id"].isin(retired.to_pylist())]
        subjects, objects = concept_rows(first, rows["subject_id"]), concept_rows(second, rows["object_id"])
        distinct = is_first(pair_keys(subjects, objects))
        self.mappings, self.subjects, self.objects = rows[distinct], subjects[distinct], objects[distinct]
        self._forced = self._overruled(list(overrule))
        if len(np.unique(self.objects[self._forced])) < self._forced.sum():
            raise UsageError("One concept cannot be joined to two of the first ontology. Overrule only one of them.")

        identities = Identities(first, second)
        self.name, self.partner = identities.name, np.full(len(second.ids), -1)
        best = self._best_of_each_object()
        self.partner[self.objects[best]] = self.subjects[best]
        earlier_subjects, earlier_objects = identities.merged_before()
        stands = ~np.isin(pair_keys(earlier_subjects, earlier_objects), self._denied_pairs(mappings))
        self.partner[earlier_objects[stands]] = earlier_subjects[stands]
        self.count = int((self.partner[: len(second)] >= 0).sum())
        self.spell = identities.spelling(self.partner)
        self.ids = self._as_joined(first.ids, self.spell(second.ids))
        self.labels = self._as_joined(first.labels, second.labels)

    @cached_property
    def disagreeing(self) -> pd.DataFrame:
        """The mappings that are not joined, or whose concept has a link set aside; each with `reason` and `chain`."""
        children = self.second.edges()[0][self.clashes[0]].tolist()
        about = dict(zip(children, self.set_aside[["reason", "chain"]].to_numpy().tolist(), strict=True))
        found = {}
        for place, (subject, object) in enumerate(zip(self.subjects.tolist(), self.objects.tolist(), strict=True)):
            if self.partner[object] != subject:
                both = f"“{self.first.labels[subject]}” and “{self.labels[object]}”"
                reason = f"“{self.second.labels[object]}” is matched to both {both}, and is joined only to the latter."
                found[place] = [reason, [self.second.ids[object].as_py()]]
            elif object in about:
                found[place] = about[object]
        columns = pd.DataFrame(list(found.values()), columns=["reason", "chain"])
        return self.mappings.iloc[list(found)].reset_index(drop=True).assign(**columns)

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        """The id and label of each link's ends as in the merge, the `reason`, and the `chain` of second's ids."""
        links, uppers = self.clashes
        children, parents = (ends[links] for ends in self.second.edges())
        explained = map(self._explain, children.tolist(), parents.tolist(), uppers.tolist())
        ends = {
            f"{end}_{name}": column.take(rows)
            for end, rows in (("child", children), ("parent", parents))
            for name, column in (("id", self.ids), ("label", self.labels))
        }
        return pa.table(ends).to_pandas().assign(**pd.DataFrame(list(explained), columns=["reason", "chain"]))

    @cached_property
    def clashes(self) -> tuple[Array, Array]:
        """The links to set aside, by their places in second's `edges`, each with a joined concept that it leads to."""
        (children, parents), partner = self.second.edges(), self.partner
        has_vanished = (partner[children] == partner[parents]) & (children != parents)
        links = np.flatnonzero((partner[children] >= 0) & ~has_vanished)
        if not len(links):
            return links, links
        starts, start = np.unique(parents[links], return_inverse=True)
        reached = walk(self._unjoined_parents, starts).reached
        next_joined = reached.only(partner[reached.items] >= 0).take(start)
        links, uppers = links[next_joined.owners], next_joined.items
        lower, upper, group = partner[children[links]], partner[uppers], self._order.group
        # Within one of first's loops a link changes nothing, unless it brings a further concept into the loop.
        is_harmless = (group[lower] != group[upper]) | (uppers == parents[links]) & self._order.in_loop(lower)
        is_forced = np.bincount(self.objects[self._forced], minlength=len(partner)) > 0
        agrees = self._order.is_a(lower, upper) & is_harmless | is_forced[children[links]] | is_forced[uppers]
        links, uppers = links[~agrees], uppers[~agrees]
        return links[is_first(links)], uppers[is_first(links)]

    def _explain(self, child: int, parent: int, upper: int) -> tuple[str, list[str]]:
        chain = [child, *shortest_chain(self._unjoined_parents, parent, upper)]
        low, *high = (f"“{self.labels[row]}”" for row in chain)
        stated = f"In {self.second.source.name}, {low} is a kind of {', which is a kind of '.join(high)}."
        outcome = f"make {low} a kind of {high[-1]}, which {self.first.source.name} does not say"
        if self._order.is_a(self.partner[[upper]], self.partner[[child]])[0]:
            outcome = "make a loop"
        return f"{stated} That would {outcome}.", [self.second.ids[row].as_py() for row in chain]

    def _as_joined(self, ours: Texts, theirs: Texts) -> Texts:
        return pc.coalesce(ours.take(pa.array(self.partner, mask=self.partner < 0)), theirs)

    @cached_property
    def _order(self) -> Hierarchy:
        return Hierarchy(self.first)

    @cached_property
    def _unjoined_parents(self) -> Ragged:
        """Second's links, without those of joined concepts, so that a walk ends at each of them."""
        children, parents = self.second.edges()
        is_alone = self.partner[children] < 0
        return Ragged.grouped(children[is_alone], parents[is_alone], len(self.second))

    def _best_of_each_object(self) -> Array:
        """To join it to several would make first's concepts one. A person's choice comes before confidence."""
        nothing = pd.Series("", self.mappings.index)
        is_decided = self.mappings.get("verdict", nothing).isin(["accepted", "overruled"]).to_numpy()
        confidence = pd.to_numeric(self.mappings.get("confidence", nothing), errors="coerce").fillna(1).to_numpy(float)
        return best_of_each(self.objects, ~self._forced, ~is_decided, -confidence)

    def _denied_pairs(self, mappings: pd.DataFrame) -> Array:
        denied = mappings[_are_denials(mappings)]
        return pair_keys(
            self.first.rows(as_texts(denied["subject_id"])), self.second.rows(as_texts(denied["object_id"]))
        )

    def _overruled(self, pairs: list[Pair]) -> Array:
        """For each mapping, whether it is among the pairs."""
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise UsageError("`overrule` is a list of pairs, each of a subject and an object.")
        subjects = concept_rows(self.first, [subject for subject, _ in pairs])
        objects = concept_rows(self.second, [object for _, object in pairs])
        wanted, mapped = pair_keys(subjects, objects), pair_keys(self.subjects, self.objects)
        if not np.isin(wanted, mapped).all():
            raise UsageError("Each pair to overrule must be the subject and the object of an exact match.")
        return np.isin(mapped, wanted)
