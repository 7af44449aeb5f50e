"""From a sheet whose columns have roles to an ontology."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Kind, Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import StringIndex, Texts, joined, repeated, texts
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.table.closures import direct_links, is_reflexive
from ordersketch_core.files.formats.table.layout import clear_layout
from ordersketch_core.files.formats.table.levels import Hierarchy, hierarchy, shared_groups
from ordersketch_core.files.formats.table.nested_codes import codes_seem_nested, enclosing_codes
from ordersketch_core.files.formats.table.references import Resolver, refuse_damage, refuse_reused_ids
from ordersketch_core.files.formats.table.robot import template_row
from ordersketch_core.files.options import SEPARATORS, ReadOptions
from ordersketch_core.files.table.cells import as_ids, filled, holds, matching, split, unescaped
from ordersketch_core.files.table.doubts import doubt, row_doubt, row_notice
from ordersketch_core.files.table.headers import FACT_KINDS, IS_A_WORDS, PLAIN_HEADERS, kind_of, meaning
from ordersketch_core.files.table.sheet import Layout, Sheet
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import EQUIVALENT, RELATION, REPLACED_BY
from ordersketch_core.ontology.ontology import Ontology

_YES = r"(?i)^(?:true|t|yes|y|x|1|1\.0|retired|obsolete|deprecated|inactive|vrai|oui|wahr|ja)$"


def read(file: File, options: ReadOptions) -> Ontology:
    layout = clear_layout(file, options)
    roles = layout.roles
    naming = _naming_columns(layout)
    layout = _with_usable_rows(layout, naming)
    sheet = layout.sheet
    notices = sheet.notices[:]

    ids, labels = as_ids(layout.column("id")), unescaped(layout.column("label"))
    relations: list[pa.Table] = []
    if "level_codes" in roles:
        ids, others, links = _coded_levels(layout, ids, labels)
    elif layout.shape == "levels":
        ids, labels, others, links, namesakes = _named_levels(layout, naming, ids)
        notices += _repeated_name_notices(namesakes, shared_groups(links, as_ids(layout.column("id"))))
    elif not (has_id := filled(ids)).all():
        if "id" in roles:
            notices += row_notice(sheet.numbers[~has_id], "with no id, so the label serves as one", "assumed")
        else:
            notices += _joined_rows(layout, labels)
        ids = _completed(ids, labels)
    separator = options.separator or ("|" if template_row(sheet.top) else None)
    resolver = Resolver(sheet, ids, labels, separator, notices)
    if layout.shape != "levels":
        others, links, relations = _links(layout, resolver)
    if layout.shape == "flat" and "parents" not in (options.columns or {}):
        notices.append(_flat_notice(layout))

    refuse_reused_ids(sheet, ids, labels)
    own = {"id": ids, "label": labels, "definition": unescaped(layout.column("definition"))}
    own |= {role: matching(layout.column(role), _YES) for role in ("retired", "placeholder") if role in roles}
    concepts = pa.concat_tables([pa.table(own), others], promote_options="default")
    for role in own.keys() & {"retired", "placeholder"}:
        concepts = concepts.drop_columns(role).append_column(role, concepts[role].fill_null(False))
    facts = [*_facts(layout, resolver), *relations]
    return assemble(concepts, links, pa.concat_tables(facts) if facts else None, resolver.notices)


def _naming_columns(layout: Layout) -> list[int]:
    """The columns that can name a row's concept, by code or by label."""
    roles = layout.roles
    if layout.shape == "levels" and "level_codes" not in roles:
        return roles["levels"] + roles.get("label", [])
    return [column for role in ("level_codes", "levels", "id", "label") for column in roles.get(role, [])]


def _with_usable_rows(layout: Layout, naming: list[int]) -> Layout:
    """Leave out the rows that name no concept, and refuse ids that a spreadsheet has damaged."""
    roles = layout.roles
    identifying = roles.get("level_codes", []) + roles.get("id", []) or naming
    layout = replace(layout, sheet=layout.sheet.without_errors(identifying + roles.get("levels", [])))
    named = np.any([filled(layout.sheet.columns[column]) for column in naming], axis=0)
    layout = layout.without(~named, "that name no concept")
    for column in identifying:
        refuse_damage(layout.sheet, column, np.arange(len(layout.sheet)), layout.sheet.columns[column])
    return layout


def _repeated_name_notices(namesakes: list[str], shared: list[str]) -> Iterator[Notice]:
    if namesakes:
        opening = "A name with different concepts beneath it in several places is a concept for each place:"
        yield listing(opening, "assumed", namesakes)
    if shared:
        opening = "A name that stands in several places is one concept, so all beneath it are beneath each place."
        yield listing(f"{opening} If they differ, give these different names:", "assumed", shared)


