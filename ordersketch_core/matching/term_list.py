"""A column of people's own words, as the distinct texts that are to be mapped."""

import unicodedata
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from ordersketch_core.base.notices import Notice
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.ontology.source import Input


def spelling(text: str) -> str:
    return " ".join(text.split())


def folded(text: str) -> str:
    """The key of a text. Only case and blanks are folded, since “?asthma” does not mean “asthma”."""
    return unicodedata.normalize("NFC", spelling(text).lower())


class TermList:
    """Texts to map, in memory, as `read_terms` gives them. Those that differ only in case or blanks count as one.

    Attributes:
        table: The Arrow table that the texts are a column of.
        distinct: `text` (its commonest spelling) and `count`, most frequent first.
        spellings: `text` and `count` of each way that a text is written, the commonest first.
        notices: What reading had to say.
    """

    def __init__(
        self,
        texts: str | Iterable[str],
        table: pa.Table | None = None,
        notices: Sequence[Notice] = (),
        inputs: Sequence[Input] = (),
    ) -> None:
        cells = as_texts(texts)
        self.table = pa.table({"text": cells}) if table is None else table
        self.notices, self.inputs = notices, inputs

        encoded = cells.dictionary_encode()
        values, rows = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        columns = {"key": list(map(folded, values)), "text": list(map(spelling, values))}
        written = pd.DataFrame(columns, dtype="str").assign(count=np.bincount(rows, minlength=len(values)))
        totals = written[written["key"] != ""].groupby(["key", "text"], sort=False).sum()
        self.spellings = _commonest_first(totals).reset_index("text")
        self.distinct = _commonest_first(
            self.spellings.groupby("key", sort=False).agg({"text": "first", "count": "sum"})
        )
        self.places = self.distinct.index.get_indexer(written["key"])[rows]  # of each row in `distinct`; -1 if empty
        # Ranking is the slow part, and no decision changes it. So `TermMap` leaves it here for the next one.
        self.best_by_model: WeakKeyDictionary[object, pd.DataFrame] = WeakKeyDictionary()

    def __repr__(self) -> str:
        return f"<TermList of {len(self.distinct):,} texts in {len(self.table):,} rows>"


def _commonest_first(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.sort_values("count", ascending=False, kind="stable")
