"""Which words mean the same in one ontology. The lexicon and the endings of words propose, and its usage decides."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, best_of_each, pair_keys
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, joined, texts
from ordersketch_core.language.contrasts import AXIS_WORD, contrast
from ordersketch_core.language.lexicon import entries, groups, word_list
from ordersketch_core.language.usage import Usage
from ordersketch_core.language.words import NO_ENDING, Words, roots, spelled, stems

# These are set by judgement.
_SHORTEST_ROOT, _SHORTEST_NOUN = 3, 5  # letters: "fatal" is not of "fat"
_FEWEST_USES = 4  # concepts whose synonyms must swap two words, for the swap to be learned
_LEAST_SHARES = 0.4, 0.1  # and their share of the concepts that have the rarer word, and the commoner
_USES_PER_CLASH = 5  # and how many of them outweigh one swap that leads to another concept


class Thesaurus:
    """A word's *sense* is the number of the one word that stands for all those of the same meaning.

    `terms` are the rows of `words` that name their `concept` exactly.
    """

    def __init__(self, words: Words, terms: Ragged, concept: Array) -> None:
        self._words, size = words, len(words.vocabulary)
        forms, origins, are_nouns = _derived_forms(words.vocabulary)

        listed, heads = (words.index.find(column) for column in _beside_heads("same"))
        is_fixed = flags(pc.match_substring_regex(words.vocabulary, AXIS_WORD))  # "positive" is not of "position"
        is_fixed |= among(words.vocabulary, list(word_list("words", "qualifiers")))
        is_fixed[listed] = True
        nouns = words.index.find(forms)
        derived = np.flatnonzero(are_nouns & (nouns >= 0) & ~is_fixed[origins])
        derived = derived[best_of_each(origins[derived])]
        proposed = np.append(listed, origins[derived]), np.append(heads, nouns[derived])
        same, distinct = Usage(terms, concept, size).swaps(*proposed)
        is_upheld = distinct <= same + 1  # one clash may be a duplicate concept
        self.senses = np.arange(size, dtype=np.int32)
        self.senses[proposed[0][is_upheld]] = proposed[1][is_upheld]
        for _ in range(2):  # a chain such as "abnormally", "abnormal", "abnormality"
            self.senses = self.senses[self.senses]

        # An adjective whose noun is known has no other: "muscula" is no word for muscle.
        is_open = ~are_nouns | (self.senses[origins] == origins) & ~is_fixed[origins]
        self._forms, self._origins = StringIndex(forms.filter(is_open)), np.append(origins[is_open], -1)
        self.usage = Usage(terms.renumbered(self.senses), concept, size)
        self.senses = self._learned(is_fixed)[self.senses]

    def find(self, stems: Texts) -> Array:
        """The sense of each stem, or -1. One that the ontology lacks may be a form of one that it has."""
        numbers = self._words.index.find(stems)
        numbers = np.where(numbers >= 0, numbers, self._origins[self._forms.find(stems)])
        return np.append(self.senses, -1)[numbers]

    def spell(self, stems: Texts) -> Texts:
        """The word that stands for each stem."""
        senses = self.find(stems)
        return pc.coalesce(self._words.vocabulary.take(pa.array(senses, mask=senses < 0)), stems)

    def _learned(self, is_fixed: Array) -> Array:
        """For each word, the commoner one that synonyms habitually put in its place, or itself."""
        old, new, source = self.usage.rewordings.pairs(most_words=1)
        swaps, swap = np.unique(pair_keys(old, new), return_inverse=True)
        uses = Ragged.sets(swap, self.usage.rewordings.concept[source], len(swaps)).sizes
        words, others = np.divmod(swaps[uses >= _FEWEST_USES], 2**32)
        same, distinct = self.usage.swaps(words, others)
        count, other_count = self.usage.concept_counts(words), self.usage.concept_counts(others)
        is_rarer = (count < other_count) | (count == other_count) & (words > others)
        is_habit = (same >= _LEAST_SHARES[0] * count) & (same >= _LEAST_SHARES[1] * other_count)
        is_habit &= same >= _USES_PER_CLASH * distinct
        kept = np.flatnonzero(is_rarer & is_habit & ~is_fixed[words])
        pairs = (self._words.vocabulary.take(column[kept]).to_pylist() for column in (words, others))
        kept = kept[[_may_stand_for(word, other) for word, other in zip(*pairs, strict=True)]]
        kept = kept[best_of_each(words[kept], -same[kept])]
        kept = kept[~np.isin(others[kept], words[kept])]  # no chains, along which the meaning would drift
        learned = np.arange(len(self.senses), dtype=np.int32)
        learned[words[kept]] = others[kept]
        return learned


def listed_senses(stems: Texts) -> Texts:
    """The word that stands for each stem by the lexicon alone, for where no one ontology can decide."""
    words, heads = _beside_heads("same")
    return pc.coalesce(heads.take(pc.index_in(stems, words)), stems)


def broader(stems: Texts) -> Texts:
    """For each stem, the word that the lexicon says it is a kind of, or else itself."""
    words, heads = _beside_heads("kinds")
    return pc.coalesce(heads.take(pc.index_in(listed_senses(stems), words)), stems)


def root_sets(normalised: Texts) -> list[set[str]]:
    """The roots of the words of each text, by the lexicon alone."""
    words = Words(normalised)
    return [set(text.split()) for text in spelled(words.of_terms, roots(listed_senses(words.vocabulary))).to_pylist()]


@cache
def _beside_heads(entry: str) -> tuple[Texts, Texts]:
    """The stems of an entry's words, each beside that of the first of its group."""
    pairs = [(word, group[0]) for group in groups("thesaurus", entry) for word in group]
    words, heads = zip(*pairs, strict=True)
    return stems(texts(words)), stems(texts(heads))


def _may_stand_for(word: str, other: str) -> bool:
    return min(len(word), len(other)) >= _SHORTEST_NOUN and (word + other).isalpha() and not contrast([word], [other])


def _derived_forms(vocabulary: Texts) -> tuple[Texts, Array, Array]:
    """The nouns and adjectives that the words might have, likeliest first; the word of each; which are nouns."""
    forms, origins, are_nouns = [], [], []
    lengths = pc.utf8_length(vocabulary).to_numpy()

    @cache
    def without(ending: str) -> tuple[Array, Texts]:
        rows = np.flatnonzero(flags(pc.ends_with(vocabulary, ending)) & (lengths - len(ending) >= _SHORTEST_ROOT))
        return rows, pc.utf8_slice_codeunits(vocabulary.take(rows), 0, -len(ending) or None)

    for adjective, nouns in entries("words")["derivations"].items():
        for noun in nouns.split():
            endings = adjective.replace(NO_ENDING, ""), noun.replace(NO_ENDING, "")
            for (old, new), gives_noun in (endings, True), (endings[::-1], False):
                rows, roots = without(old)
                is_long = lengths[rows] - len(old) + len(endings[1]) >= _SHORTEST_NOUN
                forms.append(joined(roots.filter(is_long), new))
                origins.append(rows[is_long])
                are_nouns.append(np.full(is_long.sum(), gives_noun))
    return pa.concat_arrays(forms), np.concatenate(origins), np.concatenate(are_nouns)
