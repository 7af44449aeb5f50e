"""From a sheet whose columns have roles to an ontology."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import Texts, joined, repeated, texts
from ordersketch_core.assembly import assemble
from ordersketch_core.formats.files import File
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.formats.table.cells import as_ids, filled, holds, matching, split, unescaped
from ordersketch_core.formats.table.headers import FACT_KINDS, IS_A_WORDS, kind_of, loose
from ordersketch_core.formats.table.layout import Layout, Roles, clear_layout
from ordersketch_core.formats.table.levels import hierarchy
from ordersketch_core.formats.table.references import Names, refuse_damage, refuse_reused_ids
from ordersketch_core.formats.table.sheet import Sheet, row_notice
from ordersketch_core.ontology import RELATION, REPLACED_BY, Ontology

_COMMA = r",\s"  # but not that of 2,4-dinitrophenol
_YES = r"(?i)^(?:true|t|yes|y|x|1|1\.0|retired|obsolete|deprecated|inactive|vrai|oui|wahr|ja)$"


def read(file: File, options: ReadOptions) -> Ontology:
    layout = clear_layout(file, options)
    sheet, roles = layout.sheet, layout.roles
    naming = (
        [*roles["levels"], *roles.get("label", [])]
        if "levels" in roles
        else roles.get("id", []) + roles.get("label", [])
    )
    named = np.any([filled(sheet.columns[column]) for column in naming], axis=0)
    notices = sheet.notices + row_notice(sheet.numbers[~named], "that name no concept, left out")
    sheet = sheet.only(named)
    for column in roles.get("id", naming):
        refuse_damage(sheet, column, np.arange(len(sheet)), sheet.columns[column])

    ids, labels = as_ids(_column(sheet, roles, "id")), unescaped(_column(sheet, roles, "label"))
    if layout.shape == "levels":
        ids, labels, others, links = hierarchy([unescaped(sheet.columns[column]) for column in naming], ids)
        relations: list[pa.Table] = []
    else:
        if not (has_id := filled(ids)).all():
            notices += row_notice(
                sheet.numbers[~has_id] if "id" in roles else [], "with no id, so the label serves as one"
            )
            ids = _completed(ids, labels)
        others, links, relations = _links(Layout(sheet, roles, layout.shape), ids, labels)

    refuse_reused_ids(sheet, ids, labels)
    own = {"id": ids, "label": labels, "definition": unescaped(_column(sheet, roles, "definition"))}
    own |= {role: matching(sheet.columns[roles[role][0]], _YES) for role in ("retired", "placeholder") if role in roles}
    concepts = pa.concat_tables([pa.table(own), others], promote_options="default")
    for role in own.keys() & {"retired", "placeholder"}:
        concepts = concepts.drop_columns(role).append_column(role, concepts[role].fill_null(False))
    facts = [*_facts(sheet, roles, ids, notices), *relations]
    return assemble(concepts, links, pa.concat_tables(facts) if facts else None, notices)


def _column(sheet: Sheet, roles: Roles, role: str) -> Texts:
    return sheet.columns[roles[role][0]] if role in roles else repeated("", len(sheet))


def _completed(ids: Texts, labels: Texts) -> Texts:
    """A row with no id continues the nearest row above if it has that one's label; else the label is its id."""
    has_id = filled(ids)
    above = np.maximum.accumulate(np.where(has_id, np.arange(len(ids)), 0))
    continues = has_id[above] & np.asarray(pc.equal(labels, labels.take(above)))
    return pc.if_else(continues, ids.take(above), labels)


def _links(layout: Layout, ids: Texts, labels: Texts) -> tuple[pa.Table, pa.Table, list[pa.Table]]:
    """The concepts that have no row of their own, the is-a links, and the other relations."""
    sheet, roles = layout.sheet, layout.roles
    names, nothing = Names(sheet, ids, labels), texts([])
    others = [pa.table({"id": nothing, "label": nothing})]
    links, relations = [pa.table({"child": nothing, "parent": nothing})], []
    for column in roles.get("parents", []):
        rows, parents, defined = names.resolve(column)
        parent_labels = repeated("", len(rows))
        if "parent_label" in roles:  # of use only where the row has one parent
            alone = np.bincount(rows)[rows] == 1
            parent_labels = pc.if_else(
                alone, unescaped(_column(sheet, roles, "parent_label")).take(rows), parent_labels
            )
        wanted = ~defined & (filled(parent_labels) | (layout.shape == "pairs"))
        others.append(pa.table({"id": parents, "label": parent_labels}).filter(wanted))
        stated = pa.table({"child": ids.take(rows), "parent": parents})
        if "relation" in roles:
            is_a, kinds = _kinds(_column(sheet, roles, "relation").take(rows))
            relations.append(pa.table({"concept": stated["child"], "kind": kinds, "value": parents}).filter(~is_a))
            stated = stated.filter(is_a)
        links.append(stated)
    for column in roles.get("children", []):
        rows, children, defined = names.resolve(column)
        others.append(pa.table({"id": children, "label": children}).filter(~defined))
        links.append(pa.table({"child": children, "parent": ids.take(rows)}))
    return pa.concat_tables(others), pa.concat_tables(links), relations


def _kinds(relations: Texts) -> tuple[Array, Texts]:
    """Whether each relation is is-a, and its kind as a fact."""
    words = pc.replace_substring_regex(pc.utf8_lower(relations), r"[\s_-]+", "_")
    is_a = matching(pc.replace_substring(words, "_", ""), f"^(?:rdfs:|skos:)?(?:{IS_A_WORDS}|)$")
    return is_a, joined(RELATION, words)


def _facts(sheet: Sheet, roles: Roles, ids: Texts, notices: list[str]) -> Iterator[pa.Table]:
    role_of = {column: role for role, columns in roles.items() for column in columns}
    is_plain = {"id", "label", "parents"} <= set(map(loose, sheet.headers.values()))
    for column, cells in sheet.columns.items():
        role = role_of.get(column)
        if role and role not in FACT_KINDS:
            continue
        kind = FACT_KINDS[role] if role else kind_of(unescaped(texts([sheet.title(column)]))[0].as_py())
        # The plain table has bars between values. People's own lists have semicolons, or else commas.
        separator = r"[;\r\n]" if role and not is_plain and not holds(cells, "|") else ""
        if separator and not holds(cells, ";") and matching(cells, _COMMA).any():
            separator = _COMMA + r"|[\r\n]"
            notices.append(f"In the column “{sheet.title(column)}”, commas were taken to part the values.")
        rows, values = split(cells, separator)
        values = as_ids(values) if kind == REPLACED_BY else unescaped(values)
        yield pa.table({"concept": ids.take(rows), "kind": repeated(kind, len(rows)), "value": values})
