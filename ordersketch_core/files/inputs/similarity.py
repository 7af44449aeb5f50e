"""Users' files of pairs to score, and of counts or annotations to weigh concepts by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.errors import ColumnsUnclearError, ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.purposes import Purpose, Role, unclaimed
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.hierarchy.lookup import Index
from ordersketch_core.model import Model
from ordersketch_core.similarity.information import Information

_STEM = "(?:id|concept|term|word|code|label)"
_NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:[Ee][+-]?[0-9]{1,2})?"
# As HPO's annotations write it: none of the patients, or the term Excluded.
_NEVER = r"^(?:0+(?:[.,]0+)?\s*%?|0+/\d+|HP:0040285)$"


@dataclass(frozen=True)
class ScoredPairs:
    table: pa.Table  # the file's columns, and one for each measure; empty where a row was not resolved
    notices: list[Notice]


def pairs_to_score(model: Model) -> Purpose:
    roles = {
        "first": Role("The first concept", [f"x|a|first|left|subjectid|child|descendant|{_STEM}[1a]"]),
        "second": Role("The second concept", [f"y|b|second|right|objectid|parent|ancestor|{_STEM}[2b]"]),
    }

    def guess(sheet: Sheet, headed: Roles) -> Roles:
        """The leftmost columns that name concepts."""
        spare = iter(sorted(unclaimed(sheet, headed), key=lambda column: not _concept_count(model, sheet, column)))
        return {role: headed[role] or list(islice(spare, 1)) for role in roles}

    return Purpose("each row needs two concepts.", roles, guess, partial(_is_concept, model))


def counts_or_annotations(model: Model) -> Purpose:
    items = ["item", "databaseid", "patient", "patientid", "document", "ncbigeneid", "diseaseid", "disease", "gene"]
    roles = {
        "concept": Role("The concept", ["hpoid", "conceptid", "concept", "code", "term", "id", "label"]),
        "count": Role("How often it occurs", ["count", "frequency", "n"], False),
        "item": Role("Who or what has it, such as a patient", items, False),
        "qualifier": Role("NOT, where it is absent", ["qualifier"], False),
    }

    def guess(sheet: Sheet, headed: Roles) -> Roles:
        """Only the concepts are known by content: a column of numbers may hold counts, or patients."""
        found = {column: _concept_count(model, sheet, column) for column in sheet.columns}
        concept = sorted(filter(found.get, headed["concept"] or found), key=lambda column: -found[column])
        concept = (concept or headed["concept"])[:1]
        return {role: [at for at in columns if [at] != concept] for role, columns in headed.items()} | {
            "concept": concept
        }

    needs = "it needs the columns concept and count, or item and concept."
    return Purpose(needs, roles, guess, partial(_is_concept, model))


def score_file(
    model: Model,
    file: File,
    measures: Sequence[str],
    information: Information | None = None,
    options: ReadOptions | None = None,
) -> ScoredPairs:
    """Score each row's two ids or terms."""
    layout = pairs_to_score(model).read(file, options)
    sheet, notices = layout.sheet, layout.sheet.notices[:]
    table = pa.table({sheet.unique_title(column): cells for column, cells in sheet.columns.items()})
    first, second = (model.lookup.resolve(layout.column(role)) for role in ("first", "second"))
    known = (first.rows >= 0) & (second.rows >= 0)
    xs, ys = (Index(model.hierarchy, side.rows[known]) for side in (first, second))
    for measure in measures:
        scores = np.zeros(len(table))
        scores[known] = model.similarity(xs, ys, measure, information)
        table = table.drop_columns([measure] if measure in table.column_names else [])
        table = table.append_column(measure, pa.array(scores, mask=~known))
    for place in np.flatnonzero(~known).tolist():
        reasons = [side.problems[place] for side in (first, second) if place in side.problems]
        number = sheet.numbers[place]
        notices.append(Notice(f"Row {number:,}: {'; '.join(reasons)}.", "skipped", 1, [f"row {number}"]))
    return ScoredPairs(table, notices)


def read_information(model: Model, file: File, options: ReadOptions | None = None) -> tuple[Information, list[Notice]]:
    """Information content from rows of concept and count, or of item and concept; and notices."""
    purpose = counts_or_annotations(model)
    layout = purpose.read(file, options)
    if not layout.roles.keys() & {"count", "item"}:
        raise ColumnsUnclearError(file.name, purpose.needs)
    is_absent = flags(pc.equal(pc.utf8_upper(layout.column("qualifier")), "NOT"))
    if "item" in layout.roles:
        is_absent = is_absent | flags(pc.match_substring_regex(layout.column("count"), _NEVER))
    layout = layout.without(is_absent, "in which the concept is absent (NOT, or a frequency of 0)")
    if "item" in layout.roles:
        layout = layout.without(flags(pc.equal(layout.column("item"), "")), "with no item")
    concepts, numbers, notices = layout.column("concept"), layout.sheet.numbers, layout.sheet.notices[:]
    rows = model.lookup.resolve(concepts).rows
    if len(unknown := np.flatnonzero(rows < 0)):
        places = [f"row {numbers[at]} (“{concepts[at]}”)" for at in unknown[:5]]
        opening = f"{counted(len(unknown), 'row')} with no single known concept, left out:"
        notices.append(listing(opening, "skipped", places, len(unknown)))
    kept = rows >= 0
    index = Index(model.hierarchy, rows[kept])
    if "item" in layout.roles:
        return model.information(index, items=layout.column("item").filter(kept).to_pandas()), notices
    written = pc.replace_substring_regex(layout.column("count").filter(kept), r"\pZ(\d{3})", r"\1").to_pandas()
    # "1,234" and "1.234" are each a thousand to some and about one to others.
    if (odd := ~written.str.fullmatch(_NUMBER) | written.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}")).any():
        place = f"row {numbers[kept][odd.argmax()]:,}"
        raise ReadError(file.name, f"the count “{written[odd].iloc[0]}” is unclear. Write it in plain digits.", place)
    return model.information(index, counts=pd.to_numeric(written)), notices


def _is_concept(model: Model, cell: str) -> bool:
    return bool(model.lookup.resolve([cell]).rows[0] >= 0)


def _concept_count(model: Model, sheet: Sheet, column: int) -> int:
    """How many of a column's first cells name a concept."""
    return int((model.lookup.resolve(sheet.columns[column][:100]).rows >= 0).sum())
