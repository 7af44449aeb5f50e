"""Questions about tagged notes."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import expect_columns
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.notes.cues import STATUSES

AFFIRMED = STATUSES[:1]


def with_status(mentions: pd.DataFrame, statuses: Collection[str]) -> pd.DataFrame:
    expect_columns("mentions", mentions, "document", "id", "status")
    wanted = [statuses] if isinstance(statuses, str) else list(statuses)
    if not all(status in STATUSES for status in wanted):
        raise UsageError(f"A mention's status is one of {', '.join(STATUSES)}.")
    return mentions[mentions["status"].isin(wanted)]


def describe_missed(missed: pd.DataFrame) -> str:
    """A sentence about the mentions that only related terms find."""
    terms = [f"“{text}”" for text in missed["text"].value_counts().index]
    return f"Related terms ({some(terms)}) would find {counted(missed['document'].nunique(), 'more note')}."


def beneath(hierarchy: Hierarchy, mentions: pd.DataFrame, senses: Array) -> pd.DataFrame:
    """The mentions of any kind of these concepts, with a `chain` of labels and whether it is `in_loop`."""
    ontology, ids = hierarchy.ontology, mentions["id"].unique()
    rows, reasons = ontology.rows(texts(ids)), {}
    ids, rows = ids[rows >= 0], rows[rows >= 0]
    for sense in senses.tolist():
        fitting = hierarchy.is_a(rows, np.full(len(rows), sense))
        for id, row in zip(ids[fitting], rows[fitting].tolist(), strict=True):
            chain = hierarchy.chain(row, sense)
            reasons[id] = (
                " → ".join(ontology.labels.take(chain).to_pylist()),
                hierarchy.in_loop(np.array(chain)).any(),
            )
    explained = pd.DataFrame.from_dict(reasons, "index", columns=["chain", "in_loop"]).astype(
        {"chain": "str", "in_loop": bool}
    )
    found = mentions[mentions["id"].isin(list(reasons))].join(
        explained.set_axis(explained.index.astype("str")), on="id"
    )
    return found[sorted(found, key="sentence".__eq__)].reset_index(drop=True)  # the longest column goes last
