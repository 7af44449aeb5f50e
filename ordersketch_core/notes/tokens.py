"""Texts as one run of words and punctuation marks, each with its place in characters."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.strings import Texts, as_bytes, flags, joined, texts
from ordersketch_core.language.normalising import normalise, with_minus_signs

END = "\f"  # follows every text, so that nothing runs on into the next

# Kinds of character: between tokens, in a word, in a word only between letters, and a token by itself.
_GAP, _LETTER, _INNER, _SINGLE = range(4)
_MARKS = "\f\n.,;:!?()[]/+<>=%−。，；：！？、"
_INNERS = "'’ʼ\N{SOFT HYPHEN}"
_UNSPACED_SCRIPTS = [(0x0E00, 0x0EFF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0x20000, 0x3FFFF)]
# "Pre-eclampsia" is one word, and no mention of eclampsia. A soft hyphen takes up the same place.
_PREFIX = r"(?i)\b(non|pre|anti|hyper|hypo|intra|extra|sub|peri|pseudo|micro|macro|hemi|poly|para|co)[-‐‑]"


@dataclass(frozen=True, eq=False)
class Tokens:
    text: str  # all the texts, each followed by `END`
    text_starts: Array
    starts: Array
    ends: Array
    forms: Array  # of each token, its position among `written`
    written: Texts  # the distinct tokens

    @classmethod
    def of(cls, notes: Texts) -> "Tokens":
        notes = joined(notes, END)
        text_starts = np.concatenate([[0], np.cumsum(pc.utf8_length(notes).to_numpy())])
        text = as_bytes(notes).decode()
        fused = as_bytes(pc.replace_substring_regex(with_minus_signs(notes), _PREFIX, "\\1\N{SOFT HYPHEN}")).decode()
        points = np.frombuffer(fused.encode("utf-32-le"), np.uint32)
        starts, ends = np.empty(len(points), np.int32), np.empty(len(points), np.int32)
        hashes = np.empty(len(points), np.uint64)
        count = _cut(points, _kinds(points), starts, ends, hashes)
        forms, distinct = pd.factorize(hashes[:count])
        example = np.empty(len(distinct), np.int64)
        example[forms] = np.arange(count)
        written = [
            fused[start:end] for start, end in zip(starts[example].tolist(), ends[example].tolist(), strict=True)
        ]
        return cls(text, text_starts, starts[:count], ends[:count], forms, texts(written))

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def words(self) -> Texts:
        """Each distinct token, normalised; a punctuation mark stands for itself."""
        words = normalise(self.written)
        return pc.if_else(pc.equal(words, ""), pc.utf8_normalize(self.written, "NFKC"), words)

    @cached_property
    def firsts(self) -> Array:
        """The first token of each text, and then the number of tokens."""
        return np.searchsorted(self.starts, self.text_starts)

    def are(self, words: str | list[str]) -> Array:
        """For each token, whether it is one of these words."""
        wanted = np.zeros(len(self.written), bool)
        for word in words.split() if isinstance(words, str) else words:
            if word in self._forms_by_word:
                wanted[self._forms_by_word[word]] = True
        return wanted[self.forms]

    def look_like(self, pattern: str) -> Array:
        """For each token, whether it matches a regular expression as written. The mask is cached: do not change it."""
        if pattern not in self._looks:
            self._looks[pattern] = flags(pc.match_substring_regex(self.written, pattern))[self.forms]
        return self._looks[pattern]

    @cached_property
    def _looks(self) -> dict[str, Array]:
        return {}

    @cached_property
    def _forms_by_word(self) -> dict[str, list[int]]:
        forms = defaultdict(list)
        for form, word in enumerate(self.words.to_pylist()):
            forms[word].append(form)
        return forms


def _kinds(points: Array) -> Array:
    """The kind of each character that occurs, by its code point. The normaliser says what a letter is."""
    occurs = np.zeros(points.max(initial=127) + 1, bool)
    occurs[points[points > 127]] = occurs[:128] = True
    characters = list(map(chr, np.flatnonzero(occurs).tolist()))
    kinds = np.zeros(len(occurs), np.uint8)
    for character, folded in zip(
        characters, normalise(texts([f"a{each}a" for each in characters])).to_pylist(), strict=True
    ):
        point = ord(character)
        if character in _MARKS or any(first <= point <= last for first, last in _UNSPACED_SCRIPTS):
            kinds[point] = _SINGLE
        elif " " not in folded:
            kinds[point] = _INNER if character in _INNERS else _LETTER
    return kinds


@kernel
def _cut(points: Array, kinds: Array, starts: Array, ends: Array, hashes: Array) -> int:
    """Fill in each token's span and hash, and return their number. The hash's constants are SplitMix64's."""
    count = at = 0
    while at < len(points):
        kind, end = kinds[points[at]], at + 1
        if kind in (_LETTER, _SINGLE):
            state = np.uint64(points[at]) + np.uint64(0x9E3779B97F4A7C15)
            while kind == _LETTER and (
                kinds[points[end]] == _LETTER or (kinds[points[end]] == _INNER and kinds[points[end + 1]] == _LETTER)
            ):
                state = (state ^ state >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(points[end])
                end += 1
            starts[count], ends[count], hashes[count] = at, end, state
            count += 1
        at = end
    return count
