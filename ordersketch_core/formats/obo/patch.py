"""Change only those lines of an OBO file that its ontology's edits concern."""

import codecs
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import Texts, as_bytes, flags, from_buffers, joined, repeated, texts
from ordersketch_core.assembly import rows_by_id_or_alias
from ordersketch_core.differences import FIELDS, Differences, compare
from ordersketch_core.errors import WriteError
from ordersketch_core.formats.decoding import utf8
from ordersketch_core.formats.files import file_from_bytes
from ordersketch_core.formats.obo import writer
from ordersketch_core.formats.obo.reader import Document
from ordersketch_core.formats.obo.scanner import Tag, scan
from ordersketch_core.formats.obo.vocabulary import SCOPES
from ordersketch_core.ontology import ALIAS, RELATED, Ontology

_ROUNDS = 6
_TAG_OF_FIELD = dict(zip(FIELDS, (Tag.NAME, Tag.DEF, Tag.PLACEHOLDER, Tag.IS_OBSOLETE), strict=True))
_USUAL_ORDER = [
    *(Tag.ID, Tag.NAME, Tag.ALT_ID, Tag.DEF, *SCOPES, Tag.XREF, Tag.PLACEHOLDER, Tag.ANNOTATION, Tag.IS_A),
    *(Tag.INTERSECTION_OF, Tag.DIFFERENTIA, Tag.EQUIVALENT_TO, Tag.RELATIONSHIP, Tag.IS_OBSOLETE),
    *(Tag.REPLACED_BY, Tag.CONSIDER),
]
_RANK = np.array([_USUAL_ORDER.index(tag) if tag in _USUAL_ORDER else len(Tag) for tag in Tag])


def patched(original: bytes, edited: Ontology) -> bytes:
    """The original, changed so that it reads as `edited`.

    One change can upset other lines: without its alt_id, a parent that was named by it is lost.
    So the text is read again and mended until nothing differs, which also proves the result.
    """
    kinds = edited.fact_table["kind"]
    held = texts([kind for kind in pc.unique(kinds).to_pylist() if writer.can_hold(kind)])
    edited = replace(edited, fact_table=edited.fact_table.filter(pc.is_in(kinds, held)))
    text = utf8(file_from_bytes(edited.source.name, original))
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    for attempt in range(_ROUNDS):
        document = Document(text)
        stated = document.ontology()
        if not (differences := compare(stated, edited)):
            return mark + text if attempt else original
        text = _Patch(document, stated, edited, differences).text()
    raise WriteError(f"The edits cannot be written into {edited.source.name}. Choose another format.")


