"""The few entries whose words are most like a query's, where rare words count for most.

A term's score is the cosine between its IDF-weighted word set and the query's; an entry scores as its
best term. A query follows its words from the rarest, and each word's terms from the shortest, until
no further term could enter the best few. That is exact unless it needs more than `MOST_PER_WORD` terms.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, in_parallel, kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts
from ordersketch_core.base.top_matches import Rows
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.words import FUNCTION_WORDS, Words

MOST_PER_WORD = 256
_IGNORED = (*FUNCTION_WORDS, *word_list("words", "vague"))


class Found(NamedTuple):
    """Pairs of a query and an entry, by query and then best first. Scores are above 0 and at most 1."""

    query: Array
    entry: Array
    score: Array


class Nearest:
    """An index of normalised terms, where ``terms[i]`` names ``entries[i]``.

    Equal scores go by the terms' text and then by the entries' `keys` (such as ids), never by row.

    >>> from ordersketch_core.base.strings import texts
    >>> index = Nearest(texts(["heart disease", "lung disease", "gout"]), np.arange(3), texts(["a", "b", "c"]))
    >>> index.search(texts(["diseases of the lung"]), 5).entry.tolist()
    [1, 0]
    """

    def __init__(self, terms: Texts, entries: Array, keys: Texts | Array) -> None:
        self._words = words = Words(terms, _IGNORED, numbers_apart=False)
        size = len(words.vocabulary)
        sets = words.of_terms.distinct()
        spread = Ragged.sets(sets.items, entries[sets.owners], size).sizes  # entries with each word
        rarest_first = _order(spread, words.vocabulary)
        self._rank = np.append(np.argsort(rarest_first), -1)  # so that "not found" gives -1
        # Squared, and whole numbers so that a sum is the same in any order. The last is for unseen words.
        rarity = np.log1p(len(keys) / np.append(spread[rarest_first], 1).clip(1))
        self._weights = np.ceil(1024 * rarity**2)
        self.of_terms = Ragged.sets(sets.owners, self._rank[sets.items], len(terms))  # as `word_sets` numbers them

        masses = self.of_terms.totals(self._weights[self.of_terms.items])
        shortest_first = _order(masses, terms, keys.take(entries))
        self._terms = self.of_terms.take(shortest_first)
        self._masses, self._entries = masses[shortest_first], entries[shortest_first].astype(np.int32)
        self._postings = Ragged.grouped(self._terms.items, self._terms.owners, size)

    def word_sets(self, queries: Texts) -> Ragged:
        """The sorted numbers of the words that each normalised query shares with the index."""
        return self._known_words(queries)[0]

    def search(self, queries: Texts, count: int) -> Found:
        """Up to `count` entries that share a word with each normalised query."""
        known, masses = self._known_words(queries)
        shape = len(queries), max(1, min(count, len(self._entries)))
        best, scores = np.full(shape, -1, np.int32), np.zeros(shape)

        def search_part(part: slice) -> None:
            _search(
                (known.starts[part.start : part.stop + 1], known.items),
                (self._postings.starts, self._postings.items),
                (self._terms.starts, self._terms.items),
                self._weights,
                self._masses,
                self._entries,
                best[part],
                scores[part],
            )

        in_parallel(search_part, len(queries), 5_000)
        query, place = np.nonzero(best[:, :count] >= 0)
        return Found(query, self._entries[best[query, place]], np.sqrt(scores[query, place] / masses[query]))

    def _known_words(self, queries: Texts) -> tuple[Ragged, Array]:
        """The ranks of each query's indexed words, and the total weight of all its words, indexed or not."""
        words = Words(queries, _IGNORED, numbers_apart=False)
        sets = words.of_terms.distinct()
        ranks = self._rank[self._words.index.find(words.vocabulary)][sets.items]
        return Ragged.sets(sets.owners[ranks >= 0], ranks[ranks >= 0], len(sets)), sets.totals(self._weights[ranks])


def _order(*columns: Texts | Array) -> Array:
    """The order that sorts by the first column, then by the second, and so on."""
    table = pa.table(list(columns), list(map(str, range(len(columns)))))
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy().astype(np.int64)


@kernel
def _search(
    queries: Rows,
    postings: Rows,
    terms: Rows,
    weights: Array,
    masses: Array,
    entries: Array,
    best: Array,
    scores: Array,
) -> None:
    """Fill in each query's `best` terms and their `scores`: squared cosines, times the query's own weight."""
    query_starts, query_words = queries
    posting_starts, posted = postings
    term_starts, term_words = terms
    wanted = np.zeros(len(weights))  # the weights of the present query's words; 0 for other words
    last = best.shape[1] - 1
    for query in range(len(best)):
        words = query_words[query_starts[query] : query_starts[query + 1]]
        remaining = 0.0
        for word in words:
            wanted[word] = weights[word]
            remaining += weights[word]
        for word in words:
            for at in range(posting_starts[word], min(posting_starts[word + 1], posting_starts[word] + MOST_PER_WORD)):
                term = posted[at]
                # The most that this term, or a longer one, could score with the words that remain.
                if remaining * remaining / max(masses[term], remaining) < scores[query, last]:
                    break
                shared = 0.0
                for position in range(term_starts[term], term_starts[term + 1]):
                    shared += wanted[term_words[position]]
                score = shared * shared / masses[term]
                if score >= scores[query, last]:
                    _offer(term, score, entries, best[query], scores[query])
            remaining -= weights[word]
        for word in words:
            wanted[word] = 0


@helper
def _offer(term: int, score: float, entries: Array, best: Array, scores: Array) -> None:
    """Put a term among the best, in place of its entry's earlier term or else of the last."""
    place = 0
    while place < len(best) - 1 and best[place] >= 0 and entries[best[place]] != entries[term]:
        place += 1
    if (score, -term) <= (scores[place], -best[place]):
        return
    while place and (score, -term) > (scores[place - 1], -best[place - 1]):
        best[place], scores[place] = best[place - 1], scores[place - 1]
        place -= 1
    best[place], scores[place] = term, score
