"""Where a mention may leave words out: the other items of a list, or a side."""

import numpy as np

from ordersketch_core.notes.masks import at, behind
from ordersketch_core.notes.phrases import Gaps, Phrases

_MOST_ITEMS = 5  # of a list, before its last


class Lists:
    """Lists of single words: "palmar and plantar", "otic, ocular, or renal", "hypoplasia/dysplasia"."""

    def __init__(self, phrases: Phrases) -> None:
        tokens = phrases.tokens
        self._is_filler, comma = phrases.is_filler, tokens.are(",")
        self.is_word = is_word = tokens.look_like(r"^\pL") & ~phrases.is_filler & ~phrases.is_pivot
        self.joins = joins = tokens.are("and or /")
        last = np.flatnonzero(is_word & ~joins & behind(joins))
        item = last - 2
        item -= 2 * (joins[item] & joins[item - 1])  # "and/or"
        item -= comma[item]
        self._items = []  # from the last but one backwards: each one's place, and that of its list's last
        for _ in range(_MOST_ITEMS):
            is_item = (item >= 0) & is_word[item.clip(0)] & ~joins[item.clip(0)]
            item, last = item[is_item], last[is_item]
            self._items.append((item, last))
            item, last = item[comma[item - 1]] - 2, last[comma[item - 1]]

    def sharing_the_end(self) -> Gaps:
        """palmar [and plantar] pits"""
        item, last = map(np.concatenate, zip(*self._items, strict=True))
        return Gaps(item + 1, last + 1)

    def sharing_the_start(self) -> Gaps:
        """pain in the [chest and] back. A longer list must follow a hinge, unlike "chronic cough, rash or fever"."""
        item, last = map(np.concatenate, zip(*self._items, strict=True))
        opens = (np.arange(len(item)) < len(self._items[0][0])) | self._is_filler[item - 1]
        first, last = item[opens], last[opens]
        later = np.concatenate([first + 2 * step for step in range(1, _MOST_ITEMS)])
        first, last = np.tile(first, _MOST_ITEMS - 1), np.tile(last, _MOST_ITEMS - 1)
        is_item = (later < last) & at(self.is_word & ~self.joins, later)
        return Gaps(np.append(item[opens], first[is_item]), np.append(last[: opens.sum()], later[is_item]))


def sides(phrases: Phrases) -> Gaps:
    """fracture of the [left] femur"""
    places = np.flatnonzero(phrases.tokens.are("left right both") & behind(phrases.is_filler))
    return Gaps(places, places + 1)