def _is_as_written(sheet: Sheet) -> bool:
    """Whether it has the headers that OrderSketch writes, so that every cell may be taken at its word."""
    return list(sheet.headers.values())[: len(PLAIN_HEADERS)] == PLAIN_HEADERS


def _flat_notice(layout: Layout) -> Notice:
    sentence, count = "No column names broader concepts, so this is a flat list.", len(layout.sheet)
    if not codes_seem_nested(layout):
        return doubt(sentence, "column parents=HEADER", [], count)
    title = layout.sheet.unique_title(layout.roles["id"][0])
    offer = f"The codes in “{title}” seem to nest, and each could go under the code that it starts with."
    return doubt(f"{sentence} {offer}", f"column {shlex.quote(f'nested_codes={title}')}", [f"column {title}"], count)


def _joined_rows(layout: Layout, labels: Texts) -> list[Notice]:
    """Rows with one name are one concept. That is in doubt if a column with no role tells every row apart."""
    sheet = layout.sheet
    is_repeat = StringIndex(labels).first != np.arange(len(labels))
    if not is_repeat.any():
        return []
    for column in layout.spare:
        if filled(cells := sheet.columns[column]).all() and len(pc.unique(cells)) == len(sheet):
            title = sheet.unique_title(column)
            what = f"with the name of an earlier row, read as the same concept though “{title}” differs"
            return row_doubt(sheet.numbers[is_repeat], what, f"column {shlex.quote(f'id={title}')}")
    return []


def _named_levels(layout: Layout, columns: list[int], ids: Texts) -> Hierarchy:
    """As `hierarchy`. Where many codes share their last level, that is their group and not their name."""
    levels = [unescaped(layout.sheet.columns[column]) for column in columns]
    found = hierarchy(levels, ids)
    # "Many" is three ids or more for every two names, a ratio set by judgement.
    are_grouped = "label" not in layout.roles and 3 * len(pc.unique(found.labels)) <= 2 * len(pc.unique(ids))
    return hierarchy([*levels, ids], ids) if are_grouped else found


def _coded_levels(layout: Layout, ids: Texts, labels: Texts) -> tuple[Texts, pa.Table, pa.Table]:
    """Each row's id, the levels' concepts, and the links. A row's own code or name is one more level."""
    sheet, roles = layout.sheet, layout.roles
    names = [*(unescaped(sheet.columns[column]) for column in roles["levels"]), labels]
    codes = [*(as_ids(sheet.columns[column]) for column in roles["level_codes"]), ids]
    codes = [pc.if_else(filled(code), code, name) for code, name in zip(codes, names, strict=True)]
    found = hierarchy(codes, repeated("", len(sheet)), are_names=False)
    all_codes, all_names = pa.concat_arrays(codes), pa.concat_arrays(names)
    refuse_reused_ids(replace(sheet, numbers=np.tile(sheet.numbers, len(codes))), all_codes, all_names)
    return found.ids, pa.table({"id": all_codes, "label": all_names}).filter(filled(all_codes)), found.links


def _completed(ids: Texts, labels: Texts) -> Texts:
    """A row with no id continues the nearest row above if it has that one's label; else the label is its id."""
    has_id = filled(ids)
    above = np.maximum.accumulate(np.where(has_id, np.arange(len(ids)), 0))
    continues = has_id[above] & np.asarray(pc.equal(labels, labels.take(above)))
    return pc.if_else(continues, ids.take(above), labels)


