"""How far one word may stand for another: by its spelling, its parts, the lexicon, or the ontology's synonyms.

Likeness only ever proposes. Its numbers are set by judgement, and a change to any calls for a new fit of the rankers.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, best_of_each, pair_keys
from ordersketch_core.base.strings import Texts, buffers, joined, texts
from ordersketch_core.base.top_matches import Weighted, top_matches
from ordersketch_core.language.lexicon import entries, groups
from ordersketch_core.language.thesaurus import Thesaurus
from ordersketch_core.language.usage import Rewordings, Usage
from ordersketch_core.language.words import Words, roots

MOST_ALIKE = 0.9  # between two different senses
_LEAST = 0.1
_LISTED = 0.8  # for what the lexicon lists
_SAME_ROOT = 0.8
_PER_TYPO = 0.6  # what is lost, over the word's length, for each wrong letter
_SPELLINGS = 12  # of one word, the nearest
_LEAST_SPELLING = 0.3
_GRAM = 3  # bytes in a run of letters
_WORDS_PER_GRAM = 3_000


class Links(NamedTuple):
    """Words beside senses that they resemble. "Microcephaly" is half `covered` by "small", and `covers` all of it."""

    word: Array
    sense: Array
    covered: Array
    covers: Array

    @classmethod
    def joined(cls, *parts: "Links") -> "Links":
        """Each pair once, at its strongest, in order."""
        links = cls(*map(np.concatenate, zip(*parts, strict=True)))
        links = links.only((links.sense >= 0) & (np.maximum(links.covered, links.covers) >= _LEAST))
        return links.only(best_of_each(pair_keys(links.word, links.sense), -links.covered - links.covers, links.covers))

    def only(self, kept: Array) -> "Links":
        return Links(*(column[kept] for column in self))

    def turned(self) -> "Links":
        return Links(self.sense, self.word, self.covers, self.covered)

    def then(self, further: "Links") -> "Links":
        """From the words to what their senses resemble. `further` must be in order."""
        first, end = (np.searchsorted(further.word, self.sense, side) for side in ("left", "right"))
        own = np.repeat(np.arange(len(first)), end - first)
        other = np.arange(len(own)) + np.repeat(end - np.cumsum(end - first), end - first)
        shares = self.covered[own] * further.covered[other], self.covers[own] * further.covers[other]
        return Links(self.word[own], further.sense[other], *shares)


class Likeness:
    """`counts` says how many terms have each sense."""

    def __init__(self, words: Words, thesaurus: Thesaurus, counts: Array) -> None:
        self._words, self._thesaurus, self._is_used = words, thesaurus, counts > 0
        self._listed = self._from_lexicon()
        parts = self._parts(words.vocabulary)
        parts = parts._replace(word=thesaurus.senses[parts.word])
        between = Links.joined(self._listed, parts, parts.turned(), self._from_synonyms(thesaurus.usage.rewordings))
        self._between_senses = between.only(self._is_used[between.sense] & (between.word != between.sense))
        grams = _grams(words.vocabulary)
        self._grams, numbers, counts = np.unique(grams.items, return_inverse=True, return_counts=True)
        self._gram_weights = np.log1p(len(grams) / np.append(counts, 1))  # the last is for -1, an unknown run
        weights = self._unit_weights(Ragged(grams.starts, numbers))
        self._with_gram = Weighted.postings(numbers, grams.owners, weights, len(counts))

    def of(self, stems: Texts) -> Links:
        """For each stem, by its position, the senses in use that it resembles. Its own has the likeness 1."""
        senses = self._thesaurus.find(stems)
        known, unknown = np.flatnonzero(senses >= 0), np.flatnonzero(senses < 0)
        own = Links(known, senses[known], *np.ones((2, len(known))))
        spellings, is_typo = self._spellings(stems, senses < 0)
        parts = self._parts(stems.take(unknown))
        further = [links.then(self._between_senses) for links in (own, spellings.only(is_typo))]
        links = Links.joined(own, spellings, parts._replace(word=unknown[parts.word]), *further)
        return links.only(self._is_used[links.sense])

    def _spellings(self, stems: Texts, are_unknown: Array) -> tuple[Links, Array]:
        """The words that share most runs of letters with each stem, and which of them it may be a slip for."""
        grams, vocabulary = _grams(stems), self._words.vocabulary
        numbers = np.searchsorted(self._grams, grams.items) % len(self._grams)
        grams = Ragged(grams.starts, np.where(self._grams[numbers] == grams.items, numbers, -1))
        queries = Weighted.of(grams.only(grams.items >= 0), self._unit_weights(grams)[grams.items >= 0])
        itself = Weighted.of(
            Ragged(np.arange(len(self._grams) + 1), np.arange(len(self._grams))), np.ones(len(self._grams))
        )
        near = top_matches(queries, itself, self._with_gram, len(vocabulary), _SPELLINGS, _WORDS_PER_GRAM)
        word, other = near.rows.owners, near.items
        ours, theirs = stems.take(word), vocabulary.take(other)
        likeness = np.where(near.weights >= _LEAST_SPELLING, near.weights.clip(0, MOST_ALIKE), 0)
        same_root = np.asarray(pc.equal(roots(stems).take(word), roots(theirs)))
        likeness[same_root] = likeness[same_root].clip(_SAME_ROOT)

        tested = np.flatnonzero(are_unknown[word])
        slips = np.full(len(word), np.inf)
        slips[tested] = cpdist(ours.take(tested).to_pylist(), theirs.take(tested).to_pylist(), scorer=OSA.distance)
        lengths = np.maximum(pc.utf8_length(ours), pc.utf8_length(theirs))
        is_typo = slips <= (lengths >= 4) * 1 + (lengths >= 8)
        likeness[is_typo] = np.maximum(likeness, MOST_ALIKE - _PER_TYPO * slips / lengths)[is_typo]
        return Links(word, self._thesaurus.senses[other], likeness, likeness), is_typo

    def _unit_weights(self, grams: Ragged) -> Array:
        weights = self._gram_weights[grams.items]
        return weights / np.sqrt(grams.totals(weights**2))[grams.owners]

    def _parts(self, stems: Texts) -> Links:
        """From learned words to the plain ones that their parts mean, and to the like of those."""
        pattern, parts, meanings = _part_table()
        pieces = pc.split_pattern(pc.replace_substring_regex(stems, pattern, r" \0 "), " ")
        owners, pieces = pieces.value_parent_indices().to_numpy(), pieces.flatten()
        found = pc.index_in(pieces, parts).fill_null(-1).to_numpy()
        plain = meanings.of_terms.take(found[found >= 0]).renumbered(self._thesaurus.find(meanings.vocabulary))
        word = owners[found >= 0][plain.owners]
        # A long remainder is a further part, and perhaps a word: "pseudotumor".
        rest = np.flatnonzero((found < 0) & (pc.utf8_length(pieces).to_numpy() > _GRAM))
        rest = rest[np.isin(owners[rest], word)]
        word, senses = np.append(word, owners[rest]), np.append(plain.items, self._thesaurus.find(pieces.take(rest)))
        links = Links(word, senses, MOST_ALIKE / np.bincount(word)[word], np.full(len(word), _LISTED))
        return Links.joined(links, links.then(self._listed))

    def _from_lexicon(self) -> Links:
        words, group = _listed_phrases()
        phrases = words.of_terms.renumbered(self._thesaurus.find(words.vocabulary))
        rewordings = Usage(phrases, group, len(self._is_used)).rewordings
        old, new, source = rewordings.pairs(most_words=5)
        return Links.joined(
            Links(old, new, _LISTED / rewordings.new.sizes[source], _LISTED / rewordings.old.sizes[source])
        )

    def _from_synonyms(self, rewordings: Rewordings) -> Links:
        """Two words are alike as far as one takes the other's place, whenever the rarer of them is replaced."""
        old, new, source = rewordings.pairs(most_words=3)
        old, new = self._thesaurus.senses[old], self._thesaurus.senses[new]
        concept, old_size, new_size = (
            rewordings.concept[source],
            rewordings.old.sizes[source],
            rewordings.new.sizes[source],
        )
        replaced = Ragged.sets(old, concept, len(self._is_used)).sizes
        pairs, pair = np.unique(pair_keys(old, new), return_inverse=True)
        once = best_of_each(pair_keys(pair, concept), old_size + new_size, old_size)  # a concept has one vote
        old, new = np.divmod(pairs, 2**32)
        chances = np.minimum(replaced[old], replaced[new]) + 1
        covered, covers = (np.bincount(pair[once], 1 / size[once]) / chances for size in (new_size, old_size))
        return Links(old, new, MOST_ALIKE * covered.round(6), MOST_ALIKE * covers.round(6))


