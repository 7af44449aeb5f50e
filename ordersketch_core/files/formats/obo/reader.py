"""Group an OBO file's clauses into stanzas, and those into an ontology."""

import re
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Kind, Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import Texts, among, buffers, flags, texts
from ordersketch_core.files.formats.headers import import_notices
from ordersketch_core.files.formats.obo import header
from ordersketch_core.files.formats.obo.scanner import Tag, scan
from ordersketch_core.files.formats.obo.vocabulary import KINDS, PART_OF
from ordersketch_core.files.formats.obsolescence import with_obsolete_labels_named
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.iris import OURS, to_ids
from ordersketch_core.ontology.kinds import ALL_OF, ANNOTATION, ANY_OF, IS_A, RELATION
from ordersketch_core.ontology.logic_columns import definition_facts, with_linked_genera
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Identity, Source

_KIND_OF_TAG = [KINDS.get(tag, "") for tag in Tag]


class Document:
    """An OBO text. A *row* numbers a clause, and a *term* numbers a [Term] stanza that has an id.

    A relationship, differentia or annotation takes two rows: ``row - 1`` is its `Tag.KEY`, which holds its name.
    """

    FACT_TAGS = (*KINDS, Tag.RELATIONSHIP, Tag.DIFFERENTIA, Tag.ANNOTATION)
    CONDITION_TAGS = (Tag.INTERSECTION_OF, Tag.DIFFERENTIA, Tag.UNION_OF, Tag.UNREAD, Tag.SLOPPY)

    def __init__(self, text: bytes) -> None:
        self.clauses = clauses = scan(text)
        opens = clauses.where(Tag.TERM, Tag.TYPEDEF, Tag.INSTANCE, Tag.ODD_STANZA)
        marks = np.flatnonzero(opens | clauses.where(Tag.ID))
        is_id = ~opens[marks]
        # An id that follows another has lost its header. Its lines must not go to the stanza above.
        self.headless = marks[is_id & np.append(True, is_id[:-1])]
        headers = marks[~is_id]
        opens[self.headless] = True
        self.openings = np.flatnonzero(opens)
        self.stanza = np.cumsum(opens, dtype=np.int32)  # of each row; 0 is the file's header
        # A stanza with no header is of the same kind as the one above it, or a [Term] if it is the first.
        headers_so_far = np.append(0, np.cumsum(clauses.tags[self.openings] != Tag.ID.value))
        kinds = np.append(np.uint8(Tag.TERM), clauses.tags[headers])[headers_so_far]
        id_rows = marks[is_id]
        id_kinds = kinds[self.stanza[id_rows]]
        self.id_rows = id_rows[id_kinds == Tag.TERM.value]
        self.typedef_rows = id_rows[id_kinds == Tag.TYPEDEF.value]
        term_of_stanza = np.full(len(kinds), -1, np.int32)
        term_of_stanza[self.stanza[self.id_rows]] = np.arange(len(self.id_rows))
        self.term = term_of_stanza[self.stanza]  # of each row, or -1
        self.idless = marks[~is_id & ~np.append(is_id[1:], False)]
        self.ids = self.references(self.id_rows)

    def rows(self, *tags: Tag) -> Array:
        """The clauses of terms that have one of these tags."""
        rows = np.flatnonzero(self.clauses.where(*tags))
        return rows[self.term[rows] >= 0]

    def rows_of(self, ids: Texts, *tags: Tag) -> Array:
        """The clauses of these concepts that have one of these tags."""
        rows = self.rows(*tags)
        return rows[among(self.owners(rows), ids)]

    def owners(self, rows: Array) -> Texts:
        return self.ids.take(self.term[rows])

    def references(self, rows: Array) -> Texts:
        """The clauses' values. Ids written as OBO or OrderSketch IRIs are shortened, unless they hold an escape."""
        clauses = self.clauses
        values = clauses.values(rows)
        sizes = np.diff(buffers(values)[0])
        long = np.flatnonzero(sizes > len(OURS))
        tags, spans = clauses.tags[rows[long]], clauses.ends[rows[long]] - clauses.starts[rows[long]]
        is_id = (tags >= Tag.ID.value) & (tags <= Tag.RELATIONSHIP.value) | np.isin(tags, (Tag.KEY, Tag.UNREAD))
        is_unescaped = spans == sizes[long]
        if not len(long := long[is_id & is_unescaped]):
            return values
        mask = np.bincount(long, minlength=len(rows)) > 0
        return pc.replace_with_mask(values, pa.array(mask), to_ids(values.take(long)))

    @cached_property
    def header(self) -> bytes:
        """All before the line that opens the first stanza."""
        text = self.clauses.text
        start = self.clauses.starts[self.openings[0]] if len(self.openings) else len(text)
        return text[: max(text.rfind(end, 0, start) for end in (b"\n", b"\r")) + 1]

    @cached_property
    def newline(self) -> bytes:
        return found[0] if (found := re.search(rb"\r?\n|\r", self.clauses.text)) else b"\n"

    def identity(self) -> Identity:
        """What the header states. A relation with an unprefixed id is identified by an xref, preferably BFO or RO."""
        rows = np.flatnonzero(self.clauses.where(Tag.XREF) & (self.term < 0))
        ids = dict(
            zip(self.stanza[self.typedef_rows].tolist(), self.references(self.typedef_rows).to_pylist(), strict=True)
        )
        xrefs: dict[str, str] = {}
        for stanza, xref in zip(self.stanza[rows].tolist(), self.clauses.values(rows).to_pylist(), strict=True):
            id = ids.get(stanza)
            if id is not None and ":" not in id and (id not in xrefs or xref.startswith(("BFO:", "RO:"))):
                xrefs[id] = xref
        return header.identity(self.header, {name: xrefs.get(id, id) for name, id in self.relation_ids().items()})

    @cached_property
    def _typedef_names(self) -> dict[str, str | None]:
        rows = np.flatnonzero(self.clauses.where(Tag.NAME) & (self.term < 0))
        names = dict(zip(self.stanza[rows].tolist(), self.clauses.values(rows).to_pylist(), strict=True))
        ids = self.references(self.typedef_rows).to_pylist()
        return {id: names.get(stanza) for id, stanza in zip(ids, self.stanza[self.typedef_rows].tolist(), strict=True)}

    def relation_ids(self) -> dict[str, str]:
        """The id of each relation, by name. An id that terms use wins over one that is only declared."""
        used = pc.unique(self.references(self.rows(Tag.RELATIONSHIP, Tag.DIFFERENTIA) - 1)).to_pylist()
        return {self._relation(id): id for id in [*self._typedef_names, *used]}

    def _relation(self, id: str) -> str:
        """A relation's name: its id if that is readable, and its Typedef's name if the id is like RO:0002202."""
        if id == PART_OF:
            return "part_of"
        name = self._typedef_names.get(id)
        is_opaque = re.search(r":|\d{4}", id)
        return "_".join(name.split()) if name and is_opaque else id

    def facts(self, rows: Array) -> dict[str, Texts]:
        kinds, codes = list(_KIND_OF_TAG), self.clauses.tags[rows].astype(np.int32)
        for tag in (Tag.RELATIONSHIP, Tag.DIFFERENTIA, Tag.ANNOTATION):
            if not len(keyed := np.flatnonzero(self.clauses.tags[rows] == tag.value)):
                continue
            keys = self.references(rows[keyed] - 1).dictionary_encode()
            codes[keyed] = len(kinds) + keys.indices.to_numpy()
            kinds += [
                ANNOTATION + unquote(key) if tag == Tag.ANNOTATION else RELATION + self._relation(key)
                for key in keys.dictionary.to_pylist()
            ]
        return {
            "concept": self.owners(rows),
            "kind": texts(kinds).take(codes),
            "value": self.references(rows),
        }

    def conditions(self, rows: Array) -> pa.Table:
        """Those of these rows that belong to logical definitions, as `definition_facts` takes them."""
        rows = rows[np.isin(self.clauses.words[rows], (Tag.INTERSECTION_OF, Tag.UNION_OF))]
        facts, is_union = self.facts(rows), self.clauses.words[rows] == Tag.UNION_OF.value
        names = pc.utf8_slice_codeunits(facts["kind"], len(RELATION))
        names = pc.if_else(pc.equal(names, IS_A), "", names)  # it would pass for a genus, and is no link
        is_bare = np.isin(self.clauses.tags[rows], (Tag.INTERSECTION_OF, Tag.UNION_OF))
        return pa.table(
            {
                "concept": facts["concept"],
                "kind": texts([ALL_OF, ANY_OF]).take(is_union.astype(np.int8)),
                "relation": pc.if_else(is_bare, IS_A, names),
                "id": facts["value"],
                # Two numbers for each concept: one for its intersection and one for its union.
                "axiom": 2 * facts["concept"].dictionary_encode().indices.to_numpy() + is_union,
                "row": rows,
            }
        )

    def retired_terms(self) -> Array:
        rows = self.rows(Tag.IS_OBSOLETE)
        return self.term[rows[flags(pc.starts_with(self.clauses.values(rows), "t", ignore_case=True))]]

    def ontology(self) -> Ontology:
        terms = np.arange(len(self.ids))
        labels, spare_names = self._first(Tag.NAME)
        definitions, spare_definitions = self._first(Tag.DEF)
        concepts = {
            "id": self.ids,
            "label": labels,
            "definition": definitions,
            "retired": np.isin(terms, self.retired_terms(), kind="table"),
            "placeholder": np.isin(terms, self.term[self.rows(Tag.PLACEHOLDER)], kind="table"),
        }
        link_rows = self.rows(Tag.IS_A, Tag.INTERSECTION_OF)
        links = {"child": self.owners(link_rows), "parent": self.references(link_rows)}
        facts = pa.table(self.facts(self.rows(*self.FACT_TAGS)))
        if len(rows := self.rows(*self.CONDITION_TAGS)):
            logical = definition_facts(with_linked_genera(self.conditions(rows), self.ids, facts))
            facts = pa.concat_tables([facts, logical.drop_columns("axiom")])
        progress.report("Linking concepts")
        notices = self._notices(np.concatenate([spare_names, spare_definitions]))
        return assemble(concepts, links, facts, notices)

    def _first(self, tag: Tag) -> tuple[Texts, Array]:
        """Each term's first value with this tag, and the rows of its further ones."""
        rows = self.rows(tag)
        is_first = np.diff(self.term[rows], prepend=-1) != 0
        values = self.clauses.values(rows[is_first])
        if len(values) < len(self.ids):
            positions = np.full(len(self.ids), -1)
            positions[self.term[rows[is_first]]] = np.arange(len(values))
            values = texts(values.take(pa.array(positions, mask=positions < 0)))
        return values, rows[~is_first]

    def _notices(self, repeats: Array) -> list[Notice]:
        clauses = self.clauses
        unread = np.union1d(np.flatnonzero(clauses.where(Tag.SLOPPY)), self.rows(Tag.UNKNOWN, Tag.DOMAIN))
        odd = np.union1d(np.flatnonzero(clauses.where(Tag.ODD_STANZA)), self.idless)
        faults: list[tuple[Array, str, str, Kind]] = [
            (unread, "line", "not understood, and skipped", "skipped"),
            (np.sort(repeats), "line", "with a term's second name or definition, skipped", "skipped"),
            (odd, "stanza", "with no id or of an unknown type, skipped", "skipped"),
            (self.headless, "id", "with no header such as [Term] above, read as a new stanza", "assumed"),
        ]
        notices = []
        for rows, noun, fault, kind in faults:
            if places := [f"line {clauses.line_number(row)}" for row in rows[:5]]:
                notices.append(listing(f"{counted(len(rows), noun)} {fault}:", kind, places, len(rows)))
        return notices + import_notices(clauses.values(np.flatnonzero(clauses.where(Tag.IMPORT))).to_pylist())


