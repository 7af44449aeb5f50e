"""Hand the logical lines of retired terms over to their successors, whether or not the ontology models them.

Lines keep their modifiers. The patch that follows takes back any link or fact that the edits did not hand over.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.strings import Texts, among, texts
from ordersketch_core.files.formats.obo import writer
from ordersketch_core.files.formats.obo.editor import Editor
from ordersketch_core.files.formats.obo.reader import Document
from ordersketch_core.files.formats.obo.scanner import Tag
from ordersketch_core.files.formats.retirements import Retirements
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

_AXIOMS = (*(tag for tag in Tag if Tag.IS_A <= tag <= Tag.RELATIONSHIP), Tag.UNREAD)
_BEFORE_COMMENT = re.compile(r'(?:"(?:\\.|[^"\\])*"|\\.|[^!])*')
_FILLER = r'(?i)(?P<key>gci_filler\s*=\s*"?)(?P<id>[^\s",}]+)'


class _Line(NamedTuple):
    row: int
    stanza: str | int  # a term's id, or the number of another stanza
    claim: tuple[str, ...]  # equal for lines that say the same
    text: str


def carried_over(document: Document, edited: Ontology) -> Document:
    retirements = _retirements(document, edited)
    if not retirements.ids:
        return document
    editor = Editor(document)
    heirs = _heirs(document, retirements)
    own = document.rows_of(texts(retirements.ids), *_AXIOMS)
    others = np.setdiff1d(_logical_rows(document, *_AXIOMS), own, assume_unique=True)
    positions, ids = _mentions(editor, others)
    redirected = others[positions[among(ids, list(retirements.successors))]]
    changed = np.union1d(redirected, np.array(list(heirs), np.int64))
    editor.drop(np.append(changed, own[document.clauses.tags[own] == Tag.UNREAD.value]))

    lines = [
        line._replace(stanza=heirs.get(line.row, line.stanza))
        for line in _lines(editor, changed, retirements.successors, edited)
    ]
    target_ids = texts([line.stanza for line in lines if isinstance(line.stanza, str)])
    shares_stanza = np.isin(document.stanza[others], document.stanza[redirected])
    unchanged = np.setdiff1d(np.union1d(others[shares_stanza], document.rows_of(target_ids, *_AXIOMS)), changed)
    new = _without_repeats(lines, _lines(editor, unchanged, {}, edited))
    staying = [line for line in new if line.row not in heirs]
    places = editor.line(np.array([line.row for line in staying], np.int64))
    editor.insert(places, texts([line.text for line in staying]))
    _move(editor, [line for line in new if line.row in heirs], edited)
    return Document(editor.text())


def _without_repeats(lines: list[_Line], existing: Iterator[_Line]) -> list[_Line]:
    """Leave out the lines that their stanza already has, and any is_a from a term to itself."""
    said = {(line.stanza, line.claim) for line in existing}
    new = []
    for line in lines:
        if (line.stanza, line.claim) not in said and line.claim[:2] != ("is_a:", line.stanza):
            said.add((line.stanza, line.claim))
            new.append(line)
    return new


def left_behind(document: Document, edited: Ontology) -> list[Notice]:
    """Notices, if unread lines will go on naming retired terms."""
    retirements = _retirements(document, edited)
    notices = []
    if retirements.unreplaced:
        removed = document.rows_of(texts([id for id in retirements.ids if id not in retirements.merged]), Tag.UNREAD)
        ids = _mentions(Editor(document), np.setdiff1d(_logical_rows(document, Tag.UNREAD), removed))[1]
        notices += retirements.losses(set(ids.to_pylist()))
    if retirements.ids and (axioms := re.search(rb"owl-axioms:.*", document.header)):
        iris = texts([iri.decode().replace("\\", "") for iri in re.findall(rb"<([^<>\s]+)>", axioms[0])])
        retired = texts(retirements.ids)
        if named := retired.filter(among(PrefixMap(edited).iris(retired), iris)).to_pylist():
            notices.append(listing("The header's owl-axioms line still names what was retired:", "info", named))
    return notices


def _retirements(document: Document, edited: Ontology) -> Retirements:
    return Retirements.since(document.ids.take(document.retired_terms()), edited)


def _logical_rows(document: Document, *tags: Tag) -> Array:
    """The terms' clauses with these tags, and those by which other stanzas name a class."""
    where = document.clauses.where
    return np.flatnonzero(np.where(document.term >= 0, where(*tags), where(Tag.DOMAIN)))


