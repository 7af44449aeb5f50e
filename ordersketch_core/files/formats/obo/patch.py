"""Change only those lines of an OBO file that its ontology's edits concern."""

import codecs
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.strings import among, flags, joined, repeated, texts
from ordersketch_core.files.formats.obo import header, writer
from ordersketch_core.files.formats.obo.carry_over import carried_over
from ordersketch_core.files.formats.obo.editor import Editor
from ordersketch_core.files.formats.obo.escaping import quoted, unquoted
from ordersketch_core.files.formats.obo.reader import Document
from ordersketch_core.files.formats.obo.scanner import Tag, scan
from ordersketch_core.files.formats.revisions import revisions
from ordersketch_core.ontology.assembly import rows_by_id_or_alias, with_column
from ordersketch_core.ontology.differences import FIELDS, Differences, compare
from ordersketch_core.ontology.kinds import ALIAS, ALL_OF, ANY_OF, LOGICAL, PARTLY_READ, RELATED, RELATION
from ordersketch_core.ontology.logic_columns import of_kinds, split_conditions, with_linked_genera
from ordersketch_core.ontology.ontology import Ontology

_MOST_ROUNDS = 6  # of reading and patching, before giving up; set by judgement
_TAG_OF_FIELD = dict(zip(FIELDS, (Tag.NAME, Tag.DEF, Tag.PLACEHOLDER, Tag.IS_OBSOLETE), strict=True))


def patched(original: bytes, source: Document, edited: Ontology) -> bytes:
    """The original, changed so that it reads as `edited`.

    One change can upset other lines: without its alt_id, a parent that was named by it is lost.
    So the text is read again and mended until nothing differs, which also proves the result.
    """
    document = carried_over(source, edited)
    edited = replace(edited, fact_table=edited.fact_table.filter(held(document, edited)))
    bom = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    for _ in range(_MOST_ROUNDS):
        stated = document.ontology()
        if not (differences := compare(stated, edited)):
            if document is source:
                return original
            top = header.revised(document.header, source.ids, edited, document.newline)
            return bom + top + document.clauses.text[len(document.header) :]
        document = Document(_Patch(document, stated, edited, differences).applied())
    raise WriteError(f"The edits cannot be written into {edited.source.name}. Choose another format.")


def held(document: Document, edited: Ontology) -> Array:
    """A mask of the facts that a patch of this document can state."""
    if not len(partial := edited.by_id(edited.facts(PARTLY_READ, retired=True))):
        return writer.held(edited)
    ontology = document.ontology()
    stated = ontology.by_id(ontology.facts(PARTLY_READ, retired=True))
    unchanged = partial.join(stated, ["concept", "value"], join_type="left semi", use_threads=False)["concept"]
    return writer.held(edited, unchanged.to_pylist() + [revision.concept for revision in revisions(stated, edited)])


