"""The one normaliser of terms."""

import unicodedata

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.strings import Buffers, Texts, buffers, flags, from_buffers, texts

_SYMBOLS = "+<>=%"  # "CD4+" and "CD4" differ, so these are words of their own
_SPELLED_OUT = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "≤": "<=", "≥": ">=", "−": " minus "}
_PUNCTUATION = r""".,;:/_()\[\]'’"“”"""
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
    return pc.replace_substring_regex(terms, r"([0-9A-Z]|Rh)-([\s,.;)/]|$)", r"\1−\2") if has_dash else terms


def loses_meaning(terms: Texts) -> Array:
    """Whether each has a sign that `normalise` drops and that is no mere punctuation: "?asthma", "fever -"."""
    strange = rf"[^\pL\pM\pN\pZ\p{{Pd}}\s{_PUNCTUATION}{_SYMBOLS}≤≥−]"
    outer_dash, empty_box = r"^[^\pL\pN]*\p{Pd}|\p{Pd}[^\pL\pN]*$", r"[(\[][\s\p{Pd}]*[)\]]"
    return flags(pc.match_substring_regex(with_minus_signs(terms), f"{strange}|{outer_dash}|{empty_box}"))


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
