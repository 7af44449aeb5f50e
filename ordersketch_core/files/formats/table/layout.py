"""Which column has which role, as the headers suggest and the user corrects."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.errors import ColumnsUnclearError, ReadError
from ordersketch_core.base.phrasing import listed, some
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.table import robot
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.cells import filled, matching
from ordersketch_core.files.table.header_row import Clues
from ordersketch_core.files.table.headers import FACT_KINDS, ROLES, chosen_headers, loose, meaning, named_words
from ordersketch_core.files.table.loading import ENDINGS, load
from ordersketch_core.files.table.sheet import Layout, Roles, Sheet

_SAMPLE = 10_000  # rows
ROLES_OF_SEVERAL_COLUMNS = {"parents", "children", "levels", "level_codes", *FACT_KINDS}
_LINKING = {"parents", "children", "levels", "nested_codes"}
_MAY_SHARE_A_COLUMN = {"label", "nested_codes"}
_SENTENCE = r"\pL[.,:?!]$|.{200}"


def find_layout(file: File, options: ReadOptions) -> Layout:
    """Its shape is "concepts" (a row for each), "pairs", "levels" or "flat"."""
    chosen = chosen_headers(options.columns, ROLES)
    named = named_words(chosen)
    # Columns are given by number where there may be no header, and "Disease" is then a concept.
    no_header = ["", "label", "group"] if any(header[:1].isdigit() for header in chosen.values()) else [""]
    clues = Clues(lambda cell: loose(cell) in named or meaning(cell)[1] not in no_header)
    sheet = load(file, clues, options)
    templated = None
    if number := robot.template_row(sheet.top):
        sheet, templated = robot.translated(load(file, clues, replace(options, header_row=number)))
    stated = {role: sheet.named(header, role, role in ROLES_OF_SEVERAL_COLUMNS) for role, header in chosen.items()}
    taken = [column for role, columns in stated.items() if role not in _MAY_SHARE_A_COLUMN for column in columns]
    if len(set(taken)) < len(taken):
        raise ColumnsUnclearError(file.name, "one column was given two roles. Choose a column for each.")
    roles = _guess(sheet, stated) if templated is None else templated | stated
    roles = {role: _as_many_as_fit(role, columns) for role, columns in roles.items() if columns}
    if len(sheet.columns) == 1 and not roles and not _is_prose(sheet):
        roles["label"] = list(sheet.columns)
    if "level_codes" in roles and len(roles["level_codes"]) != len(roles.get("levels", [])):
        raise ColumnsUnclearError(file.name, "each level needs one column of names and one of codes.")
    return Layout(sheet, roles, _shape(sheet, roles, "parents" in stated))


def clear_layout(file: File, options: ReadOptions) -> Layout:
    layout = find_layout(file, options)
    sheet = layout.sheet
    if sheet.rivals:
        names = listed([f"“{name}”" for name in (sheet.sheets[0], *sheet.rivals)])
        cause = f'the sheets {names} each hold a table. Choose one with --sheet NAME, or in Python sheet="NAME".'
        raise ReadError(file.name, cause)
    if "id" not in (options.columns or {}) and (rivals := _rival_ids(layout)):
        titles = listed([f"“{sheet.title(column)}”" for column in rivals])
        advice = 'Say which with --column id=HEADER, or in Python columns={"id": "HEADER"}.'
        raise ColumnsUnclearError(file.name, f"the columns {titles} could each hold the codes of the parents. {advice}")
    if layout.shape:
        return layout
    if len(sheet.columns) < 2:
        raise ReadError(file.name, "it holds plain text, not an ontology or a list of concepts.")
    found = [header or sheet.columns[column][0].as_py() for column, header in sheet.headers.items()]
    missing = [] if layout.roles.keys() & {"id", "label"} else ["id"]
    missing += [] if layout.roles.keys() & _LINKING else ["parents"]
    asked = " and which ".join({"id": "the concepts", "parents": "their parents"}[role] for role in missing)
    flags = " ".join(f"--column {role}=HEADER" for role in missing)
    raise ColumnsUnclearError(
        file.name,
        f"it is unclear which column holds {asked} ({some([f'“{cell[:40]}”' for cell in found], most=8)}). "
        f"Say so with {flags}, or in Python columns={dict.fromkeys(missing, 'HEADER')}. ".replace("'", '"')
        + "Where there is no header row, give the column's number; a flat list takes --column parents=.",
    )


def _rival_ids(layout: Layout) -> list[int]:
    """Where no header names the ids, the different columns that might hold them, if there are several."""
    sheet, roles = layout.sheet, layout.roles
    if not {"id", "label", "parents"} <= roles.keys():
        return []
    id = roles["id"][0]
    if meaning(sheet.headers[id])[1]:
        return []
    spare = [column for column in layout.spare if sheet.columns[column] != sheet.columns[id]]
    rivals = _used_as_ids(sheet, spare, roles["label"][0], roles["parents"][0])
    return [id, *rivals] if rivals else []


def _as_many_as_fit(role: str, columns: list[int]) -> list[int]:
    return columns if role in ROLES_OF_SEVERAL_COLUMNS else columns[:1]


def _is_prose(sheet: Sheet) -> bool:
    """Any text can be read as one column, but a letter or a file of an unknown format is no list of concepts."""
    (cells,) = sheet.columns.values()
    is_named_as_list = sheet.name.lower().endswith((*ENDINGS, ".txt")) or "." not in sheet.name
    return not is_named_as_list or 2 * matching(cells, _SENTENCE).sum() > len(cells)


def _guess(sheet: Sheet, stated: Roles) -> Roles:
    """The roles that the user stated, and the others as the headers and cells suggest."""
    taken = {column for columns in stated.values() for column in columns}
    found: Roles = defaultdict(list)  # the columns by their header's meaning, likeliest first; "" for unknown headers
    for column in sorted(sheet.columns.keys() - taken, key=lambda at: (meaning(sheet.headers[at]), at)):
        found[meaning(sheet.headers[column])[1]].append(column)
    roles = dict(stated)
    if stated.get("nested_codes") and "id" not in stated:
        roles["id"] = stated["nested_codes"]

    def give(role: str, *candidates: list[int]) -> list[int]:
        """Give a role that is still open the first candidate list with free columns. Return the role's columns."""
        free = ([column for column in columns if column not in taken] for columns in candidates)
        columns = roles.setdefault(role, _as_many_as_fit(role, next(filter(None, free), [])))
        taken.update(columns)
        return columns

    unnamed = not (found["id"] or found["label"] or stated.get("id") or stated.get("label"))
    if unnamed and found["children"]:  # each row is a parent, with its children
        give("id", found["parent_id"], found["parents"])
        give("label", found["parent_name"])
    parents = give("parents", found["parent_id"], found["parents"], found["parent_name"], found["ancestors"])
    if parents and (found["child"] or found["child_name"]) and not (found["label"] or stated.get("label")):
        # Beside "child" and "parent", a column "id" may number the rows; it is the concept's if parents use it.
        coded = [column for column in found["id"] if _shared(sheet, column, parents[0])]
        give("id", coded, found["child"])
        give("label", found["child_name"], found["child"])
    if parents and len(found["id"]) > 1:
        found["id"].sort(key=lambda column: -_shared(sheet, column, parents[0]))
    if parents and found["label"] and not found["id"] and "id" not in roles:
        found["id"] = _used_as_ids(sheet, [at for at in found[""] if at not in taken], found["label"][0], parents[0])
    give("id", found["id"])
    label = give("label", found["label"], found["description"] if roles["id"] else [])
    give("definition", found["definition"], found["description"])
    give("children", found["children"], found["child"])
    if parents:
        give("parent_label", found["parent_name"], found["parents"] if found["parent_id"] else [])
        give("relation", found["relation"])
    elif not (roles["children"] or stated.get("nested_codes")) and ("parents" not in stated or "levels" in stated):
        names, codes = _levels(sheet, found)
        if codes and stated.get("levels") == codes:  # the user named the levels by their codes
            roles["levels"], roles["level_codes"] = names, codes
        give("levels", names or _indented(sheet, label)[1:])
        give("level_codes", codes if len(codes) == len(roles["levels"]) else [])
    for role in (*FACT_KINDS, "retired", "placeholder"):
        give(role, found[role])
    if label and roles.get("levels") and roles["levels"] == _indented(sheet, label)[1:]:  # the label is the top level
        roles["levels"], roles["label"] = label + roles["levels"], []
    return roles