def _links(layout: Layout, resolver: Resolver) -> tuple[pa.Table, pa.Table, list[pa.Table]]:
    """The concepts that have no row of their own, the is-a links, and the other relations."""
    sheet, roles = layout.sheet, layout.roles
    ids = resolver.ids
    nothing = texts([])
    others = [pa.table({"id": nothing, "label": nothing})]
    links = [pa.table({"child": nothing, "parent": nothing})]
    relations = []
    for column in roles.get("parents", []):
        rows, parents, defined = resolver.resolve(column)
        if not (_is_as_written(sheet) and "placeholder" in roles):
            kind: Kind = "assumed" if layout.shape == "pairs" else "placeholder"
            unnamed = ~defined & ~filled(layout.column("parent_label"))[rows]
            resolver.note_typos(rows[unnamed], parents.filter(unnamed), kind)
        parent_labels = repeated("", len(rows))
        if "parent_label" in roles:  # of use only where the row has one parent
            alone = np.bincount(rows)[rows] == 1
            parent_labels = pc.if_else(alone, unescaped(layout.column("parent_label")).take(rows), parent_labels)
        wanted = ~defined & (filled(parent_labels) | (layout.shape == "pairs"))
        others.append(pa.table({"id": parents, "label": parent_labels}).filter(wanted))
        stated = pa.table({"child": ids.take(rows), "parent": parents})
        if "relation" in roles:
            is_a, kinds = _kinds(layout.column("relation").take(rows))
            relations.append(pa.table({"concept": stated["child"], "kind": kinds, "value": parents}).filter(~is_a))
            stated = stated.filter(is_a)
        if meaning(sheet.headers[column])[1] == "ancestors" or (not _is_as_written(sheet) and is_reflexive(stated)):
            stated = _reduced(stated, sheet.title(column), resolver.notices)
        links.append(stated)
    for column in roles.get("children", []):
        rows, children, defined = resolver.resolve(column)
        others.append(pa.table({"id": children, "label": children}).filter(~defined))
        links.append(pa.table({"child": children, "parent": ids.take(rows)}))
    if "nested_codes" in roles:
        above = enclosing_codes(layout.column("nested_codes"))
        links.append(pa.table({"child": ids.filter(above >= 0), "parent": ids.take(above[above >= 0])}))
        if (above < 0).all():
            resolver.notices.append(
                Notice("No code starts with another, so the codes give no links.", "assumed", len(ids))
            )
    return pa.concat_tables(others), pa.concat_tables(links), relations


def _reduced(closure: pa.Table, title: str, notices: list[Notice]) -> pa.Table:
    direct = closure.filter(direct_links(closure))
    if implied := len(closure) - len(direct):
        what = f"{counted(implied, 'link')} from a concept to itself, or implied by others"
        sentence = f"“{title}” lists all broader concepts, so only the nearest are parents. Not kept: {what}."
        notices.append(Notice(sentence, "assumed", implied, [f"column {title}"]))
    return direct


def _kinds(relations: Texts) -> tuple[Array, Texts]:
    """Whether each relation is is-a, and its kind as a fact."""
    words = pc.replace_substring_regex(pc.utf8_lower(relations), r"[\s_-]+", "_")
    is_a = matching(pc.replace_substring(words, "_", ""), f"^(?:rdfs:|skos:)?(?:{IS_A_WORDS}|)$")
    return is_a, joined(RELATION, words)


def _facts(layout: Layout, resolver: Resolver) -> Iterator[pa.Table]:
    sheet = layout.sheet
    role_of = {column: role for role, columns in layout.roles.items() for column in columns}
    for column, cells in sheet.columns.items():
        role = role_of.get(column)
        if role and role not in FACT_KINDS:
            continue
        kind = FACT_KINDS[role] if role else kind_of(unescaped(texts([sheet.title(column)]))[0].as_py())
        if template_row(sheet.top) and kind.startswith((RELATION, EQUIVALENT)):  # a template may give labels
            rows, values, _ = resolver.resolve(column)
        else:
            separator = "|"
            if role:
                separator = resolver.separator or _likely_separator(sheet, column, resolver.notices)
            if separator == ",":  # escape the comma in a name such as 2,4-dinitrophenol, so that it is not split
                cells = pc.replace_substring_regex(cells, r"\b(\d),(\d-)", r"\1\\u002C\2")
            rows, values = split(cells, "" if separator == "|" else rf"[|{separator}\r\n]")
            values = as_ids(values) if kind == REPLACED_BY else unescaped(values)
        yield pa.table({"concept": resolver.ids.take(rows), "kind": repeated(kind, len(rows)), "value": values})


def _likely_separator(sheet: Sheet, column: int, notices: list[Notice]) -> str:
    """Bars, where a column has any or OrderSketch wrote it; else semicolons. Names hold commas, so never those."""
    cells = sheet.columns[column]

    def note(pattern: str, separator: str, outcome: str, other: str) -> None:
        what = f"with {SEPARATORS[separator]} under “{sheet.title(column)}”, {outcome}"
        notices.extend(row_doubt(sheet.numbers[matching(cells, pattern)], what, f"separator '{other}'"))

    has_semicolons = holds(cells, ";")
    if holds(cells, "|") or _is_as_written(sheet):
        if has_semicolons:
            note(";", ";", "kept as part of a value", ";")
        return "|"
    if has_semicolons:
        note(";", ";", "taken to part the values", "|")
    elif holds(cells, ","):
        note(r",\s", ",", "kept as part of a value", ",")
    return ";"
