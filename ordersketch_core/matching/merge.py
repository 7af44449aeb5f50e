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
from ordersketch_core.base.strings import Texts, among, flags, hashes, repeated, texts
from ordersketch_core.language.normalising import normalise
from ordersketch_core.matching.joins import Joins, Pair
from ordersketch_core.matching.term_keys import are_unnamed, is_first, scoped_keys
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.kinds import ALIAS, DISJOINT, EXACT, LOGICAL, SYNONYM
from ordersketch_core.ontology.logic import INTERSECTIONS
from ordersketch_core.ontology.logic_columns import is_genus, mentions, of_kinds, redirected_values
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import code_namespace, local_namespace
from ordersketch_core.ontology.source import Source


@checked
def merge(first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Collection[Pair] = ()) -> Ontology:
    """Join two ontologies where mappings say that their concepts are the same.

    Every match becomes one concept. First's concepts gain no is-a among themselves, and no new loop arises: a link of
    second that would break this is set aside. `check_mappings` names the matches concerned, and `Merge` the links.

    Args:
        first: The ontology whose order is kept. A joined concept keeps its id and label.
        second: The ontology to merge into it. The id of a joined concept becomes an alias.
        mappings: A table with subject_id and object_id, such as `align` gives. Only its exact matches count.
        overrule: Pairs of a subject and an object whose links are all taken, whatever they imply.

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
    first, second, name, apart, ids = joins.first, joins.second, joins.name, joins.spell, joins.ids
    alone = joins.partner < 0

    concepts = with_column(second.concept_table, "id", ids)
    # For a joined concept, the blank label leaves first's, and a definition fills in where first has none.
    concepts = with_column(concepts, "label", pc.if_else(alone, second.labels, ""))
    children, parents = (second.link_table[end].to_numpy() for end in ("child", "parent"))
    links = pa.table({"child": ids.take(children), "parent": ids.take(parents), "origin": second.link_table["origin"]})
    is_kept = flags(pc.not_equal(links["child"], links["parent"])) | (children == parents)
    set_aside = np.flatnonzero(np.maximum(children, parents) < len(second))[joins.clashes[0]]
    is_kept[set_aside] = False
    # A logical definition would bring its genus back.
    unfounded = children[set_aside][is_genus(second, children[set_aside], parents[set_aside])]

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
    unsound |= of_kinds(facts, *INTERSECTIONS) & np.isin(second.fact_table["concept"].to_numpy(), unfounded)
    lost_definitions = facts["concept"].filter(unsound & ~outranked & of_kinds(facts, LOGICAL))
    facts = pa.concat_tables([facts.filter(~unsound & ~outranked), _other_ids(joins), _other_labels(joins)])

    objects = np.flatnonzero(~alone[: len(second)])
    sentence = f"Joined {counted(len(objects), 'concept')} of {name}, and set {counted(len(set_aside), 'link')} aside."
    notices = [Notice(sentence, "info", len(objects), second.ids.take(objects[:5]).to_pylist())]
    if len(renamed := ids.filter(flags(pc.not_equal(ids, second.ids)) & alone)):
        notices.append(listing("Ids that both used were kept apart:", "assumed", renamed[:5].to_pylist(), len(renamed)))
    notices += definitions_left_out(lost_definitions) + _unheeded(joins)
    merged = _extended(joins, concepts, links.filter(is_kept), facts, apart.prefix if len(renamed) else "")
    return replace(merged, notices=tuple(notices))


def with_links_to(joins: Joins) -> Ontology:
    """First, in which each joined concept also answers to second's id."""
    linked, ids = _with_facts(joins, _other_ids(joins), "Linked {} of {}."), joins.spell(joins.second.ids)
    if not len(renamed := ids.filter(flags(pc.not_equal(ids, joins.second.ids)) & (joins.partner >= 0))):
        return linked
    opening = "Both use these ids, so the other’s are found only with a prefix:"
    return replace(
        linked, notices=(*linked.notices, listing(opening, "assumed", renamed[:5].to_pylist(), len(renamed)))
    )


def with_terms_of(joins: Joins) -> Ontology:
    """First, in which each joined concept also has those of second's terms that it lacks."""
    synonyms = joins.second.facts(SYNONYM)
    synonyms = synonyms.filter(joins.partner[synonyms["concept"].to_numpy()] >= 0)
    synonyms = with_column(synonyms, "concept", joins.ids.take(synonyms["concept"]))
    terms, known = pa.concat_tables([_other_labels(joins), synonyms]), joins.first.terms
    owners = np.append(known.concept, joins.first.rows(texts(terms["concept"])))
    spellings = hashes(pa.concat_arrays([known.normalised, normalise(texts(terms["value"]))])).view(np.int64)
    is_new = is_first(scoped_keys(owners, spellings))[len(known) :]
    return _with_facts(joins, terms.filter(is_new), "Borrowed the terms of {} of {}.")


def _unheeded(joins: Joins) -> list[Notice]:
    """A notice of the matches that would make two of first's concepts one."""
    objects = np.unique(joins.objects[joins.partner[joins.objects] != joins.subjects])
    opening = "Each of these is already one concept of the first ontology, so its further match is not joined:"
    labels = joins.second.labels.take(objects[:5]).to_pylist()
    return [listing(opening, "left out", labels, len(objects))] if len(objects) else []


def _with_facts(joins: Joins, facts: pa.Table, sentence: str) -> Ontology:
    first, count = joins.first, joins.count
    extended = _extended(joins, first.concept_table[:0], first.by_id(first.link_table[:0]), facts, "")
    return replace(extended, notices=(Notice(sentence.format(counted(count, "concept"), joins.name), "info", count),))


def _other_ids(joins: Joins) -> pa.Table:
    own_ids = joins.spell(joins.second.ids)
    return _facts_of_joined(joins, ALIAS, own_ids, flags(pc.not_equal(own_ids, joins.ids)))


def _other_labels(joins: Joins) -> pa.Table:
    labels = joins.second.labels
    is_new = flags(pc.not_equal(labels, joins.labels)) & ~are_unnamed(joins.second)
    return _facts_of_joined(joins, EXACT, labels, is_new)


def _facts_of_joined(joins: Joins, kind: str, values: Texts, wanted: Array) -> pa.Table:
    rows = np.flatnonzero(wanted & (joins.partner >= 0))
    columns = [joins.ids.take(rows), repeated(kind, len(rows)), values.take(rows), repeated("", len(rows))]
    return pa.table(columns, schema=joins.first.by_id(joins.first.fact_table[:0]).schema)


def _extended(joins: Joins, concepts: pa.Table, links: pa.Table, facts: pa.Table, prefix: str) -> Ontology:
    """First with these rows of second's, which name concepts by id. `prefix` is that of any renamed ids."""
    first = joins.first
    ours = (first.concept_table, first.by_id(first.link_table), first.by_id(first.fact_table))
    tables = (
        pa.concat_tables([_with_origin(own, first.source.name), _with_origin(other, joins.name)])
        for own, other in zip(ours, (concepts, links, facts), strict=True)
    )
    return replace(assemble(*tables), source=_merged_source(first, joins.second, joins.name, prefix))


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


def _with_origin(table: pa.Table, name: str) -> pa.Table:
    return with_column(table, "origin", pc.if_else(pc.equal(table["origin"], ""), name, table["origin"]))
