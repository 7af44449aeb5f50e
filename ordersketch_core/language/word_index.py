"""An ontology's terms word by word, and the terms that a text means."""

from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.key_index import KeyIndex
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import Texts, flags, texts
from ordersketch_core.language.lexicon import entries, groups
from ordersketch_core.language.likeness import Likeness
from ordersketch_core.language.meaning import keeps_meaning, letter_keys
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.thesaurus import Thesaurus
from ordersketch_core.language.words import Words

if TYPE_CHECKING:
    from ordersketch_core.language.terms import Terms

# How a text equals a term, the closest first.
VERBATIM, RESPELLED, REWORDED = range(3)

# A number, and a share of terms. Mondo has 0.0012, and 99% of its respellings are right; Uberon 0.0019, and 95%.
_FEW_CLASHES, _USUAL_CLASHES = 3, 0.0015


class Matches(NamedTuple):
    """Texts beside the terms that they mean."""

    text: Array
    entry: Array
    closeness: Array  # VERBATIM, RESPELLED or REWORDED


class WordIndex:
    """`of_terms` has the senses of each term's words, in order. A sense's weight says how rare it is."""

    def __init__(self, terms: "Terms") -> None:
        self._terms = terms
        self.stems = stems = Words(terms.normalised, others=_lexicon_stems())
        exact = np.flatnonzero(terms.exact)
        self.thesaurus = Thesaurus(stems, stems.of_terms.take(exact), terms.concept[exact])
        self.of_terms = stems.of_terms.renumbered(self.thesaurus.senses)

    def __len__(self) -> int:
        return len(self.stems.vocabulary)

    @cached_property
    def postings(self) -> Ragged:
        """The terms that have each sense."""
        return Ragged.grouped(self.of_terms.items, self.of_terms.owners, len(self))

    @cached_property
    def weights(self) -> Array:
        """Inverse frequencies, and a last one for -1, the unknown word. Being whole, they add up alike in any order."""
        return np.ceil(16 * np.log1p(max(len(self._terms), 1) / np.append(self.postings.sizes, 1).clip(1)))

    @cached_property
    def masses(self) -> Array:
        """The total weight of each term."""
        return self.of_terms.totals(self.weights[self.of_terms.items]).clip(1)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.stems, self.thesaurus, self.postings.sizes)

    @cached_property
    def minds_spelling(self) -> bool:
        """Whether the ontology often tells concepts apart by a plural or the like alone: "Structure", "Structures"."""
        terms, first = self._terms, self._by_letters.firsts
        twins = np.flatnonzero((terms.concept != terms.concept[first]) & terms.exact & terms.exact[first])
        clashes = pc.not_equal(terms.normalised.take(twins), terms.normalised.take(first[twins])).true_count
        return clashes > _FEW_CLASHES + _USUAL_CLASHES * len(terms)

    def same_meaning(self, written: Texts) -> Matches:
        """Every term that says what a text says: respelled, in like words, or in an order that means the same."""
        normalised = normalise(written)
        words = Words(normalised)
        senses = words.of_terms.renumbered(self.thesaurus.find(words.vocabulary))
        respelled = pair_keys(*self._by_letters.find(letter_keys(words)))
        pairs = np.union1d(respelled, pair_keys(*self._by_senses.find(self._sense_keys(senses))))
        pairs = pairs[senses.sizes[pairs >> 32] > 0]
        text, entry = np.divmod(pairs, 2**32)
        closeness = np.where(np.isin(pairs, respelled), RESPELLED, REWORDED)
        closeness[flags(pc.equal(normalised.take(text), self._terms.normalised.take(entry)))] = VERBATIM
        kept = closeness == VERBATIM
        kept[~kept] = keeps_meaning(written.take(text[~kept]), self._terms.written.take(entry[~kept]), self.thesaurus)
        if len(short := np.flatnonzero(self._terms.is_acronym[entry])):  # it has no forms: AIDS is no plural of AID
            bare = pc.replace_substring_regex(written.take(text[short]), r"[^\pL\d]|s$", "")
            is_same = flags(pc.equal(pc.utf8_lower(bare), self._terms.normalised.take(entry[short])))
            kept[short] &= is_same | (closeness[short] == VERBATIM)
        return Matches(text[kept], entry[kept], closeness[kept])

    @cached_property
    def _by_senses(self) -> KeyIndex:
        return KeyIndex(self._sense_keys(self.of_terms))

    @cached_property
    def _by_letters(self) -> KeyIndex:
        return KeyIndex(letter_keys(self.stems))

    def _sense_keys(self, senses: Ragged) -> Array:
        """Keys that are equal for the same senses in any order."""
        return senses.totals(np.append(self.stems.index.hashes, np.uint64(1))[senses.items])


@cache
def _lexicon_stems() -> Texts:
    phrases = [
        phrase for kind in ("same", "alike", "abbreviations") for group in groups("thesaurus", kind) for phrase in group
    ]
    return Words(texts([*phrases, *entries("thesaurus")["parts"].values()])).vocabulary