@cache
def _listed_phrases() -> tuple[Words, Array]:
    listed = groups("thesaurus", "alike") + groups("thesaurus", "abbreviations")
    phrases = texts([phrase for group in listed for phrase in group])
    return Words(phrases), np.repeat(np.arange(len(listed)), list(map(len, listed)))


@cache
def _part_table() -> tuple[str, Texts, Words]:
    """A pattern that finds any part, the longest first; the parts; and their meanings."""
    table = entries("thesaurus")["parts"]
    anchored = ("^" * part.endswith("-") + part.strip("-") + "$" * part.startswith("-") for part in table)
    pattern = "|".join(sorted(anchored, key=len, reverse=True))
    return pattern, texts([part.strip("-") for part in table]), Words(texts(list(table.values())))


def _grams(words: Texts) -> Ragged:
    """The runs of letters in each word, with its ends marked. A number has none."""
    offsets, data = buffers(joined(" ", pc.replace_substring_regex(words, r"^\d+$", ""), " "))
    sizes = (np.diff(offsets) - _GRAM + 1).clip(0)
    starts = np.repeat(offsets[:-1] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    codes = sum(data[starts + step].astype(np.int64) * 256**step for step in range(_GRAM))
    return Ragged.sized(sizes, np.asarray(codes)).distinct()
