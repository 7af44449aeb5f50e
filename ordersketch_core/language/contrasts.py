"""Labels that look alike and must never be equated: they differ in side, number, type or polarity."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, among, flags, hashes
from ordersketch_core.language.lexicon import entries, word_list

_AXES = entries("contrasts")["axes"]
_POLES = [(axis, pole, re.compile(pole)) for axis, poles in _AXES.items() for pole in poles]
# The words that are nothing but a pole, unlike "hypertension".
AXIS_WORD = "|".join(
    f"^{word}$" for _, pole, _ in _POLES for word in re.split(r"\|(?![^(]*\))", pole) if "." not in word
)
_ANY_POLE = "|".join(f"^(?:{pole})$" for _, pole, _ in _POLES)
_MALIGNANT = _AXES["malignancy"][1]
_GROWTHS = set(word_list("contrasts", "growths"))
_COUNTED = {"number": re.compile(r"\d+"), "letter": re.compile("[a-zα-ω]")}
_GREEK = entries("contrasts")["letters"]
_ORDERED = ("side", "number", "letter", "result")  # "left-to-right" is not "right-to-left"
_NEGATIONS = set(word_list("words", "negations"))
_DIRECTIONS = set(word_list("contrasts", "directions"))
_OPPOSED_PREFIXES = re.compile(f"({entries('contrasts')['prefixes']})")

Label = list[str]


def contrast(first: Label, second: Label) -> bool:
    """Whether the labels say opposite things, or one only adds such a distinction to the other.

    >>> contrast("left kidney".split(), "right kidney".split()), contrast(["renal", "cyst"], ["kidney", "cyst"])
    (True, False)
    """
    ours, theirs = _poles(first), _poles(second)
    for axis in ours.keys() & theirs.keys():
        here, there = ours[axis], theirs[axis]
        if here != there if axis in _ORDERED else set(here) - set(there) and set(there) - set(here):
            return True
    if ("side" in ours) != ("side" in theirs):
        return True
    after = _following(first, _DIRECTIONS), _following(second, _DIRECTIONS)
    if all(after) and after[0] != after[1] and set(first) == set(second):
        return True
    return _departs(first, second) or _departs(second, first)


@lru_cache(1 << 16)
def axes_of(word: str) -> list[str]:
    """The kinds of distinction that a word makes, such as side or number."""
    return [axis for axis, _ in _poles_of_word(word)]


def _departs(label: Label, other: Label) -> bool:
    """Whether `label` denies a word of `other`, or is `other` with a qualifier."""
    own, others = set(label) - set(other), set(other) - set(label)
    if (_denied(label) - _denied(other)) & set(other):
        return True
    if any(_opposed(word, rival, other) for word in own for rival in others):
        return True
    if _GROWTHS & others and _MALIGNANT in _poles(label).get("malignancy", ()) and "malignancy" not in _poles(other):
        return True  # a tumour need not be a cancer
    if others:
        if own and all(_is_counted(word) for word in own | others):
            return True  # "X-linked", read as ten, and "Y-linked"
        return bool(_denied(label)) and not _denied(other) and "with" in others
    return bool(_poles(list(own)).keys() - {"vessel"} or own & _NEGATIONS or own > {"with"})


def _opposed(word: str, rival: str, rival_label: Label) -> bool:
    """Such as "atypical" and "typical", or "prenatal" and "postnatal"."""
    prefix = word.removesuffix(rival)
    if len(rival) > 3 and prefix != word and _OPPOSED_PREFIXES.fullmatch(prefix):
        said = _poles(rival_label)  # the rival's label may say the prefix in a word of its own
        return prefix not in rival_label and not any(
            pole in said.get(axis, ()) for axis, pole in _poles_of_word(prefix)
        )
    return _rest(word) == _rest(rival) != ""


def _is_counted(word: str) -> bool:
    return any(axis in _COUNTED for axis in axes_of(word))


@lru_cache(1 << 16)
def _rest(word: str) -> str:
    """What follows an opposing prefix, as "natal" in "prenatal"."""
    found = re.fullmatch(_OPPOSED_PREFIXES.pattern + "(.{5,})", word)
    return found[2] if found else ""


def _denied(label: Label) -> set[str]:
    return _following(label, _NEGATIONS) | {word[3:] for word in label if word.startswith("non") and word[3:]}


def _following(label: Label, marks: set[str]) -> set[str]:
    return {word for mark, word in pairwise(label) if mark in marks}


def _poles(label: Label) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word in label:
        for axis, pole in _poles_of_word(word):
            found.setdefault(axis, []).append(pole)
    return found


@lru_cache(1 << 16)
def _poles_of_word(word: str) -> list[tuple[str, str]]:
    word = _GREEK.get(word, word)
    counted = [(axis, word) for axis, pattern in _COUNTED.items() if pattern.fullmatch(word)]
    return counted or [(axis, pole) for axis, pole, pattern in _POLES if pattern.fullmatch(word)]


class Marks(NamedTuple):
    """The distinctions that words or terms make, as bits, so that whole columns can be compared."""

    axes: Array  # two bits for each
    poles: Array  # of those two, one for the axis's first pole and one for any other
    numbers: Array  # and single letters, hashed
    denials: Array  # one bit

    @classmethod
    def of_words(cls, words: Texts) -> "Marks":
        bits = np.zeros((len(words), 2), np.uint64)
        marked = np.flatnonzero(flags(pc.match_substring_regex(words, _ANY_POLE)))
        bits[marked] = np.array([_bits(word) for word in words.take(marked).to_pylist()], np.uint64).reshape(-1, 2)
        is_number = flags(pc.match_substring_regex(words, r"^(\d+|.)$"))
        return cls(
            bits[:, 0],
            bits[:, 1],
            is_number.astype(np.uint64) << hashes(words) % np.uint64(64),
            among(words, list(_NEGATIONS)),
        )

    @classmethod
    def of(cls, terms: Ragged, vocabulary: Texts) -> "Marks":
        return cls.of_words(vocabulary).take(terms.items).joined(terms)

    def take(self, rows: Array) -> "Marks":
        return Marks(*(bits[rows] for bits in self))

    def joined(self, terms: Ragged) -> "Marks":
        """Those of whole terms, from those of the words beside their items."""
        return Marks(*map(terms.unions_of_bits, self))

    def beside(self, other: "Marks") -> dict[str, Array]:
        """Row by row, counts of what the two sides disagree on."""
        differences = {
            "opposed poles": self.axes & other.axes & (self.poles ^ other.poles),
            "axes of ours alone": self.axes & ~other.axes,
            "axes of theirs alone": other.axes & ~self.axes,
            "numbers of ours alone": self.numbers & ~other.numbers,
            "numbers of theirs alone": other.numbers & ~self.numbers,
            "numbers of both": self.numbers & other.numbers,
            "denial of ours alone": self.denials & ~other.denials,
            "denial of theirs alone": other.denials & ~self.denials,
        }
        return {name: np.bitwise_count(bits) for name, bits in differences.items()}


@lru_cache(1 << 16)
def _bits(word: str) -> tuple[int, int]:
    found = [
        (list(_AXES).index(axis), _AXES[axis].index(pole) > 0) for axis, pole in _poles_of_word(word) if axis in _AXES
    ]
    return sum({3 << 2 * axis for axis, _ in found}), sum({1 << 2 * axis + is_later for axis, is_later in found})
