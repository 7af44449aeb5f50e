"""What a merge adds above the concepts of the first ontology."""

import numpy as np
import pandas as pd

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.phrasing import some
from ordersketch_core.hierarchy.graph import Hierarchy


def gains(before: Hierarchy, after: Hierarchy) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The concepts that gain broader ones, each with its `count`; and those broader ones, each with theirs."""
    rows = after.ontology.rows(before.ontology.ids[: len(before)])
    kept = np.flatnonzero(rows >= 0)
    (had, was_above), (has, is_above) = _counts(before, kept), _counts(after, rows[kept])
    is_above[rows[kept]] -= was_above[kept]
    gaining, gained = np.flatnonzero(has > had), np.flatnonzero(is_above > 0)
    tables = (
        before.ontology.describe(kept[gaining], count=(has - had)[gaining]),
        after.ontology.describe(gained, count=is_above[gained]),
    )
    gainers, broader = (
        table.sort_values(["count", "id"], ascending=[False, True], ignore_index=True) for table in tables
    )
    return gainers, broader


def describe_gains(gaining: pd.DataFrame, gained: pd.DataFrame) -> str:
    most = some([f"“{label}” ({count:,})" for label, count in gained[:3][["label", "count"]].to_numpy()], len(gained))
    return f"Of the first ontology’s concepts, {len(gaining):,} gain broader ones: {most}."


def _counts(hierarchy: Hierarchy, rows: Array) -> tuple[Array, Array]:
    """The size of each row's upper set; and for every concept, how many of the rows are at or beneath it."""
    upper = hierarchy.upper_sets.take(hierarchy.group[rows])
    beneath = np.bincount(upper.items, minlength=len(hierarchy.members))[hierarchy.group]
    return upper.totals(hierarchy.members.sizes[upper.items]), beneath
