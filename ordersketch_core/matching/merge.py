"""Two ontologies as one, joined where mappings say that concepts are the same."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, joined, repeated, texts
from ordersketch_core.matching.joins import Joins, Pair
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.kinds import ALIAS, DISJOINT, EXACT, LOGICAL, RELATION
from ordersketch_core.ontology.logic_columns import mentions, of_kinds, redirected_values
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import code_namespace, local_namespace
from ordersketch_core.ontology.source import Source


@checked
def merge(first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()) -> Ontology:
    """Join two ontologies where mappings say that their concepts are the same.

    Every is-a of either still holds, no new loop arises, and first's concepts gain no is-a among themselves. Mappings
    that would break this are held back; see `check_mappings`.

    Args:
        first: The ontology whose order is kept. A joined concept keeps its id and label.
        second: The ontology to merge into it. The id of a joined concept becomes an alias.
        mappings: A table with subject_id and object_id, such as `align` gives. Only its exact matches count.
        overrule: Pairs of a subject and an object to join even if they disagree with first's order.

    Returns:
        The merged ontology. Its `notices` say how many concepts were joined.

    Raises:
        UsageError: If the mappings lack a column, or a pair to overrule is not among them.
        UnknownConceptError: If a mapping names no live concept.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> merged = osk.merge(first, second, osk.align(first, second))
        >>> osk.build(merged).is_a("Ventilator-associated pneumonia", "Lung disease").tolist()
        [True]
    """
    progress.report("Checking the order")
    return merge_joins(Joins(first, second, mappings, overrule))


def merge_joins(joins: Joins) -> Ontology:
    progress.report("Merging")
    first, second = joins.first.ontology, joins.second.ontology
    name = second.source.name + (" (2)" if second.source.name == first.source.name else "")
    subjects, objects = joins.subjects[joins.kept], joins.objects[joins.kept]
    partner = np.full(len(second.ids), -1)  # for each of second's concepts, the row in first that it joins
    partner[objects] = subjects
    alone = partner < 0
    apart = _Apart(first, second, name)
    own_ids = apart(second.ids)
    ids = pc.if_else(alone, own_ids, first.ids.take(pa.array(partner, mask=alone)))

    concepts = with_column(second.concept_table, "id", ids)
    # For a joined concept, the blank label leaves first's, and a definition fills in where first has none.
    concepts = with_column(concepts, "label", pc.if_else(alone, second.labels, ""))
    children, parents = (second.link_table[end].to_numpy() for end in ("child", "parent"))
    links = pa.table({"child": ids.take(children), "parent": ids.take(parents), "origin": second.link_table["origin"]})
    links = links.filter(flags(pc.not_equal(links["child"], links["parent"])) | (children == parents))

    def merged_ids(named: Texts) -> Texts:
        """The ids that second's facts refer to, as they are in the merged ontology."""
        rows, is_alias = second.id_index.find(named), pc.is_in(named, texts(second.facts(ALIAS, retired=True)["value"]))
        return pc.coalesce(ids.take(pa.array(rows, mask=rows < 0)), pc.if_else(is_alias, apart(named), named))

    values = redirected_values(second.fact_table, merged_ids)
    values = pc.if_else(pc.equal(second.fact_table["kind"], ALIAS), apart(values), values)
    facts = with_column(
        with_column(second.fact_table, "value", values), "concept", ids.take(second.fact_table["concept"])
    )
    unsound, outranked = _unsound(second, facts), _outranked(first, facts)
    lost_definitions = facts["concept"].filter(unsound & ~outranked & of_kinds(facts, LOGICAL))
    facts = facts.filter(~unsound & ~outranked)

    def gained(kind: str, theirs: Texts, differs: Array) -> pa.Table:
        rows = objects[differs]
        columns = [ids.take(rows), repeated(kind, len(rows)), theirs.take(rows), repeated("", len(rows))]
        return pa.table(columns, schema=facts.schema)

    def differ(ours: Texts, theirs: Texts) -> Array:
        return flags(pc.not_equal(ours.take(subjects), theirs.take(objects)))

    named = differ(first.labels, second.labels) & flags(pc.not_equal(second.labels, second.ids))[objects]
    facts = pa.concat_tables(
        [facts, gained(ALIAS, own_ids, differ(first.ids, second.ids)), gained(EXACT, second.labels, named)]
    )

    sentence = f"Joined {counted(len(objects), 'concept')} of {name}, and held back {(~joins.kept).sum():,}."
    notices = [Notice(sentence, "info", len(objects), second.ids.take(objects[:5]).to_pylist())]
    if len(renamed := own_ids.filter(flags(pc.not_equal(own_ids, second.ids)) & alone)):
        notices.append(listing("Ids that both used were kept apart:", "assumed", renamed[:5].to_pylist(), len(renamed)))
    notices += definitions_left_out(lost_definitions)
    ours = (first.concept_table, first.by_id(first.link_table), first.by_id(first.fact_table))
    tables = (
        pa.concat_tables([_with_origin(own, first.source.name), _with_origin(other, name)])
        for own, other in zip(ours, (concepts, links, facts), strict=True)
    )
    source = _merged_source(first, second, name, apart.prefix if len(renamed) else "")
    return replace(assemble(*tables), source=source, notices=tuple(notices))


