"""From whatever a caller passes as ids or terms to rows, or to an error that says why not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UnknownConceptError, UsageError, WrongTypeError
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology import names
from ordersketch_core.ontology.search import Search


@dataclass(frozen=True, eq=False)
class Index:
    """Ids already looked up in one model, as `Model.index` gives them. Slice or subscript it as an array."""

    hierarchy: Hierarchy
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, positions: Any) -> "Index":
        return Index(self.hierarchy, np.atleast_1d(self.rows[positions]))


Ids = str | Iterable[str] | Index


class Lookup:
    """Ids are tried first, so that the index of terms is made only if a term is asked for."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._ontology = hierarchy, hierarchy.ontology

    @cached_property
    def search(self) -> Search:
        return Search(self._ontology)

    def rows(self, ids: Ids) -> Array:
        if isinstance(ids, Index):
            if ids.hierarchy is not self._hierarchy:
                raise UsageError("This index belongs to another model. Look the ids up again.")
            return ids.rows
        wanted = as_texts(ids)
        if ((rows := names.single_senses(self._ontology, wanted)) < 0).any():
            raise self._unknown(wanted.filter(rows < 0), "id or term")
        return rows

    def row(self, id: Ids) -> int:
        if len(rows := self.rows(id)) != 1:
            raise UsageError(f"One id is needed here, not {len(rows):,}.")
        return int(rows[0])

    def pairs(self, xs: Ids, ys: Ids) -> tuple[Array, Array]:
        """`xs` and `ys` have the same length, or one is a single id, which is broadcast."""
        first, second = self.rows(xs), self.rows(ys)
        if len(first) == len(second):
            return first, second
        if len(first) == 1:
            return np.repeat(first, len(second)), second
        if len(second) == 1:
            return first, np.repeat(second, len(first))
        raise UsageError(f"{len(first):,} ids cannot be paired with {len(second):,}.")

    def sets(self, sets: Iterable[Ids]) -> Ragged:
        sets = list(sets)
        if any(isinstance(ids, str) for ids in sets):
            raise UsageError("Give a list of sets of ids, such as [[a, b], [c]].")
        rows = [np.unique(self.rows(ids)) for ids in sets]
        return Ragged.sized(np.array([*map(len, rows)]), np.concatenate([*rows, np.empty(0, np.int32)]))

    def senses(self, ids_or_terms: Ids, *, inexact: bool = False) -> Ragged:
        if isinstance(ids_or_terms, Index):
            return Ragged(np.arange(len(ids_or_terms) + 1), self.rows(ids_or_terms))
        wanted = as_texts(ids_or_terms)
        if ((rows := self._ontology.rows(wanted)) >= 0).all():
            return Ragged(np.arange(len(rows) + 1), rows)
        senses = names.senses(self._ontology, wanted, inexact=inexact)
        if not senses.sizes.all():
            what = "id or term" if inexact else "id, label or exact synonym"
            raise self._unknown(wanted.filter(senses.sizes == 0), what)
        return senses

    def resolve(self, ids_or_terms: Iterable[str]) -> names.Resolved:
        """The one concept that each id or term names, and the reason where there is none."""
        wanted = as_texts(ids_or_terms)
        if ((rows := self._ontology.rows(wanted)) >= 0).all():
            return names.Resolved(rows, {})
        return names.resolve(self._ontology, wanted)

    def _unknown(self, wanted: Texts, what: str) -> UnknownConceptError:
        error = names.unknown(self._ontology, wanted, what)
        near = self.search.find(error.names[0], 3).query("~retired")
        if near.empty or self._ontology.row(error.names[0]) >= 0:
            return error
        hints = " or ".join(f"{id} ({label})" for id, label in zip(near["id"], near["label"], strict=True))
        return UnknownConceptError(f"{error} Did you mean {hints}?", error.names)


def as_texts(values: Any) -> Texts:
    """Numbers are refused: code 42 must never be taken for row 42."""
    if isinstance(values, pd.DataFrame | pa.Table | dict):
        raise WrongTypeError("Pass one column, not a whole table.")
    try:
        if isinstance(values, str):
            values = [values]
        elif not isinstance(values, list | np.ndarray | pd.Series | pd.Index | pa.Array | pa.ChunkedArray):
            values = list(values)
        return texts(values)
    except UnicodeError as error:
        raise UsageError("A text holds half of a surrogate pair, which is no character.") from error
    except (TypeError, pa.ArrowException) as error:
        raise WrongTypeError('Ids, terms and notes are text: write "42", not 42.') from error
