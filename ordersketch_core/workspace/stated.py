"""What an ontology states of one concept at a time, by id. It never changes, so its answers are kept."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, flags, texts
from ordersketch_core.ontology.logic_columns import mentions
from ordersketch_core.ontology.ontology import Ontology

Fact = tuple[str, str]  # kind, value


class Stated:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._rows: dict[str, int] = {}
        self._answers: dict[Any, dict[Any, str]] = {}

    def row(self, id: str) -> int:
        if id not in self._rows:
            self._rows[id] = self.ontology.row(id)
        return self._rows[id]

    def field(self, id: str, name: str) -> Any:
        return self.ontology.concept_table[name][self.row(id)].as_py()

    def parents(self, id: str) -> dict[str, str]:
        return self._answer(id, self.ontology.stated_parents)

    def children(self, id: str) -> dict[str, str]:
        return self._answer(id, self.ontology.stated_children)

    def facts(self, id: str) -> dict[Fact, str]:
        return self._answer(id, self.ontology.stated_facts)

    def referrers(self, id: str) -> list[str]:
        """The concepts with a fact that refers to this id."""
        owners, targets = self._references
        return self._ids(owners[flags(pc.equal(targets, id))])

    def named(self, term: str) -> list[str]:
        """The live concepts with this label or synonym, however it is written."""
        entries = self.ontology.terms.find(texts([term]))
        return self._ids(self.ontology.terms.senses(entries[entries >= 0]).items)

    def labelled(self, label: str) -> list[str]:
        """The live concepts with this label, in either letter case. Its index is far cheaper than that of `named`."""
        index, rows_by_first = self._labels
        first = index.find(pc.utf8_lower(texts([label])))[0]
        return self._ids(rows_by_first[first]) if first >= 0 else []

    def _answer(self, id: str, question: Callable[[int], dict[Any, str]]) -> dict[Any, str]:
        if (id, question) not in self._answers:
            self._answers[id, question] = question(row) if (row := self.row(id)) >= 0 else {}
        return self._answers[id, question]

    def _ids(self, rows: Any) -> list[str]:
        return self.ontology.ids.take(rows).to_pylist()

    @cached_property
    def _labels(self) -> tuple[StringIndex, Ragged]:
        count = len(self.ontology)
        index = StringIndex(pc.utf8_lower(self.ontology.labels[:count]))
        return index, Ragged.grouped(index.first, np.arange(count, dtype=np.int32), count)

    @cached_property
    def _references(self) -> tuple[Array, Texts]:
        positions, targets = mentions(self.ontology.fact_table)
        return self.ontology.fact_table["concept"].to_numpy()[positions], targets
