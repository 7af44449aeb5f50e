"""Write concepts, links and facts as OBO 1.4 lines, a column at a time."""

import re
from collections.abc import Collection, Mapping
from typing import IO
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, among, as_bytes, flags, joined, renamed, repeated, texts
from ordersketch_core.files.formats.obo import header
from ordersketch_core.files.formats.obo.escaping import Spelling, escaped, escaped_ids, quoted, unquoted
from ordersketch_core.files.formats.obo.scanner import Tag
from ordersketch_core.files.formats.obo.vocabulary import KINDS, SCOPES
from ordersketch_core.ontology.differences import FIELDS
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.kinds import ALIAS, ALL_OF, ANNOTATION, ANY_OF, IS_A, LOGICAL, PARTLY_READ, RELATION
from ordersketch_core.ontology.logic import REFERENCES
from ordersketch_core.ontology.logic_columns import split_conditions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

Lines = tuple[Array, Texts]  # the row of the concept that each line is about, and the lines

_TAG_OF_KIND = {kind: tag for tag, kind in KINDS.items()}
_FLAG_LINES = {
    "retired": "is_obsolete: true\n",
    "placeholder": 'property_value: ordersketch_placeholder "true" xsd:boolean\n',
}
_BATCH = 200_000  # lines


def write_afresh(ontology: Ontology, stream: IO[bytes]) -> None:
    rows, prefixes = np.arange(len(ontology.ids)), PrefixMap(ontology)
    spell = Spelling(prefixes.local)
    links, facts = ontology.link_table, ontology.fact_table.filter(held(ontology))
    lines = [
        opening_lines(ontology, rows, spell),
        *(field_lines(ontology, field, rows) for field in FIELDS),
        link_lines(ontology, links["child"].to_numpy(), links["parent"].to_numpy(), spell),
        *fact_lines(ontology, facts["concept"].to_numpy(), facts, {}, spell),
    ]
    stream.write(header.afresh(ontology, prefixes).encode())
    ordered = in_order(lines)
    for start in range(0, len(ordered), _BATCH):
        progress.report("Writing OBO", start / len(ordered))
        stream.write(as_bytes(ordered[start : start + _BATCH]))
    stream.write(typedefs(ontology, facts, {}, spell).encode())


def can_hold(kind: str) -> bool:
    return kind in (*_TAG_OF_KIND, ALL_OF, ANY_OF, PARTLY_READ) or kind.startswith((RELATION, ANNOTATION))


def held(ontology: Ontology, partly_read: Collection[str] = ()) -> Array:
    """A mask of the facts that OBO can state.

    A term has room for one union. The known conditions of a partly read definition would claim too much
    alone, so it is held only for the concepts in `partly_read`, whose other conditions the source has.
    """
    kinds, concepts = ontology.fact_table["kind"], ontology.fact_table["concept"].to_numpy()
    mask = among(kinds, [kind for kind in pc.unique(kinds).to_pylist() if can_hold(kind)]).copy()
    unions, partial = (np.flatnonzero(flags(pc.equal(kinds, kind))) for kind in (ANY_OF, PARTLY_READ))
    mask[np.delete(unions, np.unique(concepts[unions], return_index=True)[1])] = False
    mask[partial] = among(ontology.ids.take(concepts[partial]), list(partly_read))
    return mask


def opening_lines(ontology: Ontology, rows: Array, spell: Spelling) -> Lines:
    return rows, joined("\n[Term]\nid: ", spell(ontology.ids.take(rows)), "\n")


def field_lines(ontology: Ontology, field: str, rows: Array) -> Lines:
    """The line that states a field, for those of the concepts that need one."""
    values = ontology.concept_table[field].take(rows)
    if field in _FLAG_LINES:
        rows = rows[flags(values)]
        return rows, repeated(_FLAG_LINES[field], len(rows))
    needed = flags(pc.not_equal(values, ""))
    if field == "label":  # every term gets a name, except a placeholder whose label is just its id
        is_id = flags(pc.equal(values, ontology.ids.take(rows)))
        needed = ~(is_id & flags(ontology.concept_table["placeholder"].take(rows)))
    rows, values = rows[needed], texts(values.filter(needed))
    if field == "label":
        return rows, joined("name: ", unquoted(values), "\n")
    return rows, joined('def: "', quoted(values), '" []\n')


