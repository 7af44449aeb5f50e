"""The sketch vectors and order codes of one hierarchy, for one dimension and seed."""

from functools import cached_property

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.embedding.hashing import group_hashes
from ordersketch_core.embedding.order_codes import choose_width, order_codes
from ordersketch_core.embedding.sketch import Sketcher, ratios
from ordersketch_core.hierarchy.graph import Hierarchy


class Embedding:
    def __init__(self, hierarchy: Hierarchy, dim: int, seed: int, order_bits: int | None) -> None:
        self.hierarchy, self.dim, self.seed = hierarchy, dim, seed
        self.hashes = group_hashes(hierarchy, seed)
        self.order_bits = order_bits or choose_width(hierarchy, self.hashes)
        self.sketcher = Sketcher(self.hashes, dim)

    @cached_property
    def vectors(self) -> Array:
        """The sketch of each concept's upper set, read-only."""
        vectors = self.sketcher.sketch(self.hierarchy.upper_sets, self.hierarchy.group)
        vectors.flags.writeable = False
        return vectors

    @cached_property
    def codes(self) -> Array:
        """The order code of each group."""
        return order_codes(self.hierarchy, self.hashes, self.order_bits)

    def joint_upper_sets(self, concepts: Ragged) -> Ragged:
        """For each row of concepts, such as a term's senses, the union of their upper sets."""
        return self.hierarchy.upper_sets.unions(Ragged(concepts.starts, self.hierarchy.group[concepts.items]))

    def scores_above(self, senses: Ragged, rows: Array) -> Array:
        """R = x·y / y·y, where x is the joint vector of one term's senses and y is each concept in `rows`."""
        upper = self.sketcher.sketch(self.hierarchy.upper_sets, self.hierarchy.group[rows])
        return ratios(self.joint_vectors(senses), upper, np.zeros(len(rows), int), np.arange(len(rows)))

    def joint_vectors(self, concepts: Ragged) -> Array:
        return self.sketcher.sketch(self.joint_upper_sets(concepts))
