"""How each text of a column stands: decided by a person, sure, or undecided."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import TEXT
from ordersketch_core.matching.term_list import TermList, folded

if TYPE_CHECKING:
    from ordersketch_core.model import Model

Match = Literal["exact", "broader", "no match", "undecided"]
EXACT, BROADER, NO_MATCH, UNDECIDED = "exact", "broader", "no match", "undecided"
SURE = "sure"  # no one has decided, but the text means just what a name of the concept means
DECISION_COLUMNS = ["text", "match", "id", "label", "reason"]

# The columns that a table gains, by their names in `TermMap.table`.
_ADDED = {
    "id": "code",
    "label": "label",
    "match": "match",
    "suggested_id": "suggested_code",
    "suggested_label": "suggested_label",
    "suggested_score": "suggested_score",
}


class TermMap:
    """Texts beside their concepts, from `Workspace.map_terms`; or ``TermMap(model, texts)``, with no decisions.

    Only `table` and what is made of it rank every text, and they do so once for each `TermList` and model.
    """

    def __init__(
        self, model: "Model", terms: TermList | str | Iterable[str], decisions: pd.DataFrame | None = None
    ) -> None:
        self.model = model
        self.terms = terms if isinstance(terms, TermList) else TermList(terms)
        self.decisions = pd.DataFrame(columns=DECISION_COLUMNS, dtype="str") if decisions is None else decisions

    def __repr__(self) -> str:
        return f"<TermMap of {self.terms!r}>"

    @cached_property
    def waiting(self) -> pd.DataFrame:
        """text and count of those with no decision, most frequent first; and the `reason` if one has come back."""
        return self._decided.loc[self._decided["match"] == UNDECIDED, ["text", "count", "reason"]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """text, count, match, id, label, reason, and suggested_id, _label and _score, most frequent first.

        A match is exact, broader, no match, sure or undecided. An undecided text has no id, only a suggestion.
        """
        known = self.terms.best_by_model
        if self.model not in known:
            known[self.model] = self._best(self.terms.spellings)
        table = self._decided.copy()
        best = known[self.model].reindex(table.index)
        is_sure = (table["match"] == UNDECIDED) & (table["reason"] == "") & best["sure"]
        table["match"] = table["match"].mask(is_sure, SURE)
        for name in ("id", "label"):
            table[name] = table[name].mask(is_sure, best[name])
            table[f"suggested_{name}"] = best[name].where(table["match"] == UNDECIDED, "")
        table["suggested_score"] = best["score"].where(table["match"] == UNDECIDED)
        return table

    @property
    def sure(self) -> pd.DataFrame:
        """The rows of `table` that are safe to accept unseen."""
        return self.table[self.table["match"] == SURE]

    @property
    def summary(self) -> str:
        """One sentence that counts the texts by their match."""
        counts = self.table["match"].value_counts()
        matches = (EXACT, BROADER, NO_MATCH, SURE, UNDECIDED)
        parts = [f"{counts[match]:,} {match}" for match in matches if match in counts]
        coded = self.table["count"][self.table["id"] != ""].sum()
        return (
            f"{counted(len(self.table), 'distinct text')}: {', '.join(parts) or 'nothing to map'}. "
            f"Rows with a code: {coded:,} of {len(self.terms.table):,}."
        )

    @property
    def coded(self) -> pa.Table:
        """The whole table in Arrow, as text, with code, label, match, and suggested_code, _label and _score added."""
        original, places = self.terms.table, self.terms.places
        added = pa.Table.from_pandas(self.table[list(_ADDED)], preserve_index=False)
        rows = pa.array(places, mask=places < 0)
        columns = [column.cast(TEXT).take(rows).fill_null("") for column in added.columns]
        return pa.table([*original.columns, *columns], [*original.column_names, *_free_names(original.column_names)])

    @checked
    def candidates(self, text: str, k: int = 5, search: str = "") -> pd.DataFrame:
        """List the concepts to choose among for one text.

        Args:
            text: Any text, decided or not.
            k: The most concepts to list, up to 24.
            search: Words to search for, if none of the text's own candidates will do.

        Returns:
            A table with id, label, `score` (NaN in a search), `sure`, `matched` (the name that is like the text, if
            one is) and `broader` (a list of the labels above it, nearest first). The likeliest come first.

        Raises:
            UsageError: If `k` is out of range.

        Example:
            >>> mapped = osk.TermMap(osk.build(osk.read(osk.sample())), ["heart atack"])
            >>> mapped.candidates("heart atack").loc[0, ["label", "matched"]].tolist()
            ['Myocardial infarction', 'Heart attack']
        """
        named = self.model.search(search or text)
        named = named[~named["retired"]]
        found = named[:k].assign(score=np.nan, sure=False) if search else self.model.map_terms(text, k)
        if found["sure"].any():
            spellings = self.terms.spellings
            found["sure"] &= self._best(spellings[spellings.index == folded(text)])["sure"].all()
        matched = dict(zip(named["id"], named["matched"], strict=True))
        return found[["id", "label", "score", "sure"]].assign(
            matched=[matched.get(id, "") for id in found["id"]],
            broader=[self.model.hypernyms(id)["label"].tolist() for id in found["id"]],
        )

    @cached_property
    def _decided(self) -> pd.DataFrame:
        return self.terms.distinct.join(self.decisions.drop(columns="text")).fillna({"match": UNDECIDED}).fillna("")

    def _best(self, spellings: pd.DataFrame) -> pd.DataFrame:
        """The best concept by key. Case may matter, as in ALL, so a text is sure only if all its spellings agree."""
        found = self.model.map_terms(spellings["text"], k=1).set_index("row").reindex(range(len(spellings)))
        found = found.fillna({"id": "", "label": ""}).assign(sure=found["sure"].eq(True))
        by_key = found.set_axis(spellings.index).groupby("key", sort=False)
        return by_key.first(skipna=False).assign(sure=by_key["sure"].all() & (by_key["id"].nunique() == 1))


def _free_names(headers: list[str]) -> list[str]:
    """Names for the added columns. If the table has one of them already, all get the same number."""
    taken = set(map(folded, headers))
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    options = ([name + ending for name in _ADDED.values()] for ending in endings)
    return next(names for names in options if taken.isdisjoint(names))