def _shared(sheet: Sheet, column: int, parents: int) -> int:
    """How many cells in a sample of the column `parents` also occur in `column`."""
    cells = sheet.columns[column]
    return pc.is_in(sheet.columns[parents][:_SAMPLE], cells.filter(filled(cells))).true_count


def _used_as_ids(sheet: Sheet, columns: list[int], label: int, parents: int) -> list[int]:
    """Those of the columns that hold most of the parents, and more of them than the labels do."""
    least = max(_shared(sheet, label, parents), filled(sheet.columns[parents][:_SAMPLE]).sum() / 2)
    distinct = (at for at in columns if len(pc.unique(sheet.columns[at])) >= len(pc.unique(sheet.columns[label])))
    return [column for column in distinct if _shared(sheet, column, parents) > least]


def _levels(sheet: Sheet, found: Roles) -> tuple[list[int], list[int]]:
    """The columns of names and of codes, broadest first: Level 1, Level 2, ...; or Category, Subcategory, ..."""

    def depth(column: int) -> int:
        header = loose(sheet.headers[column])
        return int(re.sub(r"\D", "", header) or header.count("sub"))

    for stem in ("level", "group"):
        # "Level 1" holds codes beside "Level 1 name", and names beside "Level 1 code".
        bare, names, codes = ({depth(at): at for at in found[stem + end]} for end in ("", "_name", "_code"))
        names, codes = codes | bare | names, names | bare | codes
        if len(names) > 1 or (names != codes and found["id"] and stem == "level"):
            depths = sorted(names)
            return [names[at] for at in depths], [codes[at] for at in depths] if names != codes else []
    return [], []


