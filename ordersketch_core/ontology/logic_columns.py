"""What `logic` does for one fact, a column at a time."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import TEXT, StringIndex, Texts, among, flags, joined, texts
from ordersketch_core.ontology.assembly import rows_by_id_or_alias, with_column
from ordersketch_core.ontology.kinds import ALIAS, ALL_OF, ANY_OF, IS_A, LOGICAL, PARTLY_READ
from ordersketch_core.ontology.logic import INTERSECTIONS, REFERENCES
from ordersketch_core.ontology.ontology import Ontology


def of_kinds(facts: pa.Table, *starts: str) -> Array:
    """A mask of the facts whose kind starts with one of these."""
    kinds = [kind for kind in pc.unique(facts["kind"]).to_pylist() if kind.startswith(starts)]
    return among(facts["kind"], kinds)


def split_conditions(values: Texts) -> tuple[Array, Texts, Texts]:
    """For each condition of these definitions: its definition's position, its relation and its id."""
    lines = pc.split_pattern(texts(values), "\n")
    parts = pc.extract_regex(lines.flatten(), "^(?P<relation>[^ ]*) ?(?P<id>.*)$")
    return lines.value_parent_indices().to_numpy(), texts(parts.field("relation")), texts(parts.field("id"))


def definition_facts(conditions: pa.Table) -> pa.Table:
    """The logical definitions that a source states: concept, kind, value and axiom, with a row for each axiom.

    `conditions` has the columns concept, kind (`ALL_OF` or `ANY_OF`), relation, id, and axiom, a number that the
    conditions of one axiom share. A condition that could not be read has an empty relation. It makes an
    intersection `PARTLY_READ`, as a second intersection does, and a union is then left out.
    """
    concepts, relations, ids = (texts(conditions[name]) for name in ("concept", "relation", "id"))
    is_union = flags(pc.equal(conditions["kind"], ANY_OF))
    axioms, firsts, axiom_of = np.unique(conditions["axiom"].to_numpy(), return_index=True, return_inverse=True)
    # Each union is a group of its own, while all the intersections of one concept form one group.
    groups = np.where(is_union, axiom_of, len(axioms) + concepts.dictionary_encode().indices.to_numpy())
    count = groups.max(initial=0) + 1
    is_read = flags(
        pc.and_(pc.match_substring_regex(relations, "^[^ \n]+$"), pc.match_substring_regex(ids, "^[^\n]+$"))
    )
    axiom_groups = groups[firsts]
    values = _spelled(groups[is_read], relations.filter(is_read), ids.filter(is_read), count).take(axiom_groups)
    has_unread, has_several_axioms = np.bincount(groups, ~is_read) > 0, np.bincount(axiom_groups) > 1
    # From here on, the masks have an item for each axiom, not for each condition.
    is_partial, is_union = (has_unread | has_several_axioms)[axiom_groups], is_union[firsts]
    kinds = texts([ALL_OF, PARTLY_READ, ANY_OF]).take(np.select([is_union, is_partial], [2, 1], default=0))
    facts = pa.table({"concept": concepts.take(firsts), "kind": kinds, "value": values, "axiom": axioms})
    return facts.filter(flags(pc.not_equal(values, "")) & ~(is_union & is_partial))


def with_linked_genera(conditions: pa.Table, ids: Texts, facts: pa.Table) -> pa.Table:
    """A genus that is named by an alias gets its concept's id, as `assemble` will give its link."""
    aliases, named = facts.filter(pc.equal(facts["kind"], ALIAS)), texts(conditions["id"])
    are_genera = pc.and_(pc.equal(conditions["kind"], ALL_OF), pc.equal(conditions["relation"], IS_A))
    by_alias = flags(are_genera) & among(named, aliases["value"])
    if not by_alias.any():
        return conditions
    rows = rows_by_id_or_alias(named, StringIndex(ids), aliases)
    return with_column(conditions, "id", pc.coalesce(ids.take(pa.array(rows, mask=~by_alias | (rows < 0))), named))


def mentions(facts: pa.Table) -> tuple[Array, Texts]:
    """Each id that these facts refer to, beside its fact's position."""
    defining, pointing = _references(facts)
    positions, _, ids = split_conditions(facts["value"].take(defining))
    return np.append(defining[positions], pointing), pa.concat_arrays([ids, texts(facts["value"].take(pointing))])


def is_genus(ontology: Ontology, children: Array, parents: Array) -> Array:
    """For each link, by rows, whether the child's logical definition rests on it."""
    facts = ontology.fact_table.filter(of_kinds(ontology.fact_table, *INTERSECTIONS))
    positions, relations, ids = split_conditions(facts["value"])
    links = pair_keys(facts["concept"].to_numpy()[positions], ontology.id_index.find(ids))
    return np.isin(pair_keys(children, parents), links[flags(pc.equal(relations, IS_A))])


def redirected_values(facts: pa.Table, new_ids: Callable[[Texts], Texts]) -> Texts:
    """The facts' values, after `new_ids` has mapped the ids that they refer to."""
    values = texts(facts["value"])
    defining, pointing = _references(facts)
    positions, relations, ids = split_conditions(values.take(defining))
    definitions = _spelled(positions, relations, new_ids(ids), len(defining))
    order = np.arange(len(values))
    order[np.append(defining, pointing)] = len(values) + np.arange(len(defining) + len(pointing))
    return pa.concat_arrays([values, definitions, new_ids(values.take(pointing))]).take(order)


def _references(facts: pa.Table) -> tuple[Array, Array]:
    """The positions of the logical definitions, and of the facts whose value is one id."""
    is_definition = of_kinds(facts, LOGICAL)
    return np.flatnonzero(is_definition), np.flatnonzero(of_kinds(facts, *REFERENCES) & ~is_definition)


def _spelled(groups: Array, relations: Texts, ids: Texts, count: int) -> Texts:
    """`logic.spelled` for each of `count` groups. UTF-8 sorts as Python's strings do."""
    lines = joined(relations, " ", ids).dictionary_encode()
    order = pc.sort_indices(lines.dictionary).to_numpy()
    ranks = Ragged.sets(groups, np.argsort(order)[lines.indices.to_numpy()], count)
    lists = pa.LargeListArray.from_arrays(ranks.starts, lines.dictionary.take(order[ranks.items]))
    return pc.binary_join(lists, pa.scalar("\n", TEXT))