class _Patch:
    def __init__(self, document: Document, old: Ontology, new: Ontology, differences: Differences) -> None:
        self.document, self.old, self.new, self.differences = document, old, new, differences
        text = document.clauses.text
        first_break = re.search(rb"\r?\n|\r", text)
        self.newline = first_break[0] if first_break else b"\n"
        data = np.frombuffer(text if text.endswith((b"\n", b"\r")) else text + self.newline, np.uint8)
        is_lf = data == ord("\n")
        ends_line = is_lf | (data == ord("\r")) & ~np.append(is_lf[1:], False)
        self.offsets = np.append(0, np.flatnonzero(ends_line) + 1)
        self.lines = from_buffers(self.offsets, data)
        self.kept = np.ones(len(self.lines), bool)
        self.insertions: list[tuple[Array, Texts]] = []  # the lines that each goes after, and its text

    def text(self) -> bytes:
        self._remove_concepts()
        self._remove_links()
        self._remove_facts()
        self._add([self._change(field) for field in FIELDS])
        kept = np.flatnonzero(self.kept)
        return as_bytes(writer.in_order([(kept, self.lines.take(kept)), *self.insertions]))

    def _line(self, rows: Array) -> Array:
        return np.searchsorted(self.offsets, self.document.clauses.starts[rows], "right") - 1

    def _stanza_lines(self, terms: Array) -> tuple[Array, Array]:
        """Each term's first line, and the first of whatever follows it."""
        bounds = np.append(self._line(self.document.openings), len(self.lines))
        stanzas = self.document.stanza[self.document.id_rows[terms]]
        return bounds[stanzas - 1], bounds[stanzas]

    def _rows_of(self, ids: Texts, *tags: Tag) -> Array:
        rows = self.document.rows(*tags)
        return rows[flags(pc.is_in(self.document.owners(rows), texts(ids)))]

    def _remove_concepts(self) -> None:
        terms = self.document.term[self._rows_of(self.differences.removed["id"], Tag.ID)]
        for first, end in zip(*self._stanza_lines(terms), strict=True):
            self.kept[first:end] = flags(pc.starts_with(self.lines[first:end], "!"))

    def _remove_links(self) -> None:
        document, old, removed = self.document, self.old, self.differences.removed_links
        rows = self._rows_of(removed["child"], Tag.IS_A, Tag.INTERSECTION_OF)
        aliases = old.by_id(old.facts(ALIAS, retired=True))
        parents = old.ids.take(rows_by_id_or_alias(document.references(rows), old.id_index, aliases))
        gone = self._remove(rows, {"child": document.owners(rows), "parent": parents}, removed)
        # What is left of a logical definition would claim too much, so it becomes a mere note.
        broken = document.owners(gone[document.clauses.tags[gone] == Tag.INTERSECTION_OF])
        parts = self._rows_of(broken, Tag.INTERSECTION_OF, Tag.DIFFERENTIA)
        parts = parts[self.kept[self._line(document.id_rows[document.term[parts]])]]
        self.kept[self._line(parts)] = False
        values = writer.quoted(document.clauses.values(parts))
        notes = joined('property_value: former_intersection_of "', values, '" xsd:string\n')
        self._insert(self._line(parts), notes)

    def _remove_facts(self) -> None:
        document, removed = self.document, self.differences.removed_facts
        rows = self._rows_of(removed["concept"], *document.FACT_TAGS)
        self._remove(rows, document.facts(rows), removed)
        # The name in a repeated stanza was read as a synonym.
        names = self._rows_of(removed["concept"], Tag.NAME)
        names = np.setdiff1d(names, self._first_of_each(names))
        kinds, values = repeated(RELATED, len(names)), document.clauses.values(names)
        self._remove(names, {"concept": document.owners(names), "kind": kinds, "value": values}, removed)

    def _remove(self, rows: Array, meanings: dict[str, Texts], removed: pa.Table) -> Array:
        clauses = pa.table({**meanings, "row": rows})
        gone = clauses.join(removed, list(meanings), join_type="left semi", use_threads=False)["row"].to_numpy()
        self.kept[self._line(gone)] = False
        return gone

    def _first_of_each(self, rows: Array) -> Array:
        """Each concept's first among these rows."""
        return rows[np.unique(self.old.id_index.find(self.document.owners(rows)), return_index=True)[1]]

    def _change(self, field: str) -> Array:
        """Reword or remove the lines that state a changed field. Returns the concepts left without one."""
        changed, clauses = self.differences.changed, self.document.clauses
        ids = texts(changed["id"].filter(pc.not_equal(changed[field], changed[f"old_{field}"])))
        rows = self._rows_of(ids, _TAG_OF_FIELD[field])
        self.kept[self._line(rows)] = False
        if field not in ("label", "definition"):
            return self.new.id_index.find(ids)
        rows = self._first_of_each(rows)
        concepts = self.new.id_index.find(self.document.owners(rows))
        values = texts(self.new.concept_table[field].take(concepts))
        has_value = flags(pc.not_equal(values, ""))
        rows, values = rows[has_value], values.filter(has_value)
        lines = self._line(rows)
        before = self._slices(self.offsets[lines], clauses.starts[rows])
        after = self._slices(clauses.ends[rows], self.offsets[lines + 1])
        escaped = writer.unquoted(values) if field == "label" else writer.quoted(values)
        self.insertions.append((lines, joined(before, escaped, after)))
        return np.setdiff1d(self.new.id_index.find(ids), concepts)

    def _slices(self, starts: Array, ends: Array) -> Texts:
        order = np.argsort(starts)
        cuts = np.append(0, np.column_stack([starts[order], ends[order]]))
        return from_buffers(cuts, self.lines.buffers()[2]).take(2 * np.argsort(order) + 1)

    def _add(self, unstated: list[Array]) -> None:
        document, new, differences = self.document, self.new, self.differences
        links, facts = differences.added_links, differences.added_facts
        children, parents, subjects, added = (
            new.id_index.find(texts(ids))
            for ids in (links["child"], links["parent"], facts["concept"], differences.added["id"])
        )
        term_of = np.full(len(new.ids) + 1, len(document.ids))  # the spare place takes removed concepts
        np.minimum.at(term_of, new.id_index.find(document.ids), np.arange(len(document.ids)))
        has_stanza = term_of < len(document.ids)
        touched = np.unique(np.concatenate([added, children, subjects, *unstated]))
        fresh = touched[~has_stanza[touched]]
        relation_ids = document.relation_ids()
        lines = [
            writer.opening_lines(new, fresh),
            *(
                writer.field_lines(new, field, np.union1d(fresh, rows))
                for field, rows in zip(FIELDS, unstated, strict=True)
            ),
            writer.link_lines(new, children, parents),
            *writer.fact_lines(subjects, facts, relation_ids),
        ]
        for rows, batch in lines:
            if (known := has_stanza[rows]).any():
                batch = batch.filter(known)
                self._insert(self._anchors(term_of[rows[known]], batch[0].as_py()), batch)
        stanzas = writer.in_order([(rows[~has_stanza[rows]], it.filter(~has_stanza[rows])) for rows, it in lines])
        self._insert(np.full(len(stanzas), self._end_of_terms()), stanzas)
        self._insert(np.array([len(self.lines)]), texts([writer.typedefs(facts, relation_ids)]))

    def _anchors(self, terms: Array, example: str) -> Array:
        """In each term, the line that a line like `example` usually follows."""
        document = self.document
        rank = _RANK[scan(example.encode()).tags[-1]]
        rows = document.rows(*_USUAL_ORDER[: rank + 1])
        return self._line(rows[np.searchsorted(document.term[rows], terms, "right") - 1])

    def _end_of_terms(self) -> int:
        if not len(self.document.ids):
            return len(self.lines)
        line = self._stanza_lines(np.array([-1]))[1][0] - 1
        while self.lines[line].as_py().isspace():
            line -= 1
        return int(line)

    def _insert(self, after: Array, lines: Texts) -> None:
        self.insertions.append((after, pc.replace_substring(lines, "\n", self.newline.decode())))