def _mentions(editor: Editor, rows: Array) -> tuple[Array, Texts]:
    """Positions in `rows`, and the id that each names as its value or as a gci_filler."""
    unread = np.flatnonzero(editor.document.clauses.tags[rows] == Tag.UNREAD.value)
    fillers = texts(pc.struct_field(pc.extract_regex(editor.around(rows[unread])[1], _FILLER), "id"))
    ids = pa.concat_arrays([editor.document.references(rows), to_ids(fillers)])
    return np.append(np.arange(len(rows)), unread), ids


def _heirs(document: Document, retirements: Retirements) -> dict[int, str]:
    """For each row that moves to another term, that term's id."""
    rows = document.rows_of(texts([*retirements.merged, *retirements.merged.values()]), *_AXIOMS)
    words = document.clauses.words[rows]
    forms = np.where(np.isin(words, (Tag.INTERSECTION_OF, Tag.UNION_OF)), words, 0)
    return retirements.inherited(zip(rows.tolist(), document.owners(rows).to_pylist(), forms.tolist(), strict=True))


def _lines(editor: Editor, rows: Array, successors: Mapping[str, str], edited: Ontology) -> Iterator[_Line]:
    """The lines of these rows, with successors in place of the ids that they name."""
    document, new_ids = editor.document, texts(list(successors.values()))
    spellings = dict(zip(successors, editor.spelling(edited.source)(new_ids).to_pylist(), strict=True))
    comments = dict(zip(successors, writer.comments(edited, edited.id_index.find(new_ids)).to_pylist(), strict=True))

    def refilled(filler: re.Match[str]) -> str:
        id = to_ids(texts([filler["id"]]))[0].as_py()
        return filler["key"] + spellings[id] if id in spellings else filler[0]

    columns = (editor.lines.take(editor.line(rows)), *editor.around(rows), document.references(rows))
    for row, line, before, after, id in zip(rows.tolist(), *(column.to_pylist() for column in columns), strict=True):
        value = line[len(before) : -len(after)]
        after = re.sub(_FILLER, refilled, after.rstrip("\r\n"))
        modifiers = _BEFORE_COMMENT.findall(after)[0].rstrip()
        rest = spellings[id] + modifiers + comments[id] if id in successors else value + after
        meaning = modifiers.strip() if document.clauses.tags[row] == Tag.UNREAD else ""
        term = document.term[row]
        stanza = document.ids[term].as_py() if term >= 0 else int(document.stanza[row])
        yield _Line(row, stanza, ("".join(before.split()), successors.get(id, id), meaning), f"{before}{rest}\n")


def _move(editor: Editor, lines: list[_Line], edited: Ontology) -> None:
    """Put lines in their usual places in their new stanzas. A successor that is new to the file gets a stanza."""
    heirs, moved = texts([str(line.stanza) for line in lines]), texts([line.text for line in lines])
    terms = pc.index_in(heirs, editor.document.ids).fill_null(-1).to_numpy()
    words = editor.document.clauses.words[[line.row for line in lines]]
    for word in np.unique(words):
        chosen = (words == word) & (terms >= 0)
        editor.insert(editor.anchors(terms[chosen], Tag(word)), moved.filter(chosen))
    concepts = edited.id_index.find(heirs.filter(terms < 0))
    openings = writer.opening_lines(edited, np.unique(concepts), editor.spelling(edited.source))
    stanzas = writer.in_order([openings, (concepts, moved.filter(terms < 0))])
    editor.insert(np.full(len(stanzas), editor.end_of_terms()), stanzas)
