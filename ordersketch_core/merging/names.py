"""An ontology's names as integer keys, so that comparing two ontologies is a join."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, flags, hashes, mixed, texts
from ordersketch_core.ontology import ALIAS, IS_A, Ontology
from ordersketch_core.terms import Terms
from ordersketch_core.words import Words

MOST_PAIRS = 100  # a key that joins more pairs than this tells nothing apart

_FILLERS = texts(["", "of", "the", "and", "in", "nos"])
_NUMERALS = [
    "i ii iii iv v vi vii viii ix x xi xii xiii",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth",
    "one two three four five six seven eight nine ten eleven twelve thirteen",
]
_DIGITS = {word: str(number) for row in _NUMERALS for number, word in enumerate(row.split(), 1)}


class Names:
    """Labels and synonyms as sets of words. An *entry* is one name; the first entries are the labels."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.terms = ontology, Terms(ontology)
        words = Words(_numbers_apart(self.terms.normalised))
        numeral = pc.index_in(words.vocabulary, texts(list(_DIGITS)))
        self.vocabulary = pc.coalesce(texts(list(_DIGITS.values())).take(numeral), words.vocabulary)
        self.word_keys = hashes(self.vocabulary).view(np.int64)
        kept = ~flags(pc.is_in(self.vocabulary, _FILLERS))[words.of_terms.items]
        self.words = Ragged.grouped(words.of_terms.owners[kept], words.of_terms.items[kept], len(self.terms))
        self.keys = sums(self.words, self.word_keys)  # the same for any order of words; 0 for no words
        self.concept = self.unit[self.terms.concept]
        self.is_label = np.arange(len(self.terms)) < len(ontology)
        # A concept without a label shows its id, and "1" is no name.
        unnamed = pc.and_(
            pc.equal(ontology.labels, ontology.ids),
            pc.match_substring_regex(ontology.labels, r"^[\pL_:.-]*\d[\d._-]*$"),
        )
        self.keys[np.flatnonzero(flags(unnamed)[: len(ontology)])] = 0
        best_first = np.argsort(~self.terms.exact, kind="stable")
        self.entries = best_first[self.keys[best_first] != 0]

    @cached_property
    def unit(self) -> Array:
        """One row for all concepts with the same alias and label, such as a MeSH descriptor's positions."""
        aliases = self.ontology.facts(ALIAS)
        rows = aliases["concept"].to_numpy()
        keys = mixed(hashes(texts(aliases["value"]))) + hashes(self.terms.normalised.take(rows))
        shared, group = np.unique(keys, return_inverse=True)
        lowest = np.full(len(shared), len(self.ontology), np.int32)
        np.minimum.at(lowest, group, rows)
        unit = np.arange(len(self.ontology), dtype=np.int32)
        np.minimum.at(unit, rows, lowest[group])
        return unit[unit]

    @cached_property
    def parents(self) -> Ragged:
        """What each concept is a kind of or a part of."""
        wholes = [name for name in self.ontology.relations if name.endswith(("part_of", "BFO:0000050"))]
        lower, upper = np.hstack([self.ontology.edges(name) for name in (IS_A, *wholes)])
        return Ragged.sets(self.unit[lower], self.unit[upper], len(self.ontology))

    def quoted(self, entries: Array) -> Texts:
        return self.terms.written.take(pa.array(entries))


def sums(rows: Ragged, values: Array) -> Array:
    """For each row, the total of its items' values."""
    return np.diff(np.concatenate([[0], np.cumsum(values[rows.items])])[rows.starts])


def join(first: Array, second: Array, most: int = MOST_PAIRS) -> tuple[Array, Array]:
    """The positions of all pairs of equal keys, but for keys that would give more than `most` pairs."""
    if len(first) < len(second):
        return join(second, first, most)[::-1]
    encoded = pa.array(second).dictionary_encode()
    count = len(encoded.dictionary)
    holders = Ragged.grouped(encoded.indices.to_numpy(), np.arange(len(second)), count)
    groups = pc.index_in(pa.array(first), encoded.dictionary).fill_null(-1).to_numpy()
    found = np.flatnonzero(groups >= 0)
    found = found[(np.bincount(groups[found], minlength=count) * holders.sizes <= most)[groups[found]]]
    partners = holders.take(groups[found])
    return found[partners.owners], partners.items


def _numbers_apart(terms: Texts) -> Texts:
    """Write "5th" as "5", and "C5" as "C 5"."""
    has_digit = pc.match_substring_regex(terms, r"\d")
    spaced = terms.filter(has_digit)
    for pattern, replacement in (r"(\d)(st|nd|rd|th)\b", r"\1"), (r"(\d+)", r" \1 "):
        spaced = pc.replace_substring_regex(spaced, pattern, replacement)
    return pc.replace_with_mask(terms, has_digit, spaced)