def read_text(name: str, text: bytes) -> Ontology:
    if b"\0" in text:
        raise ReadError(name, "it holds binary data, so it is damaged or is not an OBO file.")
    document = Document(text)
    if _is_cut_short(document):
        place = f"line {document.clauses.line_number(-1)}"
        raise ReadError(name, "the file stops in the middle of an entry, so it seems cut short.", place)
    if not len(document.ids):
        raise ReadError(name, "it has no terms (no [Term] with an id).")
    ontology = document.ontology()
    # Releases are written by programs, which end the last line and put the Typedefs last.
    is_release = re.search(rb"(?m)^data-version:", document.header)
    stops_early = not text.endswith((b"\n", b"\r")) and not len(document.typedef_rows)
    if is_release and stops_early and len(ontology.ids) > len(document.ids):
        raise ReadError(
            name,
            "the last line is unfinished and some parents are missing, so the file seems cut short. "
            "If it is whole, end it with a line break.",
        )
    return replace(with_obsolete_labels_named(ontology), source=Source(identity=document.identity()))


def _is_cut_short(document: Document) -> bool:
    """OBO has no end mark, so only a last stanza or line that is unfinished can tell."""
    clauses = document.clauses
    last = len(clauses.tags) - 1
    if last in document.idless[-1:]:
        return True
    if last < 0 or re.search(rb"[\r\n]", rest := clauses.text[clauses.ends[last] :]):
        return False
    tag = clauses.tags[last]
    has_open_xref_list = re.fullmatch(rb'"[^[!]*\[[^]]*', rest)
    if tag == Tag.SLOPPY or has_open_xref_list:
        return True
    named = len(document.rows(Tag.NAME))
    lost_its_name = tag == Tag.ID and named > 0 and named == len(document.ids) - 1
    if rest or not (lost_its_name or tag in (Tag.IS_A, Tag.INTERSECTION_OF)):
        return False
    # The file ends in an id. It was cut if it is no term's id, but the start of one.
    stump = document.references(np.array([last]))[0].as_py()
    ids = document.ids[:-1] if lost_its_name else document.ids
    longer = ids.filter(pc.starts_with(ids, stump))
    return len(longer) > 0 and not flags(pc.equal(longer, stump)).any()
