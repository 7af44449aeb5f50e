"""How well the embeddings keep the order: the paper's test (its section 4), and harder ones."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import mixed
from ordersketch_core.embedding import order_codes
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.ranking import mean_average_precision
from ordersketch_core.embedding.scores import Scores
from ordersketch_core.embedding.sketch import Sketcher, corrected_ratios, dots, ratios
from ordersketch_core.language.terms import Terms

RULES = ("ratio", "corrected", "order_code")
NEGATIVES = ("random", "sibling")
DIMENSIONS = (10, 20, 50, 100, 200, 300, 500)
DEFAULT_SAMPLE = 10_000

_NEGATIVES_PER_CONCEPT = 20  # as in the paper
_SIBLINGS_PER_SENSE = 5  # set by judgement
_MOST_SAMPLED_PAIRS = 400_000
_PAIRS_AT_ONCE = 50_000

Pairs = tuple[Array, Array]  # positions among the tested terms, and groups


class Evaluation:
    """Tests of "term x is-a concept y". Each figure is computed when it is first asked for.

    Related pairs are each term with every hypernym of its senses. Unrelated pairs are 20 random terms
    for each concept, or each term with siblings of its senses; true pairs among them are dropped.
    """

    def __init__(self, embedding: Embedding, terms: Terms, sample: int | None = DEFAULT_SAMPLE) -> None:
        hierarchy = embedding.hierarchy
        if sample is not None and sample < 1:
            raise UsageError("The sample must hold at least one term.")
        self._embedding, self._hierarchy = embedding, hierarchy
        self._scores: dict[tuple[str, str, int], Scores] = {}
        if sample is not None:  # in a very deep ontology, few terms make many pairs
            sample = min(sample, max(1, int(_MOST_SAMPLED_PAIRS / hierarchy.upper_sets.sizes.mean())))
        entries = terms.distinct[terms.is_exact(terms.distinct)]
        term_hashes = terms.index.hashes[entries] + np.uint64(embedding.seed % 2**64)
        self._senses = terms.senses(entries[_draw(term_hashes, sample)])
        self._groups = _draw(embedding.hashes, sample)
        self._upper_sets = embedding.joint_upper_sets(self._senses)
        self.terms_tested, self.terms = len(self._senses), len(entries)
        self.sampled = self.terms_tested < self.terms or len(self._groups) < len(embedding.hashes)

    def __repr__(self) -> str:
        return f"<Evaluation: area {self.area:.4f} on {self.terms_tested:,} of {self.terms:,} terms>"

    @property
    def area(self) -> float:
        """The paper's figure: the area under the ROC of the ratio R, against random negatives."""
        return self.scores().area

    @checked
    def scores(self, rule: str = "ratio", negatives: str = "random", dim: int | None = None) -> Scores:
        """Score the related and the unrelated pairs by one rule.

        Args:
            rule: ratio (the paper's R), corrected (its appendix A.2) or order_code.
            negatives: The unrelated pairs: random, or sibling, which is harder.
            dim: A length of vectors to try. By default, the model's.

        Returns:
            The scores, with their `area` and `roc`.

        Raises:
            UsageError: If the rule or the negatives are unknown.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.evaluate().scores("order_code").area
            1.0
        """
        if rule not in RULES or negatives not in NEGATIVES:
            raise UsageError(f"The rules are {', '.join(RULES)}; the negatives are {', '.join(NEGATIVES)}.")
        key = (rule, negatives, dim or self._embedding.dim)
        if key not in self._scores:
            unrelated = self._random_pairs if negatives == "random" else self._sibling_pairs
            terms, groups = map(np.concatenate, zip(self._related_pairs, unrelated, strict=True))
            scores = score_pairs(self._embedding, self._upper_sets, terms, groups, rule, key[2])
            self._scores[key] = Scores(*np.split(scores, [len(self._related_pairs[0])]))
        return self._scores[key]

    @checked
    def area_by_dimension(self, negatives: str = "random", dims: Sequence[int] = DIMENSIONS) -> pd.DataFrame:
        """Show how the area under the ROC curve grows with the length of the vectors.

        Args:
            negatives: The unrelated pairs: random, or sibling, which is harder.
            dims: The lengths to try.

        Returns:
            A row for each length: `dim`, and the areas of the rules `ratio` and `corrected`.

        Raises:
            UsageError: If the negatives are unknown.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.evaluate().area_by_dimension(dims=[10, 100])["ratio"].is_monotonic_increasing
            True
        """
        areas = {rule: [self.scores(rule, negatives, dim).area for dim in dims] for rule in RULES[:2]}
        return pd.DataFrame({"dim": dims, **areas})

    @cached_property
    def mean_average_precision(self) -> float:
        """How well R picks a concept's hypernyms out of all concepts."""
        return mean_average_precision(self._embedding, self._groups)

    @cached_property
    def order_code_precision(self) -> float:
        """The true share of the hypernyms that order codes report, each code tested against all."""
        return order_codes.precision(self._hierarchy, self._embedding.codes, self._groups)

    def summary(self) -> dict[str, Any]:
        """Gather the main figures, as ``ordersketch evaluate`` prints them.

        Returns:
            A dict that is ready for JSON. A figure that cannot be computed is None.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.evaluate().summary()["order_code_precision"]
            1.0
        """
        paper = self.scores()
        figures = {
            "relation": self._hierarchy.relation,
            "dim": self._embedding.dim,
            "seed": self._embedding.seed,
            "terms": self.terms,
            "terms_tested": self.terms_tested,
            "sampled": self.sampled,
            "related_pairs": len(paper.related),
            "unrelated_pairs": len(paper.unrelated),
            "area": paper.area,
            "related_deviation": paper.deviations[0],
            "unrelated_deviation": paper.deviations[1],
            "corrected_area": self.scores("corrected").area,
            "sibling_area": self.scores("ratio", "sibling").area,
            "corrected_sibling_area": self.scores("corrected", "sibling").area,
            "mean_average_precision": self.mean_average_precision,
            "order_bits": self._embedding.order_bits,
            "order_code_precision": self.order_code_precision,
        }
        return {name: None if pd.isna(figure) else figure for name, figure in figures.items()}

    @cached_property
    def _related_pairs(self) -> Pairs:
        parents = self._hierarchy.group_parents.take(self._hierarchy.group[self._senses.items])
        above = self._hierarchy.upper_sets.unions(Ragged(parents.starts[self._senses.starts], parents.items))
        return above.owners, above.items

    @cached_property
    def _random_pairs(self) -> Pairs:
        groups = np.repeat(self._groups, _NEGATIVES_PER_CONCEPT)
        return self._unrelated(self._random().integers(self.terms_tested, size=len(groups)), groups)

    @cached_property
    def _sibling_pairs(self) -> Pairs:
        hierarchy, random = self._hierarchy, self._random()
        terms, concepts = (np.repeat(side, _SIBLINGS_PER_SENSE) for side in (self._senses.owners, self._senses.items))
        has_parent = hierarchy.parents.sizes[concepts] > 0
        terms, concepts = terms[has_parent], concepts[has_parent]
        for step in (hierarchy.parents, hierarchy.children):  # up to a random parent, then down to a random child
            concepts = step.items[random.integers(step.starts[concepts], step.starts[concepts + 1])]
        return self._unrelated(terms, hierarchy.group[concepts])

    def _unrelated(self, terms: Array, groups: Array) -> Pairs:
        """The distinct pairs in which the term is not beneath the group."""
        false = ~self._upper_sets.contains(terms, groups)
        pairs = Ragged.sets(terms[false], groups[false], self.terms_tested)
        return pairs.owners, pairs.items

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._embedding.seed % 2**64)


def score_pairs(embedding: Embedding, sets: Ragged, lower: Array, groups: Array, rule: str, dim: int) -> Array:
    """For each pair, score by `rule` the claim that the upper set `sets[lower]` lies beneath the group."""
    upper_sets = embedding.hierarchy.upper_sets
    if rule == "order_code":
        codes = np.bitwise_or.reduceat(embedding.codes[sets.items], sets.starts[:-1])
        parts = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(lower), _PAIRS_AT_ONCE))
        verdicts = [order_codes.within(embedding.codes[groups[part]], codes[lower[part]]) for part in parts]
        return np.concatenate(verdicts).astype(float)
    sketcher = Sketcher(embedding.hashes, dim)
    upper, distinct = pd.factorize(groups)
    vectors = sketcher.sketch(sets), sketcher.sketch(upper_sets, distinct)
    if rule == "ratio":
        return ratios(*vectors, lower, upper)
    return corrected_ratios(dots(*vectors, lower, upper), sets.sizes[lower], upper_sets.sizes[groups])


def _draw(hashes: Array, count: int | None) -> Array:
    """A seeded sample of positions that does not depend on row order."""
    return np.argsort(mixed(hashes))[:count]