def _merged_source(first: Ontology, second: Ontology, name: str, apart: str) -> Source:
    """First's source, plus the namespaces that keep second's IRIs. `apart` is the prefix of renamed ids, if any."""
    theirs = second.source.identity
    prefixes = {key: iri for key, iri in theirs.prefixes.items() if not pc.starts_with(first.ids, f"{key}:").true_count}
    if apart:
        prefixes.setdefault(apart.removesuffix(":"), local_namespace(first.source) + apart)
    codes = {origin: namespace for origin, namespace in theirs.codes.items() if origin}
    theirs = replace(theirs, prefixes=prefixes, codes=codes | {name: code_namespace(second.source)})
    return replace(first.source, identity=first.source.identity.including(theirs)).edited(second.source)


def definitions_left_out(ids: Texts) -> list[Notice]:
    """A notice of the concepts whose logical definitions a merge could not keep."""
    what = f"{counted(len(ids), 'logical definition')} left out, for want of a separate concept or a link:"
    return [listing(what, "left out", ids[:5].to_pylist(), len(ids))] if len(ids) else []


def _unsound(second: Ontology, facts: pa.Table) -> Array:
    """Mask second's definitions and disjointness in which two concepts have become one. `facts` has the new ids."""

    def concept_counts(table: pa.Table) -> Array:
        positions, ids = mentions(table)
        named = pa.concat_arrays([ids, texts(table["concept"])]).dictionary_encode().indices.to_numpy()
        return Ragged.sets(np.append(positions, np.arange(len(table))), named, len(table)).sizes

    mask = of_kinds(facts, LOGICAL, DISJOINT).copy()
    mask[mask] = concept_counts(facts.filter(mask)) < concept_counts(second.by_id(second.fact_table.filter(mask)))
    return mask


def _outranked(first: Ontology, facts: pa.Table) -> Array:
    """Mask second's logical definitions of the concepts that first defines too."""
    defined = first.ids.take(first.facts(LOGICAL, retired=True)["concept"])
    return of_kinds(facts, LOGICAL) & among(facts["concept"], defined)


class _Apart:
    """Prefixes those of second's ids that first uses too, as an id or an alias."""

    def __init__(self, first: Ontology, second: Ontology, name: str) -> None:
        ours, theirs = (
            pa.concat_arrays([side.ids, texts(side.facts(ALIAS, retired=True)["value"])]) for side in (first, second)
        )
        # A bare id that first only points at is no sign that it means second's concept; a CURIE is.
        targets = mentions(first.fact_table.filter(of_kinds(first.fact_table, RELATION, LOGICAL, DISJOINT)))[1]
        ours = pa.concat_arrays([ours, targets.filter(pc.invert(pc.match_substring(targets, ":")))])
        self._ours, used = StringIndex(ours), StringIndex(theirs)
        colliding = theirs.filter(self._ours.find(theirs) >= 0)
        self.prefix = ("".join(filter(str.isalnum, name.rpartition(".")[0] or name)) or "second") + ":"
        while any((index.find(joined(self.prefix, colliding)) >= 0).any() for index in (self._ours, used)):
            self.prefix = "x" + self.prefix

    def __call__(self, ids: Texts) -> Texts:
        return pc.if_else(self._ours.find(ids) >= 0, joined(self.prefix, ids), ids)


def _with_origin(table: pa.Table, name: str) -> pa.Table:
    return with_column(table, "origin", pc.if_else(pc.equal(table["origin"], ""), name, table["origin"]))
