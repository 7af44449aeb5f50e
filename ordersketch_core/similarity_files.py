"""Users' files of pairs to score, and of counts or annotations to weigh concepts by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays.strings import flags, texts
from ordersketch_core.errors import ReadError, counted, some
from ordersketch_core.formats.files import File
from ordersketch_core.formats.table import read_rows
from ordersketch_core.model import Model
from ordersketch_core.similarity.information import Information
from ordersketch_core.text.lookup import Index

_STEMS = ("id", "concept", "term", "word", "code", "label")
_PAIR_HEADERS = [
    *(
        ("x", "y"),
        ("a", "b"),
        ("first", "second"),
        ("left", "right"),
        ("subject_id", "object_id"),
        ("child", "parent"),
        ("descendant", "ancestor"),
    ),
    *((f"{stem}{one}", f"{stem}{other}") for stem in _STEMS for one, other in ("12", "ab")),
]
_CONCEPT_HEADERS = ("hpo_id", "concept_id", "concept", "code", "term", "id", "label")
_COUNT_HEADERS = ("count", "frequency", "n")
_ITEM_HEADERS = (
    "item",
    "database_id",
    "patient",
    "patient_id",
    "document",
    "ncbi_gene_id",
    "disease_id",
    "disease",
    "gene",
)


@dataclass(frozen=True)
class ScoredPairs:
    table: pa.Table  # the file's columns, and one for each measure; empty where a row was not resolved
    problems: list[str]  # each names its row


def score_file(
    model: Model, file: File, measures: Sequence[str], information: Information | None = None
) -> ScoredPairs:
    """Score each row's two ids or terms: in columns with such names as id1 and id2, or else in the first two."""
    table, numbers, problems = read_rows(file, [name for pair in _PAIR_HEADERS for name in pair])
    if table.num_columns < 2:
        raise ReadError(file.name, "each row needs two concepts.")
    named = next((pair for pair in _PAIR_HEADERS if set(pair) <= set(table.column_names)), table.column_names[:2])
    first, second = (model.lookup.resolve(table[name]) for name in named)
    known = (first.rows >= 0) & (second.rows >= 0)
    xs, ys = (Index(model.hierarchy, side.rows[known]) for side in (first, second))
    for measure in measures:
        scores = np.zeros(len(table))
        scores[known] = model.similarity(xs, ys, measure, information)
        table = table.drop_columns([measure] if measure in table.column_names else [])
        table = table.append_column(measure, pa.array(scores, mask=~known))
    for place in np.flatnonzero(~known).tolist():
        reasons = [side.problems[place] for side in (first, second) if place in side.problems]
        problems.append(f"Row {numbers[place]:,}: {'; '.join(reasons)}.")
    return ScoredPairs(table, problems)


def read_information(model: Model, file: File) -> tuple[Information, list[str]]:
    """Information content from rows of concept and count, or of item and concept; and notices."""
    table, numbers, notices = read_rows(file, [*_CONCEPT_HEADERS, *_COUNT_HEADERS, *_ITEM_HEADERS, "qualifier"])
    concept, count, item = (
        next((name for name in headers if name in table.column_names), None)
        for headers in (_CONCEPT_HEADERS, _COUNT_HEADERS, _ITEM_HEADERS)
    )
    if not concept or not (count or item):
        raise ReadError(file.name, "its header must name the columns concept and count, or item and concept.")
    rows = model.lookup.resolve(table[concept]).rows
    if len(unknown := pc.unique(texts(table[concept]).filter(rows < 0))):
        notices.append(
            f"{counted((rows < 0).sum(), 'row')} with no single known concept, left out: "
            f"{some(unknown[:5].to_pylist(), len(unknown))}."
        )
    kept = rows >= 0
    if "qualifier" in table.column_names:  # HPO's annotations also say what a disease does not have
        kept &= flags(pc.not_equal(table["qualifier"], "NOT"))
    index, table = Index(model.hierarchy, rows[kept]), table.filter(kept)
    if item:
        return model.information(index, items=table[item].to_pandas()), notices
    written = table[count].to_pandas()
    # "1,234" and "1.234" are each a thousand to some and about one to others.
    if (odd := ~written.str.fullmatch(r"[0-9]+(?:\.[0-9]+)?") | written.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}")).any():
        place = f"row {numbers[kept][odd.argmax()]:,}"
        raise ReadError(file.name, f"the count “{written[odd].iloc[0]}” is unclear. Write it in plain digits.", place)
    return model.information(index, counts=pd.to_numeric(written)), notices