def _indented(sheet: Sheet, label: list[int]) -> list[int]:
    """The label's column and the unnamed ones after it, if each row fills just one of them."""
    columns = label[:]
    while columns and sheet.headers.get(columns[-1] + 1) == "":
        columns.append(columns[-1] + 1)
    return columns if len(columns) > 1 and np.max(sum(filled(sheet.columns[at]) for at in columns)) == 1 else []


def _shape(sheet: Sheet, roles: Roles, parents_are_stated: bool) -> str:
    if "levels" in roles:
        return "levels"
    if not (keys := roles.get("id") or roles.get("label")):
        return ""
    if not roles.keys() & _LINKING:
        return "flat" if parents_are_stated or not _may_have_parents(sheet, roles) else ""
    key_meaning = meaning(sheet.headers[keys[0]])[1]
    if key_meaning.startswith(("child", "parent")):
        return "pairs"
    has_two_ends = roles.keys() - {"relation"} in ({"id", "parents"}, {"label", "parents"})
    # A row with no parent shows that each concept is meant to have a row.
    is_edge_list = (
        has_two_ends and key_meaning not in ("id", "label") and filled(sheet.columns[roles["parents"][0]]).all()
    )
    return "pairs" if is_edge_list else "concepts"


def _may_have_parents(sheet: Sheet, roles: Roles) -> bool:
    """Whether a column with no role names other rows' concepts."""
    keys = roles.get("id", []) + roles.get("label", [])
    spare = sheet.columns.keys() - {column for columns in roles.values() for column in columns}
    for key, column in product(keys, spare):
        cells = sheet.columns[column]
        others = cells.filter(filled(cells) & flags(pc.not_equal(cells, sheet.columns[key])))
        if 2 * pc.is_in(others, sheet.columns[key]).true_count > len(others):
            return True
    return False
