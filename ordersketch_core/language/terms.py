"""The index from a term to the concepts that it names."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, flags
from ordersketch_core.language.acronyms import are_acronyms
from ordersketch_core.language.normalising import normalise

if TYPE_CHECKING:
    from ordersketch_core.language.word_index import WordIndex


class Terms:
    """Labels and synonyms. An *entry* numbers one; the labels come first, so a concept's row is its label's entry."""

    def __init__(self, labels: Texts, synonyms: Texts, synonym_rows: Array, are_exact: Array) -> None:
        self.written = pa.concat_arrays([labels, synonyms])
        self._label_count = len(labels)
        self.normalised = normalise(self.written)
        self.concept = np.concatenate([np.arange(len(labels), dtype=np.int32), synonym_rows])
        self.exact = np.concatenate([np.ones(len(labels), bool), are_exact])

    def __len__(self) -> int:
        return len(self.concept)

    @cached_property
    def index(self) -> StringIndex:
        return StringIndex(self.normalised)

    @cached_property
    def words(self) -> "WordIndex":
        from ordersketch_core.language.word_index import WordIndex  # so that a mere lookup never reads the lexicon

        return WordIndex(self)

    @cached_property
    def of_concepts(self) -> Ragged:
        """Each concept's entries, its label first."""
        return Ragged.grouped(self.concept, np.arange(len(self)), self._label_count)

    @cached_property
    def is_acronym(self) -> Array:
        return are_acronyms(self.written)

    @cached_property
    def distinct(self) -> Array:
        """The first entry of each distinct term."""
        return np.flatnonzero(self.index.first == np.arange(len(self)))

    def find(self, terms: Texts) -> Array:
        """The first entry of each term, or -1."""
        normalised = normalise(terms)
        return np.where(flags(pc.equal(normalised, "")), -1, self.index.find(normalised))

    def senses(self, entries: Array) -> Ragged:
        """The concepts that each first entry names: exactly if it names any so, otherwise inexactly."""
        return self._senses.take(entries)

    def is_exact(self, entries: Array) -> Array:
        """Whether each first entry is some concept's label or exact synonym."""
        return self._has_exact_sense[entries]

    @cached_property
    def _has_exact_sense(self) -> Array:
        return np.bincount(self.index.first[self.exact], minlength=len(self)) > 0

    @cached_property
    def _senses(self) -> Ragged:
        first = self.index.first
        wanted = self.exact | ~self._has_exact_sense[first]
        return Ragged.sets(first[wanted], self.concept[wanted], len(self))
