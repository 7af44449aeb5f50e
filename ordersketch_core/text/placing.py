"""Where a new concept belongs, judged from its label alone.

Candidates are the concepts whose terms resemble the label, and those just above them. A weighted sum
of clues ranks them. `python -m benchmarks.placing fit` prints the weights.
"""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import hashes, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.terms import Terms
from ordersketch_core.text.resemblance import Lexicon, Resemblance, words_of

if TYPE_CHECKING:
    import pandas as pd

WEIGHTS = {
    "constant": -9.0,
    "own containment": 3.0,
    "own cosine": 2.0,
    "best child cosine": 4.0,
    "votes of children": 1.0,
}

NEIGHBOURS = 60
CONTAINED = 30
SAMPLE = 100  # of a large family, or of the concepts with a common word

# Words whose place matters: "left to right shunt" is not "right to left shunt".
_JOINTS = {"to", "from", "with", "without", "by", "in", "on", "after", "before", "than", "not", "non", "no"}
_JOINTS |= set("+<>=")
_MARKS = {"left", "right", "upper", "lower", "anterior", "posterior", "high", "low", "ii", "iii", "iv"}


class Placer:
    """Proposes parents for a label, and finds the concepts that it may name already."""

    def __init__(self, hierarchy: Hierarchy, terms: Terms) -> None:
        self._hierarchy, self._terms, self._ontology = hierarchy, terms, hierarchy.ontology
        self._lexicon = Lexicon(terms)
        self._terms_of = Ragged.grouped(terms.concept, np.arange(len(terms)), len(hierarchy))
        self._child_counts = hierarchy.children.sizes
        self._lots = (hashes(self._ontology.ids) >> np.uint64(11)) / 2**53  # break ties, whatever the rows

    def suggest(self, label: str, count: int = 10) -> "pd.DataFrame":
        """Likely parents, best first: id, label, score (the estimated chance of being the one)."""
        rows, clues = self.clues(label)
        total = sum((weight * clues[name] for name, weight in WEIGHTS.items() if clues), np.zeros(len(rows)))
        scores = np.exp(total - np.logaddexp.reduce(total, initial=0)).round(6)  # 0 is for "none of these"
        best = np.lexsort((self._lots[rows], -total.round(4)))[: max(count, 0)]
        return self._ontology.describe(rows[best], score=scores[best])

    def existing(self, label: str) -> "pd.DataFrame":
        """The concepts with a term of the same words: id, label, matched (that term as written)."""
        entries = self._same_terms(words_of(label))
        rows = self._terms.concept[entries]
        found = self._ontology.describe(
            rows,
            inexact=~self._terms.exact[entries],
            synonym=entries != rows,
            matched=self._terms.written.take(entries),
        )
        found = found.sort_values(["inexact", "synonym", "id", "matched"]).drop_duplicates("id")
        return found[["id", "label", "matched"]].reset_index(drop=True)

    def _same_terms(self, words: list[str]) -> Array:
        lexicon = self._lexicon
        numbers = lexicon.words.index.find(texts(words))
        if not words or numbers.min() < 0:
            return np.empty(0, np.int32)
        entries = np.unique(lexicon.postings[numbers[lexicon.weights[numbers].argmax()]])
        entries = entries[lexicon.masses[entries] == lexicon.weights[numbers].sum()]
        theirs = lexicon.of_terms.take(entries)
        spelled = pa.LargeListArray.from_arrays(theirs.starts, lexicon.words.vocabulary.take(theirs.items))
        meaning = _meaning(words)
        return entries[np.array([_meaning(term) == meaning for term in spelled.to_pylist()], bool)]

    def clues(self, label: str) -> tuple[Array, dict[str, Array]]:
        """The candidates' rows, and each clue's value for each of them."""
        words = words_of(label)
        if not words or not len(self._hierarchy):
            return np.empty(0, np.int32), {}
        lexicon, parents, children = self._lexicon, self._hierarchy.parents, self._hierarchy.children
        query = Resemblance(lexicon, words)
        entries, shared = query.overlaps()
        cosines = shared / np.sqrt(np.maximum(lexicon.masses[entries], shared) * query.weights.sum())
        near, closeness = self._best(entries, cosines, NEIGHBOURS)
        inside, _ = self._best(
            entries, cosines * (shared / lexicon.masses[entries]).clip(0, 1) ** 2, CONTAINED
        )
        above = parents.take(np.concatenate([near, inside])).items
        same = self._same_terms(words)
        rows = np.setdiff1d(
            np.concatenate([near, inside, above, parents.take(above).items]),
            self._terms.concept[same[self._terms.exact[same]]],
        )
        if not len(rows):
            return rows, {}

        below = children.take(rows)
        kept = np.isin(below.items, near) | (self._lots[below.items] * below.sizes[below.owners] < SAMPLE)
        below = Ragged.sized(np.bincount(below.owners[kept], minlength=len(rows)), below.items[kept])
        over = parents.take(rows)
        local = np.unique(np.concatenate([rows, below.items, over.items]))
        own = np.searchsorted(local, rows)
        below, over = (Ragged(side.starts, np.searchsorted(local, side.items)) for side in (below, over))

        named = self._terms_of.take(local)
        spelled = lexicon.of_terms.take(named.items)
        masses, weights = lexicon.masses[named.items], lexicon.weights[spelled.items]
        matches = _most(spelled, query.likeness.T[spelled.items])  # of each term, with each word of the label
        found = query.best_likeness[spelled.items]
        coverage, containment = matches @ query.shares, _sum(spelled, found * weights) / masses
        exact = _sum(spelled, (found == 1) * weights) / masses
        expected = self._expected_words(query)
        padded = np.append(spelled.items, 0)
        likeness = {
            "cosine": np.sqrt(coverage * containment),
            "exact cosine": np.sqrt((matches == 1) @ query.shares * exact),
            "plain cosine": np.sqrt(matches.mean(1) * _sum(spelled, found) / spelled.sizes.clip(1)),
            "coverage": coverage,
            "containment": containment,
            "whole": (exact == 1) * 1.0,
            "whole coverage": (exact == 1) * coverage,
            "covers all": (matches.min(1) == 1) * 1.0,
            "first word": query.likeness[0, padded[spelled.starts[:-1]]],
            "last word": query.likeness[-1, padded[spelled.starts[1:] - 1]],
            "has first": matches[:, 0],
            "has last": matches[:, -1],
            "expected": _sum(spelled, np.maximum(found, expected[spelled.items]) * weights) / masses,
            "least expected": 1 - _most(spelled, 1 - np.maximum(found, expected[spelled.items])),
            "association": _sum(spelled, expected[spelled.items] * weights) / masses,
        }
        sizes = self._child_counts[rows]
        clues = {"constant": np.ones(len(rows))}
        for name, values in likeness.items():
            best = _most(named, values)
            clues[f"own {name}"] = best[own]
            clues[f"label {name}"] = values[named.starts[own]]
            clues[f"best child {name}"] = _most(below, best[below.items])
            clues[f"mean child {name}"] = _sum(below, best[below.items]) / below.sizes.clip(1)
            clues[f"best parent {name}"] = _most(over, best[over.items])
        held = _most(named, matches)
        in_children = _most(below, held[below.items])
        clues["family coverage"] = np.maximum(held[own], in_children) @ query.shares
        clues["line coverage"] = np.maximum(held[own], _most(over, held[over.items])) @ query.shares
        clues["children coverage"] = in_children @ query.shares
        clues["children word counts"] = np.log1p(_sum(below, held[below.items] ** 2)) @ query.shares

        # Words that the children share and the label lacks
        kids = lexicon.of_terms.take(local[below.items])
        common = Ragged.grouped(below.owners[kids.owners], kids.items, len(rows))
        keys, counts = np.unique(common.owners.astype(np.int64) << 32 | common.items, return_counts=True)
        owner, word = keys >> 32, keys & 0xFFFFFFFF
        share = ((counts - 1) / below.sizes[owner]).clip(0, 1) ** 2
        clues["shared words lacking"] = np.log1p(
            np.bincount(owner, share * (1 - query.best_likeness[word]), len(rows))
        )
        clues["shared words present"] = np.log1p(
            np.bincount(owner, share * query.best_likeness[word], len(rows))
        )

        walks = self._hierarchy.above(near)
        for power in (2, 8):
            votes = (closeness**power / (closeness**power).sum())[walks.reached.owners]
            for name, wanted in {
                "itself": walks.distances == 0,
                "children": walks.distances == 1,
                "grandchildren": walks.distances == 2,
                "all beneath": walks.distances >= 0,
            }.items():
                tally = np.bincount(walks.reached.items[wanted], votes[wanted], len(parents))
                suffix = "" if power == 2 else " (nearest)"
                clues[f"votes of {name}{suffix}"] = np.log1p(50 * tally[rows])
                clues[f"parent's votes of {name}{suffix}"] = np.log1p(
                    50 * _most(over, tally[local[over.items]])
                )
                clues[f"child's votes of {name}{suffix}"] = np.log1p(
                    50 * _most(below, tally[local[below.items]])
                )
        leaves = _sum(below, (self._child_counts[local[below.items]] == 0) * 1.0)
        clues["leaf"] = (sizes == 0) * 1.0
        clues["children"] = np.log1p(sizes)
        clues["leaf children"] = np.log1p(leaves * sizes / below.sizes.clip(1))
        clues["leaf share"] = leaves / below.sizes.clip(1)
        clues["length"] = np.log1p(spelled.sizes[named.starts[own]]) - np.log1p(len(words))
        clues["longer"] = clues["length"].clip(0)
        clues["terms"] = np.log(named.sizes[own])
        clues["leaf cosine"] = clues["leaf"] * clues["own cosine"]
        clues["leaf whole"] = clues["leaf"] * clues["own whole"]
        return rows, clues

    def _best(self, entries: Array, scores: Array, count: int) -> tuple[Array, Array]:
        """The concepts of the best terms, and their scores."""
        if len(scores) > 8 * count:
            kept = scores >= np.partition(scores, -8 * count)[-8 * count]
            entries, scores = entries[kept], scores[kept]
        rows = self._terms.concept[entries]
        order = np.lexsort((self._lots[rows], -scores))
        order = order[np.sort(np.unique(rows[order], return_index=True)[1])[:count]]
        return rows[order], scores[order]

    def _expected_words(self, query: Resemblance) -> Array:
        """For each word, how often it is in a parent's label when one of the label's is in the child's."""
        expected = np.zeros(len(query.best_likeness))
        for number in query.numbers[query.numbers >= 0]:
            rows = self._terms.concept[self._lexicon.postings[number]]
            rows = np.unique(rows[self._lots[rows] * len(rows) < 4 * SAMPLE])
            words = self._lexicon.of_terms.unions(self._hierarchy.parents.take(rows)).items
            expected = np.maximum(expected, np.bincount(words, minlength=len(expected)) / (len(rows) + 1))
        return np.sqrt(expected)


def _meaning(words: list[str]) -> list[tuple[list[str], list[str]]]:
    """What is left of a term when the order of its words is forgotten wherever that is safe."""
    parts: list[list[str]] = [[]]
    for word in words:
        parts += [[word], []] if word in _JOINTS else []
        parts[-1] += [] if word in _JOINTS else [word]
    return [
        (sorted(part), [word for word in part if word in _MARKS or len(word) == 1 or not word.isalpha()])
        for part in parts
    ]


def _reduce(how: np.ufunc, rows: Ragged, values: Array) -> Array:
    result, filled = np.zeros((len(rows), *values.shape[1:])), rows.sizes > 0
    result[filled] = how.reduceat(values, rows.starts[:-1][filled], dtype=float)
    return result


def _most(rows: Ragged, values: Array) -> Array:
    return _reduce(np.maximum, rows, values)


def _sum(rows: Ragged, values: Array) -> Array:
    return _reduce(np.add, rows, values)
