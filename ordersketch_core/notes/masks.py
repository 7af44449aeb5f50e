"""Searches in masks, which have one entry for each token."""

import numpy as np

from ordersketch_core.base.arrays import Array


class Marks:
    """The places of the tokens that a mask marks."""

    def __init__(self, mask: Array) -> None:
        self.places = mask.nonzero()[0]
        self._bounded = np.concatenate([[-1], self.places, [len(mask) - 1]])

    def before(self, positions: Array) -> Array:
        """The last mark before each position, or -1."""
        return self._bounded[self.places.searchsorted(positions)]

    def after(self, positions: Array) -> Array:
        """The first mark after each position, or else the last token."""
        return self._bounded[self.places.searchsorted(positions, "right") + 1]


def marking(positions: Array, count: int) -> Array:
    """The mask of `count` tokens that marks these."""
    mask = np.zeros(count, bool)
    mask[positions] = True
    return mask


def covered(first: Array, last: Array, count: int) -> Array:
    """The mask of `count` tokens that marks every span from `first` to `last`, inclusive."""
    sizes = last - first + 1
    return marking(np.repeat(last + 1 - sizes.cumsum(), sizes) + np.arange(sizes.sum()), count)


def behind(mask: Array) -> Array:
    """The tokens that come just after a marked one."""
    return np.concatenate([[False], mask])[:-1]


def at(column: Array, positions: Array) -> Array:
    """A column's entries, where a position past the end stands for the last token."""
    return column[np.minimum(positions, len(column) - 1)]
