"""Write concepts, links and facts as OBO 1.4 lines, a column at a time."""

from collections.abc import Mapping
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core import progress
from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import TEXT, Texts, buffers, flags, repeated, texts
from ordersketch_core.formats.obo.scanner import Tag
from ordersketch_core.formats.obo.vocabulary import KINDS, OBO_IRI, PART_OF, SCOPES
from ordersketch_core.ontology import ANNOTATION, RELATION, Ontology

Lines = list[tuple[Array, Texts]]  # batches of lines, with the row of the concept that each is about

_TAG_OF_KIND = {kind: tag for tag, kind in KINDS.items()}
_PLAIN_IRI = r"^https?://[A-Za-z][\w.-]*(/[\w./~:=&+-]*)?(\?[\w.=&-]*)?(#[\w./-]*)?$"
_BATCH = 200_000  # lines


def write_afresh(ontology: Ontology, stream: IO[bytes]) -> None:
    rows = np.arange(len(ontology.ids))
    lines = [
        *opening_lines(ontology, rows),
        *(field_lines(ontology, field, rows) for field in ("label", "definition", "placeholder", "retired")),
        link_lines(ontology, ontology.link_table),
        *fact_lines(ontology.fact_table, {}),
    ]
    stream.write(b"format-version: 1.4\n")
    _, ordered = by_concept(lines)
    for start in range(0, len(ordered), _BATCH):
        progress.report("Writing OBO", start / len(ordered))
        stream.write(as_bytes(ordered[start : start + _BATCH]))
    stream.write(typedefs(ontology.fact_table, {}))


def can_hold(kind: str) -> bool:
    return kind in _TAG_OF_KIND or kind.startswith((RELATION, ANNOTATION))


def opening_lines(ontology: Ontology, rows: Array) -> Lines:
    return [(rows, _joined("\n[Term]\nid: ", _ids(ontology.ids.take(rows)), "\n"))]


def field_lines(ontology: Ontology, field: str, rows: Array) -> tuple[Array, Texts]:
    """The line that states a field, for those of the concepts that need one."""
    values = texts(ontology.concept_table[field].take(rows))
    unsaid = ontology.ids.take(rows) if field == "label" else "" if field == "definition" else "false"
    needed = pc.not_equal(values, unsaid)
    rows, values = rows[flags(needed)], values.filter(needed)
    if field == "label":
        return rows, _joined("name: ", unquoted(values), "\n")
    if field == "definition":
        return rows, _joined('def: "', quoted(values), '" []\n')
    marker = 'property_value: ordersketch_placeholder "true" xsd:boolean\n'
    return rows, repeated("is_obsolete: true\n" if field == "retired" else marker, len(rows))


def link_lines(ontology: Ontology, links: pa.Table) -> tuple[Array, Texts]:
    ids, labels = (texts(column.take(links["parent"])) for column in (ontology.ids, ontology.labels))
    comments = pc.if_else(pc.equal(ids, labels), "", _joined(" ! ", _escaped(labels, "")))
    return links["child"].to_numpy(), _joined("is_a: ", _ids(ids), comments, "\n")


def fact_lines(facts: pa.Table, relation_ids: Mapping[str, str]) -> Lines:
    lines = []
    for kind in filter(can_hold, pc.unique(facts["kind"]).to_pylist()):
        chosen = facts.filter(pc.equal(facts["kind"], kind))
        values, tag, name = texts(chosen["value"]), _TAG_OF_KIND.get(kind), kind.partition(":")[2]
        if tag in SCOPES:
            line = _joined('synonym: "', quoted(values), f'" {Tag(tag).name} []\n')
        elif tag:
            line = _joined(f"{tag.name.lower()}: ", _ids(values), "\n")
        elif kind.startswith(RELATION):
            line = _joined(f"relationship: {_id(relation_ids.get(name, name))} ", _ids(values), "\n")
        else:
            line = _joined(f'property_value: annotation:{_id(name)} "', quoted(values), '" xsd:string\n')
        lines.append((chosen["concept"].to_numpy(), line))
    return lines


def typedefs(facts: pa.Table, relation_ids: Mapping[str, str]) -> bytes:
    """A stanza for each relation in `facts` that has no id yet."""
    kinds = pc.unique(facts["kind"]).to_pylist()
    names = {kind.removeprefix(RELATION) for kind in kinds if kind.startswith(RELATION)}
    return "".join(
        f"\n[Typedef]\nid: {_id(name)}\n" + (f"name: part of\nxref: {PART_OF}\n" if name == "part_of" else "")
        for name in sorted(names.difference(relation_ids))
    ).encode()


def by_concept(lines: Lines) -> tuple[Array, Texts]:
    rows = np.concatenate([rows for rows, _ in lines])
    order = np.argsort(rows, kind="stable")
    return rows[order], pa.concat_arrays([batch for _, batch in lines]).take(order)


def as_bytes(lines: Texts) -> bytes:
    offsets, data = buffers(lines)
    return data[offsets[0] : offsets[-1]].tobytes()


def quoted(values: Texts) -> Texts:
    return _escaped(values, '"')


def unquoted(values: Texts) -> Texts:
    values = _escaped(values, '"!{}')
    if flags(pc.or_(pc.starts_with(values, " "), pc.ends_with(values, " "))).any():
        return pc.replace_substring_regex(values, "^ | $", r"\\ ")
    return values


def _ids(ids: Texts) -> Texts:
    ids = _escaped(ids, '"!{}[], ')
    if not flags(pc.match_substring_regex(ids, ":/|^:")).any():
        return ids
    # Strict parsers take any such id for an IRI, and our reader shortens OBO-style ones.
    plain = pc.and_not(pc.match_substring_regex(ids, _PLAIN_IRI), pc.match_substring_regex(ids, OBO_IRI))
    odd = pc.and_not(pc.match_substring_regex(ids, ":/|^:"), plain)
    return pc.if_else(odd, pc.replace_substring(ids, ":", r"\:"), ids)


def _id(id: str) -> str:
    return _ids(texts([id]))[0].as_py()


def _escaped(values: Texts, marks: str) -> Texts:
    present = as_bytes(values)
    for mark, escape in zip(f"\\\n\t\r\f{marks}", f"\\ntrf{marks}", strict=True):
        if mark.encode() in present:
            values = pc.replace_substring(values, mark, "\\" + escape)
    return values


def _joined(*parts: str | Texts) -> Texts:
    columns = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*columns)
