"""Where a new concept belongs, judged from its label alone.

Candidates are the concepts whose terms resemble the label, and those around them. A small network ranks
them by their clues; ``python -m benchmarks.placing fit`` writes its weights.
The numbers here are set by judgement, and a change to any calls for a new fit.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.networks import chances, log_odds
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import hashes, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.matching.resemblance import Resemblance

if TYPE_CHECKING:
    import pandas as pd

WEIGHTS = Path(__file__).with_name("placing_weights.npz")
NEIGHBOURS = 60  # candidates taken for resembling the label
LARGE_FAMILIES = 20  # the concepts with most leaf children are always candidates
SAMPLE = 200  # of a large family, or of the concepts with a common word
_CLOSE_SPELLING = 0.75  # a word stands in for one of the label's at this share of the best likeness
_LEAST_HINT = 0.25  # for a word to be looked for in a parent

Clues = dict[str, list[Array]]


def as_table(clues: Clues) -> Array:
    return np.array([column for values in clues.values() for column in values], float).T


class Placer:
    """Proposes parents for a label."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._ontology, self._terms = hierarchy, hierarchy.ontology, hierarchy.ontology.terms
        self._index = self._terms.words
        # A random draw in 0..1, fixed by each id, breaks ties and picks samples, whatever the order of rows.
        self._draws = (hashes(self._ontology.ids) >> np.uint64(11)) / 2**53
        self._child_counts = hierarchy.children.sizes
        child, parent = hierarchy.edges
        self._leaf_counts = np.bincount(parent[self._child_counts[child] == 0], minlength=len(hierarchy))
        families = np.flatnonzero(self._leaf_counts)
        self._large_families = self._best(families, self._leaf_counts[families], LARGE_FAMILIES)[0]

    def suggest(self, label: str, count: int = 10) -> "pd.DataFrame":
        """Likely parents, best first: id, label, score (the estimated chance of being the one)."""
        rows, clues = self.clues(label)
        odds = log_odds(WEIGHTS, "placing", as_table(clues)) if len(rows) else np.zeros(0)
        scores = chances(Ragged.sized(np.array([len(rows)]), rows), odds).round(6)
        best = np.lexsort((self._draws[rows], -scores))[: max(count, 0)]
        return self._ontology.describe(rows[best], score=scores[best])

    def clues(self, label: str) -> tuple[Array, Clues]:
        """The candidates' rows, and their clues.

        A clue with four values has them for the candidate, its best child, its average child and its best parent.
        """
        query = Resemblance(self._index, label)
        if not query.accounted.any():
            return np.empty(0, np.int32), {}
        # Three sources of candidates: terms like the label, terms within it, and terms of the words it suggests.
        entries, cosines, contained = query.overlaps()
        near, closeness = self._best(self._terms.concept[entries], cosines, NEIGHBOURS)
        inside = self._best(self._terms.concept[entries], cosines * contained**2, NEIGHBOURS // 2)[0]
        expected, lift = self._expectations(query)
        guessed = self._guesses(np.maximum(expected, query.accounted))
        same = self._index.same_meaning(texts([label])).entry
        namesakes = self._terms.concept[same[self._terms.exact[same]]]
        rows = np.setdiff1d(self._around(near, inside, guessed), namesakes)

        # Measure the candidates, their children and their parents together, each concept once.
        below, above = self._some_children(rows, near), self._hierarchy.parents.take(rows)
        local, places = np.unique(np.concatenate([rows, below.items, above.items]), return_inverse=True)
        own, children, parents = np.split(places, [len(rows), len(rows) + len(below.items)])
        named = self._terms.of_concepts.take(local)
        matches, of_terms = query.compare(named.items, expected, lift)
        votes = self._votes(near, closeness, local)
        measures = np.column_stack([named.maxima(np.column_stack(list(of_terms.values()))), *votes.values()])
        views = [
            measures[own],
            below.maxima(measures[children]),
            below.totals(measures[children]) / below.sizes.clip(1)[:, None],
            above.maxima(measures[parents]),
        ]
        clues = {name: [view[:, place] for view in views] for place, name in enumerate([*of_terms, *votes])}
        covered = named.maxima(matches)  # how well each concept's terms match each word of the label
        sizes = self._child_counts[rows]
        length = np.log((self._index.of_terms.take(rows).sizes + 1) / (len(query.words) + 1))
        return rows, clues | {
            "its children cover the label": [below.maxima(covered[children]) @ query.shares],
            "it and its parents cover the label": [
                np.maximum(covered[own], above.maxima(covered[parents])) @ query.shares
            ],
            "its children share words that the label lacks": [self._lacking(query, below)],
            "is a leaf": [sizes == 0],
            "leaf children": [np.log1p(self._leaf_counts[rows])],
            "share of leaf children": [self._leaf_counts[rows] / sizes.clip(1)],
            "hypernyms": [np.log(self._hierarchy.above(rows).reached.sizes)],
            "length beside the label's": [length],
            "words of the label": [np.full(len(rows), np.log(len(query.words)))],
            "cosine of the nearest": [np.full(len(rows), closeness.max(initial=0))],
        }

    def _best(self, rows: Array, scores: Array, count: int) -> tuple[Array, Array]:
        """The few distinct rows with the highest scores, and those scores."""
        if len(scores) > 8 * count:  # sort only the top, with a margin for rows that repeat
            kept = scores >= np.partition(scores, -8 * count)[-8 * count]
            rows, scores = rows[kept], scores[kept]
        order = np.lexsort((self._draws[rows], -scores))
        order = order[np.sort(np.unique(rows[order], return_index=True)[1])[:count]]
        return rows[order], scores[order]

    def _expectations(self, query: Resemblance) -> tuple[Array, Array]:
        """How often each word is in a parent's label when one of the label's words is in the child's terms.

        This is how "kidney" leads to "renal". The second figure, the lift, favours rare words.
        """
        shares = np.zeros(query.likeness.shape, np.float32)
        for share, likeness in zip(shares, query.likeness, strict=True):
            if closest := likeness.max():
                holders = self._index.postings.take(np.flatnonzero(likeness >= _CLOSE_SPELLING * closest))
                rows = self._terms.concept[holders.items]
                rows = np.unique(rows[self._draws[rows] * len(rows) < 2 * SAMPLE])
                above = self._index.of_terms.unions(self._hierarchy.parents.take(rows))
                words, counts = np.unique(above.items, return_counts=True)
                share[words] = closest * counts / (len(rows) + 1)
        return np.sqrt(shares.max(0)), shares.sum(0) * np.exp(self._index.weights[:-1] / 32)

    def _guesses(self, hints: Array) -> Array:
        """The concepts with children whose terms are most made of the hinted words."""
        words = np.flatnonzero(hints > _LEAST_HINT)
        holders = self._index.postings.take(words)
        gains = np.bincount(holders.items, np.repeat(np.ceil(hints[words] * self._index.weights[words]), holders.sizes))
        entries = np.flatnonzero(gains > 0)
        entries = entries[self._child_counts[self._terms.concept[entries]] > 0]
        scores = gains[entries] ** 1.3 / self._index.masses[entries]
        return self._best(self._terms.concept[entries], scores, NEIGHBOURS)[0]

    def _around(self, near: Array, inside: Array, guessed: Array) -> Array:
        """These concepts, those up to two links above, and the families just beneath the best of them."""
        parents = self._hierarchy.parents.take(np.concatenate([near, inside])).items
        grandparents = self._hierarchy.parents.take(parents).items
        beneath = self._some_children(np.concatenate([near[:5], inside[:5], guessed[:5]]), near).items
        families = beneath[self._child_counts[beneath] > 0]
        return np.concatenate([near, inside, guessed, parents, grandparents, families, self._large_families])

    def _some_children(self, rows: Array, near: Array) -> Ragged:
        """Each row's children; of a large family, the near ones and a sample."""
        below = self._hierarchy.children.take(rows)
        owners = below.owners
        kept = np.isin(below.items, near) | (self._draws[below.items] * below.sizes[owners] < SAMPLE)
        return Ragged.sized(np.bincount(owners[kept], minlength=len(rows)), below.items[kept])

    def _votes(self, near: Array, closeness: Array, local: Array) -> dict[str, Array]:
        """The votes that each local concept gets from the nearest concepts beneath it."""
        reached, distances = self._hierarchy.above(near)
        is_local = np.isin(reached.items, local)
        places = np.searchsorted(local, reached.items[is_local])

        def tally(power: int, counted: Array) -> Array:
            """A higher power gives more of the vote to the closest."""
            votes = (closeness**power / (closeness**power).sum())[reached.owners] * counted
            return np.log1p(50 * np.bincount(places, votes[is_local], len(local)))

        return {
            "votes of children": tally(4, distances == 1),
            "votes of grandchildren": tally(2, distances == 2),
            "votes of all beneath": tally(4, distances >= 0),
        }

    def _lacking(self, query: Resemblance, below: Ragged) -> Array:
        """For each candidate, how far its children have words in common that the label does not have."""
        spelled = self._index.of_terms.take(below.items)
        keys, counts = np.unique(pair_keys(below.owners[spelled.owners], spelled.items), return_counts=True)
        family, word = keys >> 32, keys & 0xFFFFFFFF  # undoes `pair_keys`
        shared = ((counts - 1) / below.sizes[family]).clip(0, 1) ** 2
        return np.log1p(np.bincount(family, shared * (1 - query.accounted[word]), len(below)))
