"""The lexicon's phrases, found in a run of tokens. `lexicon/cues.toml` explains how a pattern is written."""

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import hashes, texts
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.notes.tokens import Tokens

Phrase = tuple[str, ...]
_MOST_SKIPPED = 3  # words in a row
_MULTIPLIER = 0x9E3779B97F4A7C15


class Matches(NamedTuple):
    """Each one's first and last token, and what it means."""

    first: Array
    last: Array
    meaning: Array


class PhraseBook:
    """Phrases and their meanings, by a rolling hash of their words."""

    def __init__(self, meanings: Mapping[Phrase, object]) -> None:
        words = sorted({word for phrase in meanings for word in phrase})
        hash_of = dict(zip(words, hashes(texts(words)).tolist(), strict=True))

        def key(phrase: Phrase) -> int:
            return reduce(lambda key, word: (key * _MULTIPLIER + hash_of[word]) % 2**64, phrase, 0)

        # The start of a phrase has the row -1: it means nothing yet, but is worth reading on from.
        starts = {phrase[:size]: -1 for phrase in meanings for size in range(1, len(phrase))}
        rows = starts | {phrase: row for row, phrase in enumerate(meanings)}
        keys = np.array([*map(key, rows)], np.uint64)
        order = keys.argsort()
        self._keys, self._rows = keys[order], np.array([*rows.values()])[order]
        self._meanings = np.array([*meanings.values()])
        self._openers = frozenset(phrase[0] for phrase in meanings)

    def find(self, tokens: Tokens, allowed: Array | bool = True, skipped: Array | None = None) -> Matches:
        """The phrases that start at an allowed token and lie within no longer one. They may span `skipped` tokens."""
        first = (tokens.are(self._openers) & allowed).nonzero()[0]
        rows, last = np.full(len(first), -1), first.copy()
        going, places, keys = np.arange(len(first)), first, np.zeros(len(first), np.uint64)
        while len(going):
            keys = keys * np.uint64(_MULTIPLIER) + tokens.word_hashes[tokens.forms[places]]
            slots = self._keys.searchsorted(keys) % len(self._keys)
            known = self._keys[slots] == keys
            going, places, keys, found = going[known], places[known], keys[known], self._rows[slots[known]]
            whole = found >= 0
            rows[going[whole]], last[going[whole]] = found[whole], places[whole]
            places = places + 1  # no phrase holds the mark that ends a text, so this is still a token
            if skipped is not None:
                for _ in range(_MOST_SKIPPED):
                    places = places + skipped[places]
        first, last, rows = first[rows >= 0], last[rows >= 0], rows[rows >= 0]
        outermost = last > np.concatenate([[-1], np.maximum.accumulate(last)[:-1]])
        return Matches(first[outermost], last[outermost], self._meanings[rows[outermost]])


def spelled_out(patterns: Iterable[str]) -> list[Phrase]:
    """Every phrase that some pattern stands for.

    >>> spelled_out(["[been] ruled|rules out"])
    [('been', 'ruled', 'out'), ('been', 'rules', 'out'), ('ruled', 'out'), ('rules', 'out')]
    """
    choices = chain.from_iterable(product(*map(_choices, pattern.split())) for pattern in patterns)
    return [tuple(filter(None, words)) for words in choices]


def _choices(place: str) -> list[str]:
    """The words that may stand in one place of a pattern, where "" leaves it empty."""
    if place.startswith("["):
        return [*_choices(place[1:-1]), ""]
    lists = (word_list("notes", word[1:-1]) if word.startswith("{") else [word] for word in place.split("|"))
    return list(chain.from_iterable(lists))
