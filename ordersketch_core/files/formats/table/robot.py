"""ROBOT templates: tables whose second row says, in ROBOT's notation, what each column holds."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts
from ordersketch_core.files.table.cells import as_cells, filled, matching
from ordersketch_core.files.table.doubts import row_notice
from ordersketch_core.files.table.header_row import Rows
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.ontology.kinds import RELATION

_TEMPLATE = re.compile(
    r"ID|LABEL|[A-Z_]*TYPE(?: .*)?|DOMAIN|RANGE|CHARACTERISTIC.*|>*(?:A[LTI]?|[SED]?[CPI]|[TI][IP]) .+"
)
_ROLES = {
    "id": "ID",
    "label": "LABEL|A (?:rdfs:)?label",
    "parents": "SC %",
    "equivalent_to": "EC %",
    "definition": "A (?:IAO:0000115|skos:definition|definition)",
    "synonyms": "A (?:oboInOwl:hasExactSynonym|has.exact.synonym|IAO:0000118|alternative (?:term|label)|skos:altLabel)",
    "related_synonyms": "A (?:oboInOwl:hasRelatedSynonym|has.related.synonym)",
    "broad_synonyms": "A (?:oboInOwl:hasBroadSynonym|has.broad.synonym)",
    "narrow_synonyms": "A (?:oboInOwl:hasNarrowSynonym|has.narrow.synonym)",
    "xrefs": "A (?:oboInOwl:hasDbXref|database.cross.reference)",
    "retired": "A (?:owl:)?deprecated",
    "replaced_by": "A (?:IAO:0100001|term replaced by)",
}
_EXPRESSION = r"^[^']*(?:'[^']*'[^']*)*\s(?:some|only|value|min \d+|max \d+|exactly \d+)\s|'\s+(?:and|or)\s"


def template_row(top: Rows) -> int:
    """The number of the row of template strings, or 0."""
    if len(top) < 2:
        return 0
    number = list(top)[1]
    cells = list(filter(None, top[number]))
    return number if {"ID", "LABEL"} & set(cells) and all(map(_TEMPLATE.fullmatch, cells)) else 0


def translated(sheet: Sheet) -> tuple[Sheet, Roles]:
    """Turn a sheet whose header is the row of template strings into a plain one, and give its columns' roles.

    The headers become the names in the first row, and the values within a cell are separated by bars.
    """
    names = dict(enumerate(next(iter(sheet.top.values()))))
    headers, columns, roles = {}, {}, defaultdict(list)
    notices = [notice for notice in sheet.notices if notice.places != (f"row {min(sheet.top)}",)]
    for column, cells in sheet.columns.items():
        template, _, separator = sheet.headers[column].partition(" SPLIT=")
        template = re.sub(r"^A[LTI]? '?(.*?)'?(?:@en\S*|\^\^\S+)?$", r"A \1", template)
        template = "SC %" if template == "C %" else template  # ROBOT's older spelling; CLASS_TYPE is ignored
        headers[column] = names.get(column) or template
        cells = pc.replace_substring(cells, separator, "|") if separator else cells
        if relation := re.fullmatch(r"S?C '?([^']+?)'? some %", template):
            headers[column] = RELATION + relation[1].replace(" ", "_")
        if relation or template in ("SC %", "EC %"):
            cells, complex_rows = _named_classes(cells)
            what = f"with a class expression under “{headers[column]}”, which was left out"
            notices += row_notice(sheet.numbers[complex_rows], what, "skipped")
        for role in (role for role, pattern in _ROLES.items() if re.fullmatch(pattern, template)):
            roles[role].append(column)
        columns[column] = cells
    types = [sheet.columns[column] for column, template in sheet.headers.items() if template == "TYPE"]
    sheet = replace(sheet, headers=headers, columns=columns, notices=notices)
    if types:
        sheet = sheet.without(
            filled(types[0]) & ~matching(types[0], "(?i)^(?:owl:)?class$"), "of another type than class"
        )
    return sheet, dict(roles)


def _named_classes(cells: Texts) -> tuple[Texts, Array]:
    """The cells without expressions and without the quotes around labels; and the rows that had an expression."""
    values = pc.split_pattern(cells, "|")
    is_complex = matching(values.flatten(), _EXPRESSION)
    names = pc.replace_substring_regex(values.flatten(), r"^\s*'(.*)'\s*$", r"\1")
    rows = values.value_parent_indices().to_numpy()
    return as_cells(rows[~is_complex], names.filter(~is_complex), len(cells)), np.unique(rows[is_complex])
