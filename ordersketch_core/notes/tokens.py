"""Texts as one run of words and punctuation marks, each with its place in characters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.strings import Texts, as_bytes, flags, from_buffers, hashes, joined, texts
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.normalising import normalise, with_minus_signs

END = "\f"  # follows every text, so that nothing runs on into the next

# Kinds of character: between tokens, in a word, in a word only between letters, and a token by itself.
_GAP, _LETTER, _INNER, _SINGLE = range(4)
_MARKS = "\f\n.,;:!?()[]/+<>=%−。，；：！？、☐□☑☒✓✔✅✗✘❌"
_INNERS = "'’ʼ\N{SOFT HYPHEN}"
_UNSPACED_SCRIPTS = [(0x0E00, 0x0EFF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0x20000, 0x3FFFF)]
# "Pre-eclampsia" is one word, and no mention of eclampsia. A soft hyphen takes up the same place.
_PREFIX = r"(?i)\b(non|pre|anti|hyper|hypo|intra|extra|sub|peri|pseudo|micro|macro|hemi|poly|para|co)[-‐‑]"


@dataclass(frozen=True, eq=False)
class Tokens:
    encoded: bytes  # all the texts in UTF-8, each followed by `END`
    points: Array  # their characters
    text_starts: Array
    starts: Array
    ends: Array
    forms: Array  # of each token, its position among `written`
    written: Texts  # the distinct tokens

    @classmethod
    def of(cls, notes: Texts) -> "Tokens":
        notes = joined(notes, END)
        text_starts = np.concatenate([[0], np.cumsum(pc.utf8_length(notes).to_numpy())])
        fused = as_bytes(pc.replace_substring_regex(with_minus_signs(notes), _PREFIX, "\\1\N{SOFT HYPHEN}")).decode()
        points = np.frombuffer(fused.encode("utf-32-le"), np.uint32)
        starts, ends = np.empty(len(points), np.int32), np.empty(len(points), np.int32)
        keys = np.empty(len(points), np.uint64)
        count = _cut(points, _kinds(points), starts, ends, keys)
        forms, distinct = pd.factorize(keys[:count])
        example = np.empty(len(distinct), np.int64)
        example[forms] = np.arange(count)
        written = [
            fused[start:end] for start, end in zip(starts[example].tolist(), ends[example].tolist(), strict=True)
        ]
        return cls(as_bytes(notes), points, text_starts, starts[:count], ends[:count], forms, texts(written))

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def words(self) -> Texts:
        """Each distinct token, normalised; a punctuation mark stands for itself."""
        words = normalise(self.written)
        return pc.if_else(pc.equal(words, ""), pc.utf8_normalize(self.written, "NFKC"), words)

    @cached_property
    def word_hashes(self) -> Array:
        return hashes(self.words)

    @cached_property
    def firsts(self) -> Array:
        """The first token of each text, and then the number of tokens."""
        return np.searchsorted(self.starts, self.text_starts)

    def are(self, words: str | Iterable[str]) -> Array:
        """For each token, whether it is one of these words."""
        wanted = words.split() if isinstance(words, str) else words
        vocabulary, numbers = self._vocabulary
        present = [vocabulary[word] for word in wanted if word in vocabulary]
        if not present:
            return np.zeros(len(self), bool)
        if len(present) == 1:
            return numbers == present[0]
        is_wanted = np.zeros(len(vocabulary), bool)
        is_wanted[present] = True
        return is_wanted.take(numbers)

    def listed(self, *names: str) -> Array:
        """For each token, whether one of these lists in `lexicon/notes.toml` has it. Cached: do not change the mask."""
        if names not in self._masks:
            self._masks[names] = self.are(_words_of(names))
        return self._masks[names]

    def begin_with(self, test: Callable[[Texts], Any]) -> Array:
        """For each token, whether its first character passes one of Arrow's tests, such as `utf8_is_lower`."""
        return flags(test(self._initials)).take(self.forms)

    def follow(self, characters: str, positions: Array) -> Array:
        """Whether each token follows one of these characters, which are no tokens, directly or after a space."""
        before = self.starts[positions] - 1
        before -= self.points[before] == ord(" ")
        return (self.points[before][:, None] == [*map(ord, characters)]).any(axis=1)

    def excerpts(self, starts: Array, ends: Array) -> Texts:
        """The text between each two offsets in characters. The spans may overlap."""
        data = np.frombuffer(self.encoded, np.uint8)
        starts, ends = (offsets + self._trailing_bytes.searchsorted(offsets, "right") for offsets in (starts, ends))
        spans = pa.LargeListViewArray.from_arrays(starts, ends - starts, data)
        return from_buffers(np.concatenate([[0], np.cumsum(ends - starts)]), spans.flatten().to_numpy())

    def look_like(self, pattern: str) -> Array:
        """For each token, whether it matches a regular expression as written. The mask is cached: do not change it."""
        if pattern not in self._masks:
            self._masks[pattern] = flags(pc.match_substring_regex(self.written, pattern)).take(self.forms)
        return self._masks[pattern]

    @cached_property
    def _masks(self) -> dict[str | tuple[str, ...], Array]:
        return {}

    @cached_property
    def _trailing_bytes(self) -> Array:
        """For each byte that is not the first of its character, the offset of the next character."""
        places = np.flatnonzero(np.frombuffer(self.encoded, np.int8) < -64)  # 0x80 to 0xBF
        return places - np.arange(len(places))

    @cached_property
    def _initials(self) -> Texts:
        return pc.utf8_slice_codeunits(self.written, 0, 1)

    @cached_property
    def _vocabulary(self) -> tuple[dict[str, int], Array]:
        """A number for each distinct word, and each token's number."""
        encoded = self.words.dictionary_encode()
        words = encoded.dictionary.to_numpy(zero_copy_only=False)
        numbers = encoded.indices.to_numpy().astype(np.intp)
        return dict(zip(words, range(len(words)), strict=True)), numbers.take(self.forms)


@cache
def _words_of(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word for name in names for word in word_list("notes", name))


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