def link_lines(ontology: Ontology, children: Array, parents: Array, spell: Spelling) -> Lines:
    ids = ontology.ids.take(parents)
    return children, joined("is_a: ", spell(ids), comments(ontology, parents), "\n")


def comments(ontology: Ontology, rows: Array) -> Texts:
    """The usual `` ! label`` after each concept's id. The row -1 is no concept."""
    ids, labels = (texts(column.take(pa.array(rows, mask=rows < 0))) for column in (ontology.ids, ontology.labels))
    return pc.if_else(pc.equal(ids, labels), "", joined(" ! ", escaped(labels, "")))


def fact_lines(
    ontology: Ontology, rows: Array, facts: pa.Table, relation_ids: Mapping[str, str], spell: Spelling
) -> list[Lines]:
    def named(ids: Texts) -> Texts:
        return joined(spell(ids), comments(ontology, ontology.id_index.find(ids)))

    def key(relation: str) -> str:
        return spell.one(relation_ids.get(relation, relation)) + " "

    kinds, all_values = texts(facts["kind"]).dictionary_encode(), texts(facts["value"])
    by_kind = Ragged.grouped(kinds.indices.to_numpy(), np.arange(len(facts)), len(kinds.dictionary))
    lines = []
    for code, kind in enumerate(kinds.dictionary.to_pylist()):
        chosen = by_kind[code]
        values = all_values.take(chosen)
        tag = _TAG_OF_KIND.get(kind)
        name = kind.partition(":")[2]
        if tag in SCOPES:
            line = joined('synonym: "', quoted(values), f'" {Tag(tag).name} []\n')
        elif tag:
            if kind.startswith(REFERENCES):
                written = named(values)
            elif kind == ALIAS:
                written = spell(values)
            else:
                written = escaped_ids(values)
            line = joined(f"{tag.name.lower()}: ", written, "\n")
        elif kind.startswith(RELATION):
            line = joined("relationship: ", key(name), named(values), "\n")
        elif kind.startswith(LOGICAL):
            positions, relations, ids = split_conditions(values)
            keys = renamed(relations, lambda relation: "" if relation == IS_A else key(relation))
            order = np.argsort(flags(pc.not_equal(keys, "")), kind="stable")  # the genus comes first
            chosen = chosen[positions[order]]
            line = joined("union_of: " if kind == ANY_OF else "intersection_of: ", keys, named(ids), "\n").take(order)
        else:
            line = joined(f'property_value: annotation:{quote(name, safe="")} "', quoted(values), '" xsd:string\n')
        lines.append((rows[chosen], line))
    return lines


def typedefs(ontology: Ontology, facts: pa.Table, relation_ids: Mapping[str, str], spell: Spelling) -> str:
    """A stanza for each relation in `facts` that has no id yet. By OBO 1.4, its xref gives it its IRI."""
    kinds = pc.unique(facts["kind"]).to_pylist()
    names = {kind.removeprefix(RELATION) for kind in kinds if kind.startswith(RELATION)}.difference(relation_ids)
    if not names:
        return ""
    iris = PrefixMap(ontology).relations()
    stanzas = []
    for name in sorted(names):
        stanzas.append(f"\n[Typedef]\nid: {spell.one(name)}\n")
        if name in iris and re.fullmatch("[A-Za-z]+(_[A-Za-z]+)*", name):
            xref = escaped_ids(to_ids(texts([iris[name]])))[0].as_py()
            stanzas.append(f"name: {name.replace('_', ' ')}\nxref: {xref}\n")
    return "".join(stanzas)


def in_order(lines: list[Lines]) -> Texts:
    """All the lines, sorted by row. Those of one row keep the order in which they are given."""
    rows = np.concatenate([rows for rows, _ in lines])
    order = np.argsort(rows, kind="stable")
    return pa.concat_arrays([batch for _, batch in lines]).take(order)
