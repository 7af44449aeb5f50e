"""Drop and insert lines of an OBO text, and keep all its other bytes."""

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, as_bytes, from_buffers
from ordersketch_core.files.formats.obo.escaping import Spelling
from ordersketch_core.files.formats.obo.reader import Document
from ordersketch_core.files.formats.obo.scanner import Tag
from ordersketch_core.files.formats.obo.vocabulary import SCOPES
from ordersketch_core.files.formats.obo.writer import in_order
from ordersketch_core.ontology.prefixes import local_namespace
from ordersketch_core.ontology.source import Source

_USUAL_ORDER = [
    *(Tag.ID, Tag.NAME, Tag.ALT_ID, Tag.DEF, *SCOPES, Tag.XREF, Tag.PLACEHOLDER, Tag.ANNOTATION, Tag.IS_A),
    *(Tag.INTERSECTION_OF, Tag.DIFFERENTIA, Tag.UNION_OF, Tag.EQUIVALENT_TO, Tag.DISJOINT_FROM, Tag.RELATIONSHIP),
    *(Tag.IS_OBSOLETE, Tag.REPLACED_BY, Tag.CONSIDER),
]


class Editor:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.newline = document.newline
        text = document.clauses.text
        data = np.frombuffer(text if text.endswith((b"\n", b"\r")) else text + self.newline, np.uint8)
        is_lf = data == ord("\n")
        ends_line = is_lf | (data == ord("\r")) & ~np.append(is_lf[1:], False)
        self.offsets = np.append(0, np.flatnonzero(ends_line) + 1)
        self.lines = from_buffers(self.offsets, data)
        self.kept = np.ones(len(self.lines), bool)
        self.insertions: list[tuple[Array, Texts]] = []  # the lines that each goes after, and its text

    def text(self) -> bytes:
        kept = np.flatnonzero(self.kept)
        return as_bytes(in_order([(kept, self.lines.take(kept)), *self.insertions]))

    def spelling(self, source: Source) -> Spelling:
        """A `Spelling` that writes the document's existing ids exactly as the document has them."""
        document = self.document
        rows = np.concatenate([document.id_rows, document.typedef_rows])
        return Spelling(local_namespace(source), document.references(rows), document.clauses.values(rows))

    def line(self, rows: Array) -> Array:
        return np.searchsorted(self.offsets, self.document.clauses.starts[rows], "right") - 1

    def drop(self, rows: Array) -> None:
        self.kept[self.line(rows)] = False

    def insert(self, after: Array, lines: Texts) -> None:
        self.insertions.append((after, pc.replace_substring(lines, "\n", self.newline.decode())))

    def around(self, rows: Array) -> tuple[Texts, Texts]:
        """What precedes each clause's value on its line, and what follows it."""
        clauses, lines = self.document.clauses, self.line(rows)
        before = self._slices(self.offsets[lines], clauses.starts[rows])
        return before, self._slices(clauses.ends[rows], self.offsets[lines + 1])

    def stanza_lines(self, terms: Array) -> tuple[Array, Array]:
        """Each term's first line, and the first of whatever follows it."""
        bounds = np.append(self.line(self.document.openings), len(self.lines))
        stanzas = self.document.stanza[self.document.id_rows[terms]]
        return bounds[stanzas - 1], bounds[stanzas]

    def anchors(self, terms: Array, tag: Tag) -> Array:
        """In each term, the line that a line with this tag usually follows."""
        rank = _USUAL_ORDER.index(tag) if tag in _USUAL_ORDER else len(_USUAL_ORDER)
        rows = self.document.rows(*_USUAL_ORDER[: rank + 1])
        return self.line(rows[np.searchsorted(self.document.term[rows], terms, "right") - 1])

    def end_of_terms(self) -> int:
        if not len(self.document.ids):
            return len(self.lines)
        line = self.stanza_lines(np.array([-1]))[1][0] - 1
        while self.lines[line].as_py().isspace():
            line -= 1
        return int(line)

    def _slices(self, starts: Array, ends: Array) -> Texts:
        """The text of byte ranges that do not overlap. Cut at all their bounds, they are every second piece."""
        order = np.argsort(starts)
        cuts = np.append(0, np.column_stack([starts[order], ends[order]]))
        return from_buffers(cuts, self.lines.buffers()[2]).take(2 * np.argsort(order) + 1)
