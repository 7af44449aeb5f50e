"""Parts of a hierarchy as tables for people: each has id, label, and whether the concept is in a loop."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.hierarchy.graph import Hierarchy


def described(hierarchy: Hierarchy, rows: Array, **columns: Any) -> pd.DataFrame:
    rows = np.asarray(rows, np.int32)
    return hierarchy.ontology.describe(rows, **columns, in_loop=hierarchy.in_loop(rows))


def hypernyms(hierarchy: Hierarchy, senses: Array) -> tuple[pd.DataFrame, Array]:
    """All above any of the senses, nearest first, with their distance; and their rows."""
    reached, distances = hierarchy.above(senses)
    rows = reached.items[distances > 0]
    found = described(hierarchy, rows, distance=distances[distances > 0].astype(np.int64))
    found = found.sort_values(["distance", "label", "id"]).drop_duplicates("id")
    return found.reset_index(drop=True), rows[found.index]


def children(hierarchy: Hierarchy, row: int) -> pd.DataFrame:
    rows = hierarchy.children[row]
    return described(hierarchy, rows, children=hierarchy.children.sizes[rows]).sort_values(
        ["label", "id"], ignore_index=True
    )


def roots(hierarchy: Hierarchy) -> pd.DataFrame:
    members = hierarchy.members
    rows = members.items[members.starts[:-1][hierarchy.group_parents.sizes == 0]]
    found = described(hierarchy, rows, children=hierarchy.children.sizes[rows])
    return found.iloc[np.lexsort((found["label"].rank(), found["children"] == 0))].reset_index(drop=True)


def shared_hypernyms(hierarchy: Hierarchy, x: Array, y: Array) -> pd.DataFrame:
    (above_x, from_x), (above_y, from_y) = hierarchy.above(x), hierarchy.above(y)
    rows, at_x, at_y = np.intersect1d(above_x.items, above_y.items, return_indices=True)
    shared = described(hierarchy, rows, from_x=from_x[at_x], from_y=from_y[at_y])
    return shared.iloc[np.lexsort((shared["label"].rank(), shared["from_x"] + shared["from_y"]))].reset_index(drop=True)


def links_among(hierarchy: Hierarchy, rows: Array) -> pd.DataFrame:
    parents, ids = hierarchy.parents.take(rows), hierarchy.ontology.ids
    inside = np.isin(parents.items, rows)
    return pa.table(
        {"child": ids.take(rows[parents.owners[inside]]), "parent": ids.take(parents.items[inside])}
    ).to_pandas()
