"""Terms as numbered words, without the differences of plural and spelling that leave the meaning alone."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import TEXT, StringIndex, Texts, among, texts
from ordersketch_core.language.lexicon import entries, word_list

NO_ENDING = "-"
# Words that are left out wherever terms are compared.
UNCOUNTED = ("", *word_list("words", "fillers"), *word_list("words", "hinges"))
FUNCTION_WORDS = (
    *UNCOUNTED,
    "a",
    *(word for kind in ("pivots", "negations", "conjunctions") for word in word_list("words", kind)),
)

_INFLECTIONS = entries("words")["inflections"]
_ANY_INFLECTION = "|".join(pattern for pattern, _ in _INFLECTIONS)
_NUMERALS = {numeral: str(number) for number, numeral in enumerate(word_list("words", "numerals"), 1) if numeral != "-"}
_ENDINGS = {ending for pair in entries("words")["derivations"].items() for ending in " ".join(pair).split()}
_ANY_ENDING = rf"^(.{{4,}}?)(?:{'|'.join(sorted(_ENDINGS - {NO_ENDING}))})$"


def stems(words: Texts) -> Texts:
    """One form for all the ways to write each normalised word. It keeps the meaning.

    >>> stems(texts(["tumours", "arteries", "oedema", "ii"])).to_pylist()
    ['tumor', 'artery', 'edema', '2']
    """
    changes = pc.and_(pc.greater_equal(pc.binary_length(words), 4), pc.match_substring_regex(words, _ANY_INFLECTION))
    stemmed = words.filter(changes)
    for pattern, replacement in _INFLECTIONS if len(stemmed) else ():
        stemmed = pc.replace_substring_regex(stemmed, pattern, replacement)
    return exchanged(pc.replace_with_mask(words, changes, stemmed), _NUMERALS)


def roots(stems: Texts) -> Texts:
    """Each stem without its ending. Words of one root are related, and need not mean the same.

    >>> roots(texts(["ureteral", "cornea", "corn"])).to_pylist()
    ['ureter', 'corn', 'corn']
    """
    undoubled = pc.replace_substring_regex(stems, "(l)l|(m)m", r"\1\2")  # tonsil, tonsillar
    return pc.replace_substring_regex(undoubled, _ANY_ENDING, r"\1")


def exchanged(words: Texts, table: Mapping[str, str]) -> Texts:
    """Each word, or what the table has for it."""
    return pc.coalesce(texts(list(table.values())).take(pc.index_in(words, texts(list(table)))), words)


class Words:
    """Normalised terms as rows of numbers in a sorted `vocabulary` of stems.

    `others` are further stems for the vocabulary. With `numbers_apart`, a number is always a word of its own.
    """

    def __init__(
        self, normalised: Texts, uncounted: Collection[str] = UNCOUNTED, others: Texts = (), numbers_apart: bool = True
    ) -> None:
        lists = pc.split_pattern(normalised, " ")
        written = lists.flatten().dictionary_encode()  # so that only distinct words are worked on
        pieces = pc.split_pattern(_numbers_apart(written.dictionary) if numbers_apart else written.dictionary, " ")
        is_counted = ~among(pieces.flatten(), list(uncounted))
        stemmed = stems(pieces.flatten().filter(is_counted))
        self.vocabulary: Texts = pc.unique(pa.concat_arrays([stemmed, texts(others)])).sort()
        kept_before = np.append(0, np.cumsum(is_counted))
        of_written = Ragged(kept_before[pieces.offsets], pc.index_in(stemmed, self.vocabulary).to_numpy())
        in_order = of_written.take(written.indices.to_numpy())
        self.of_terms = Ragged(in_order.starts[lists.offsets], in_order.items)

    @cached_property
    def index(self) -> StringIndex:
        return StringIndex(self.vocabulary)


def spelled(rows: Ragged, vocabulary: Texts, between: str = " ") -> Texts:
    """Each row's words as one text."""
    lists = pa.LargeListArray.from_arrays(rows.starts, vocabulary.take(rows.items))
    return pc.binary_join(lists, pa.scalar(between, TEXT))


def _numbers_apart(words: Texts) -> Texts:
    """Such as "sca 1" for "sca1", "2" for "2nd", and "ii a" for "iia"."""
    for pattern, replacement in (
        (r"^(\d+)(?:st|nd|rd|th)$", r"\1"),
        (r"^(i{1,3}|iv|vii+|ix)([a-c])$", r"\1 \2"),
        (r"\d+", r" \0 "),
    ):
        words = pc.replace_substring_regex(words, pattern, replacement)
    return words
