"""Find 64-bit keys among many."""

import numpy as np
import pandas as pd

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged


class KeyIndex:
    """A map from well-mixed keys to their positions, behind a table of their top bits that rules most others out."""

    def __init__(self, keys: Array) -> None:
        numbers, distinct = pd.factorize(keys)
        self._index, self._places = pd.Index(distinct), Ragged.grouped(numbers, np.arange(len(keys)), len(distinct))
        self._index.get_indexer(keys[:1])  # builds the hash table before several threads need it
        bits = (32 * len(distinct) + 1).bit_length()
        self._shift, self._sieve = np.uint64(64 - bits), np.zeros(1 << bits, bool)
        self._sieve[distinct >> self._shift] = True

    @property
    def firsts(self) -> Array:
        """For each position, the first with the same key."""
        firsts = np.empty_like(self._places.items)
        firsts[self._places.items] = self._places.items[self._places.starts[self._places.owners]]
        return firsts

    def might_hold(self, keys: Array) -> Array:
        """A quick first test, which nearly all absent keys fail."""
        return self._sieve[(keys >> self._shift).view(np.int64)]

    def find(self, keys: Array, most: float = np.inf) -> tuple[Array, Array]:
        """Every match, as a position in `keys` and a position in the index. A key with over `most` has none."""
        numbers = self._index.get_indexer(keys)
        found = np.flatnonzero(numbers >= 0)
        found = found[self._places.sizes_of(numbers[found]) <= most]
        places = self._places.take(numbers[found])
        return found[places.owners], places.items
