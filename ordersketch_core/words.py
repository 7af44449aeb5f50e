"""Terms as numbered words, without the differences of plural and spelling that leave the meaning alone."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import StringIndex, Texts, texts

# Applied in order to each normalised word of four letters or more.
_RULES = [
    (r"ies$", "y"),
    (r"(ss|x|ch|sh)es$", r"\1"),
    (r"([^sui])s$", r"\1"),
    (r"ae$", "a"),
    (r"[ao]e(.)", r"e\1"),
    (r"(..)our$", r"\1or"),
    (r"re$", "er"),
]


def stems(words: Texts) -> Texts:
    """One form for all the ways to write each normalised word.

    >>> stems(texts(["tumours", "arteries", "oedema"])).to_pylist()
    ['tumor', 'artery', 'edema']
    """
    stemmed = words
    for pattern, replacement in _RULES:
        stemmed = pc.replace_substring_regex(stemmed, pattern, replacement)
    return pc.if_else(pc.greater_equal(pc.binary_length(words), 4), stemmed, words)


class Words:
    """Normalised terms as rows of word numbers. Only distinct words are stemmed."""

    def __init__(self, normalised: Texts) -> None:
        lists = pc.split_pattern(normalised, " ")
        written = lists.flatten().dictionary_encode()
        stemmed = stems(written.dictionary).dictionary_encode()
        self.vocabulary: Texts = texts(stemmed.dictionary)
        numbers = stemmed.indices.to_numpy()[written.indices.to_numpy()]
        self.of_terms = Ragged.sized(
            pc.list_value_length(lists).to_numpy(), numbers
        )  # in their written order

    @cached_property
    def index(self) -> StringIndex:
        return StringIndex(self.vocabulary)

    def numbers(self, words: Texts) -> Array:
        """The number of each normalised word, or -1."""
        return self.index.find(stems(words)) if len(words) else np.empty(0, np.int32)
