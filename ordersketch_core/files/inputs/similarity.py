"""Users' files of pairs to score, and of counts or annotations to weigh concepts by."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.errors import ColumnsUnclearError, ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import FileLike, as_file
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.purposes import Purpose, Role, unclaimed
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.hierarchy.lookup import Index
from ordersketch_core.model import Model
from ordersketch_core.similarity.exact import MEASURES
from ordersketch_core.similarity.information import Information

_STEM = "(?:id|concept|term|word|code|label)"
_NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:[Ee][+-]?[0-9]{1,2})?"
# A frequency of zero, as HPO's annotations write it: 0%, 0/12, or the id of the term Excluded.
_NEVER = r"^(?:0+(?:[.,]0+)?\s*%?|0+/\d+|HP:0040285)$"
_SAMPLED_CELLS = 100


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
        others = {role: [column for column in columns if column not in concept] for role, columns in headed.items()}
        return others | {"concept": concept}

    needs = "it needs the columns concept and count, or item and concept."
    return Purpose(needs, roles, guess, partial(_is_concept, model))


@checked
def score_pairs(
    model: Model,
    file: FileLike,
    measures: str | Sequence[str] = "lch",
    information: Information | None = None,
    options: ReadOptions | None = None,
) -> tuple[pd.DataFrame, list[Notice]]:
    r"""Score each row of a table that has two ids or terms.

    Args:
        model: The model to score by.
        file: The path of the table.
        measures: One or several of the measures of `Model.similarity`, or "all".
        information: Information content of your own, from `Model.information` or `read_information`. By default, it
            comes from the hierarchy.
        options: The table's sheet and header row, and the columns with the roles first and second.

    Returns:
        The table with a further column for each measure; and notices. A row that does not name two concepts has NaN,
        and a notice.

    Raises:
        ReadError: If the table cannot be read.
        ColumnsUnclearError: If the two columns cannot be told.
        UsageError: If a measure is unknown.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> _ = Path("pairs.csv").write_text("id1,id2\nViral pneumonia,Pneumonia\n")
        >>> scores, notices = osk.score_pairs(model, "pairs.csv", "path")
        >>> scores["path"].tolist()
        [0.5]
    """
    measures = [measures] if isinstance(measures, str) else list(measures)
    measures = MEASURES if "all" in measures else measures
    layout = pairs_to_score(model).read(as_file(file), options)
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
    return table.to_pandas(), notices


@checked
def read_information(
    model: Model, file: FileLike, options: ReadOptions | None = None
) -> tuple[Information, list[Notice]]:
    r"""Read information content from rows of a concept and its count, or of an item and a concept that it has.

    Args:
        model: The model that it is for.
        file: The path of a table, such as phenotype.hpoa.
        options: The table's sheet and header row, and the columns with the roles concept, count, item and qualifier.

    Returns:
        What `Model.similarity` takes as `information`; and notices of the rows that were left out.

    Raises:
        ReadError: If the table or a count cannot be read.
        ColumnsUnclearError: If the columns cannot be told.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> _ = Path("counts.csv").write_text("concept,count\nAsthma,1\nGout,3\n")
        >>> information, notices = osk.read_information(model, "counts.csv")
        >>> model.similarity("Asthma", "Asthma", "resnik", information).round(2).tolist()
        [1.39]
    """
    purpose = counts_or_annotations(model)
    layout = purpose.read(file := as_file(file), options)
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
    return int((model.lookup.resolve(sheet.columns[column][:_SAMPLED_CELLS]).rows >= 0).sum())
