"""The one normaliser of terms, and the index from a term to the concepts that it names."""

import unicodedata
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.kernels import kernel
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import (
    Buffers,
    StringIndex,
    Texts,
    buffers,
    flags,
    from_buffers,
    texts,
)
from ordersketch_core.ontology import EXACT, SYNONYM, Ontology

_SYMBOLS = "+<>=%"  # "CD4+" and "CD4" differ, so these are words of their own
_SPELLED_OUT = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "≤": "<=", "≥": ">=", "−": " minus "}
_UNSEEN = "'’ʼ\N{SOFT HYPHEN}"


class _Folding(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __missing__(self, point: int) -> str:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(point)).casefold())
        self[point] = "".join(map(self._fold, plain))
        return self[point]

    @staticmethod
    def _fold(character: str) -> str:
        if character in _UNSEEN or "\u0300" <= character <= "\u036f":  # accents, but no script's vowel signs
            return ""
        if character in _SPELLED_OUT:
            return _SPELLED_OUT[character]
        return character if character in _SYMBOLS or unicodedata.category(character)[0] in "LMN" else " "


_FOLDING = _Folding()
_FOLDED_BYTE = np.array([ord(_FOLDING[byte] or "\0") for byte in range(128)] + [*range(128, 256)], np.uint8)
_IS_SYMBOL = np.array([chr(byte) in _SYMBOLS for byte in range(256)])
_SPACE = ord(" ")


def normalise(terms: Texts) -> Texts:
    """Lower-case words with one space between, without accents, apostrophes or punctuation.

    >>> normalise(texts(["Ménière’s  disease", "CD4+ T-cell"])).to_pylist()
    ['menieres disease', 'cd4 + t cell']
    """
    terms = with_minus_signs(terms)
    beyond_ascii = pc.invert(pc.string_is_ascii(terms))
    if beyond_ascii.true_count:
        folded = [term.translate(_FOLDING) for term in terms.filter(beyond_ascii).to_pylist()]
        terms = pc.replace_with_mask(terms, beyond_ascii, texts(folded))
    offsets, data = buffers(terms)
    new_offsets, new_data = (
        np.zeros(len(offsets), np.int64),
        np.empty(2 * (offsets[-1] - offsets[0]), np.uint8),
    )
    _fold_bytes((offsets, data), new_offsets, new_data)
    return from_buffers(new_offsets, new_data[: new_offsets[-1]])


def with_minus_signs(terms: Texts) -> Texts:
    """The dash of "CD4-" is no hyphen, and must not be dropped like one. Every character keeps its place."""
    offsets, data = buffers(terms)
    has_dash = (data[offsets[0] : offsets[-1]] == ord("-")).any()
    return pc.replace_substring_regex(terms, r"([0-9A-Z]|Rh)-([\s,.;)]|$)", r"\1−\2") if has_dash else terms


def normalise_one(term: str) -> str:
    return normalise(texts([term]))[0].as_py()


@kernel
def _fold_bytes(terms: Buffers, new_offsets: Array, new_data: Array) -> None:
    offsets, data = terms
    end = 0
    for term in range(len(offsets) - 1):
        word_ended = False
        for at in range(offsets[term], offsets[term + 1]):
            byte = _FOLDED_BYTE[data[at]]
            if byte == _SPACE:
                word_ended = True
            elif byte:
                if (word_ended or _IS_SYMBOL[byte]) and end > new_offsets[term]:
                    new_data[end] = _SPACE
                    end += 1
                new_data[end] = byte
                end += 1
                word_ended = _IS_SYMBOL[byte]
        new_offsets[term + 1] = end


class Terms:
    """Every label and synonym of the live concepts. The first ``len(ontology)`` entries are the labels."""

    def __init__(self, ontology: Ontology) -> None:
        synonyms, count = ontology.facts(SYNONYM), len(ontology)
        self.written = pa.concat_arrays([ontology.labels[:count], texts(synonyms["value"])])
        self.normalised = normalise(self.written)
        self.concept = np.concatenate([np.arange(count, dtype=np.int32), synonyms["concept"].to_numpy()])
        self.exact = np.concatenate([np.ones(count, bool), flags(pc.equal(synonyms["kind"], EXACT))])

    def __len__(self) -> int:
        return len(self.concept)

    @cached_property
    def index(self) -> StringIndex:
        return StringIndex(self.normalised)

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