class _Patch(Editor):
    def __init__(self, document: Document, old: Ontology, new: Ontology, differences: Differences) -> None:
        super().__init__(document)
        self.old, self.new, self.differences = old, new, differences
        self.aliases = old.by_id(old.facts(ALIAS, retired=True))

    def applied(self) -> bytes:
        self._remove_concepts()
        self._remove_links()
        self._remove_facts()
        links, facts = self._redefine()
        self._add(links, facts, [self._change(field) for field in FIELDS])
        return self.text()

    def _remove_concepts(self) -> None:
        terms = self.document.term[self.document.rows_of(self.differences.removed["id"], Tag.ID)]
        for first, end in zip(*self.stanza_lines(terms), strict=True):
            self.kept[first:end] = flags(pc.starts_with(self.lines[first:end], "!"))  # comment lines stay

    def _remove_links(self) -> None:
        removed = self.differences.removed_links
        rows = self.document.rows_of(removed["child"], Tag.IS_A, Tag.INTERSECTION_OF)
        self.drop(_matching(rows, self._links(rows), removed))

    def _remove_facts(self) -> None:
        document, removed = self.document, self.differences.removed_facts
        rows = document.rows_of(removed["concept"], *document.FACT_TAGS)
        self.drop(_matching(rows, pa.table(document.facts(rows)), removed))
        # The name in a repeated stanza was read as a synonym.
        names = document.rows_of(removed["concept"], Tag.NAME)
        names = np.setdiff1d(names, self._first_of_each(names))
        kinds, values = repeated(RELATED, len(names)), document.clauses.values(names)
        synonyms = pa.table({"concept": document.owners(names), "kind": kinds, "value": values})
        self.drop(_matching(names, synonyms, removed))

    def _links(self, rows: Array) -> pa.Table:
        parents = rows_by_id_or_alias(self.document.references(rows), self.old.id_index, self.aliases)
        return pa.table({"child": self.document.owners(rows), "parent": self.old.ids.take(parents)})

    def _redefine(self) -> tuple[pa.Table, pa.Table]:
        """Take out the conditions that definitions have lost. Returns the links and facts to add."""
        document, differences = self.document, self.differences
        links, facts = differences.added_links, differences.added_facts
        removed, added = (table.filter(of_kinds(table, LOGICAL)) for table in (differences.removed_facts, facts))
        if not len(touched := pa.concat_tables([removed, added])):
            return links, facts
        rows = document.rows_of(touched["concept"], *document.CONDITION_TAGS)
        stated = with_linked_genera(document.conditions(rows), self.old.ids, self.aliases)
        rows = stated["row"].to_numpy()
        stated = stated.drop_columns(["axiom", "row"])
        wanted = _conditions(added)
        gone = _matching(rows, stated.select(["concept", "kind"]), _conditions(touched))
        gone = np.setdiff1d(gone, _matching(rows, stated, wanted))
        partly_read = added["concept"].filter(of_kinds(added, PARTLY_READ))
        self._demote(np.setdiff1d(gone, document.rows_of(partly_read, Tag.UNREAD, Tag.SLOPPY)))
        new = wanted.join(stated, stated.column_names, join_type="left anti", use_threads=False)
        new = pa.table([new["concept"], new["kind"], joined(new["relation"], " ", new["id"])], schema=facts.schema)

        # If the old conditions had no is_a or relationship lines beside the definition, the new ones get none.
        # Links and relations that the definition does not imply are added in the next round.
        changed = added["concept"].filter(among(added["concept"], removed["concept"]))
        plain = document.rows_of(changed, Tag.IS_A, Tag.RELATIONSHIP)
        alone = changed.filter(~among(changed, document.owners(plain[~self.kept[self.line(plain)]])))
        facts = facts.filter(~of_kinds(facts, LOGICAL) & ~(of_kinds(facts, RELATION) & among(facts["concept"], alone)))
        return links.filter(~among(links["child"], alone)), pa.concat_tables([new.sort_by("value"), facts])

    def _demote(self, rows: Array) -> None:
        """A condition that leaves an intersection still holds, unless its line was removed, so it gets a plain line."""
        document, tags = self.document, self.document.clauses.tags
        holding = rows[self.kept[self.line(rows)] & (document.clauses.words[rows] == Tag.INTERSECTION_OF.value)]
        self.drop(rows)
        ids, genera = document.owners(holding), holding[tags[holding] == Tag.INTERSECTION_OF.value]
        relations = pa.table(document.facts(document.rows_of(ids, Tag.RELATIONSHIP)))
        repeats = np.append(
            _matching(genera, self._links(genera), self._links(document.rows_of(ids, Tag.IS_A))),
            _matching(holding, pa.table(document.facts(holding)), relations),
        )
        holding = np.setdiff1d(holding, repeats)
        words = texts(pc.if_else(tags[holding - 1] == Tag.KEY.value, "relationship", "is_a"))
        rests = pc.replace_substring_regex(self.lines.take(self.line(holding)), "^[^:]*", "", max_replacements=1)
        self.insertions.append((self.line(holding), joined(words, rests)))

    def _first_of_each(self, rows: Array) -> Array:
        """Each concept's first among these rows."""
        return rows[np.unique(self.old.id_index.find(self.document.owners(rows)), return_index=True)[1]]

    def _change(self, field: str) -> Array:
        """Reword or remove the lines that state a changed field. Returns the concepts left without one."""
        changed = self.differences.changed
        ids = texts(changed["id"].filter(pc.not_equal(changed[field], changed[f"old_{field}"])))
        rows = self.document.rows_of(ids, _TAG_OF_FIELD[field])
        self.drop(rows)
        if field not in ("label", "definition"):
            return self.new.id_index.find(ids)
        rows = self._first_of_each(rows)
        concepts = self.new.id_index.find(self.document.owners(rows))
        values = texts(self.new.concept_table[field].take(concepts))
        has_value = flags(pc.not_equal(values, ""))
        rows, values = rows[has_value], values.filter(has_value)
        before, after = self.around(rows)
        escaped = unquoted(values) if field == "label" else quoted(values)
        self.insertions.append((self.line(rows), joined(before, escaped, after)))
        return np.setdiff1d(self.new.id_index.find(ids), concepts)

    def _add(self, links: pa.Table, facts: pa.Table, unstated: list[Array]) -> None:
        """Write new lines and stanzas. `unstated` has, for each of `FIELDS`, the concepts that may need its line."""
        document, new, differences = self.document, self.new, self.differences
        children, parents, subjects, added = (
            new.id_index.find(texts(ids))
            for ids in (links["child"], links["parent"], facts["concept"], differences.added["id"])
        )
        term_of = np.full(len(new.ids) + 1, len(document.ids))  # a removed concept has the row -1: the extra entry
        np.minimum.at(term_of, new.id_index.find(document.ids), np.arange(len(document.ids)))
        has_stanza = term_of < len(document.ids)
        touched = np.unique(np.concatenate([added, children, subjects, *unstated]))
        fresh = touched[~has_stanza[touched]]
        relation_ids, spell = document.relation_ids(), self.spelling(new.source)
        lines = [
            writer.opening_lines(new, fresh, spell),
            *(
                writer.field_lines(new, field, np.union1d(fresh, rows))
                for field, rows in zip(FIELDS, unstated, strict=True)
            ),
            writer.link_lines(new, children, parents, spell),
            *writer.fact_lines(new, subjects, facts, relation_ids, spell),
        ]
        for rows, batch in lines:
            if (known := has_stanza[rows]).any():
                batch = batch.filter(known)
                tag = Tag(scan(batch[0].as_py().encode()).tags[-1])
                self.insert(self.anchors(term_of[rows[known]], tag), batch)
        stanzas = writer.in_order([(rows[~has_stanza[rows]], batch.filter(~has_stanza[rows])) for rows, batch in lines])
        self.insert(np.full(len(stanzas), self.end_of_terms()), stanzas)
        self.insert(np.array([len(self.lines)]), texts([writer.typedefs(new, facts, relation_ids, spell)]))


def _matching(rows: Array, meanings: pa.Table, wanted: pa.Table) -> Array:
    """Those of `rows` that state something in `wanted`. `meanings` has what each row states."""
    clauses = meanings.append_column("row", pa.array(rows))
    return clauses.join(wanted, meanings.column_names, join_type="left semi", use_threads=False)["row"].to_numpy()


def _conditions(definitions: pa.Table) -> pa.Table:
    """A row for each condition, as in `Document.conditions`."""
    positions, relations, ids = split_conditions(definitions["value"])
    kinds = pc.if_else(pc.equal(definitions["kind"], ANY_OF), definitions["kind"], ALL_OF)
    owners = with_column(definitions, "kind", kinds).select(["concept", "kind"]).take(positions)
    return owners.append_column("relation", relations).append_column("id", ids)
