"""The sketch tested on a user's own labelled pairs of terms, in the style of the BLESS data set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.evaluation import score_pairs
from ordersketch_core.embedding.scores import Scores


@dataclass(frozen=True)
class LabelledPairs:
    """Pairs of terms, each labelled yes or no, as `read_labelled_pairs` gives them."""

    lower: Texts
    upper: Texts
    related: Array  # whether the lower is said to be a kind of the upper
    numbers: Array  # of their rows in the file
    notices: Sequence[Notice] = ()


@dataclass(frozen=True)
class PairEvaluation:
    """How the sketch does on labelled pairs, as `Model.evaluate_pairs` gives it."""

    scores: Scores
    covered: int  # the pairs of which the ontology knows both terms
    pairs: int
    notices: Sequence[Notice]  # from reading, and of the pairs that are not covered

    @property
    def coverage(self) -> float:
        return self.covered / self.pairs

    def summary(self) -> dict[str, float | None]:
        r"""Gather the main figures, as ``ordersketch evaluate --pairs`` prints them.

        Returns:
            A dict with pairs, covered, coverage and area. The area is None without a known pair of each label.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> _ = Path("pairs.csv").write_text("Asthma,Lung disease,yes\nZebra,Gout,no\n")
            >>> model.evaluate_pairs(osk.read_labelled_pairs("pairs.csv")).summary()
            {'pairs': 2, 'covered': 1, 'coverage': 0.5, 'area': None}
        """
        area = None if np.isnan(self.scores.area) else self.scores.area
        return {"pairs": self.pairs, "covered": self.covered, "coverage": self.coverage, "area": area}


def evaluate_pairs(embedding: Embedding, pairs: LabelledPairs, lower: Ragged, upper: Ragged) -> PairEvaluation:
    """Score each pair of senses by R, for the sense of the upper term that fits best."""
    is_covered = (lower.sizes > 0) & (upper.sizes > 0)
    covered, unknown, notices = np.flatnonzero(is_covered), np.flatnonzero(~is_covered), list(pairs.notices)
    if len(unknown):
        terms = pc.if_else(lower.sizes == 0, pairs.lower, pairs.upper)
        places = [f"row {pairs.numbers[at]} (“{terms[at]}”)" for at in unknown[:5]]
        opening = f"{counted(len(unknown), 'pair')} with a term that the ontology lacks, left out:"
        notices.append(listing(opening, "skipped", places, len(unknown)))
    sets, upper = embedding.joint_upper_sets(lower.take(covered)), upper.take(covered)
    by_sense = score_pairs(
        embedding, sets, upper.owners, embedding.hierarchy.group[upper.items], "ratio", embedding.dim
    )
    scores = np.maximum.reduceat(by_sense, upper.starts[:-1])
    related = pairs.related[covered]
    return PairEvaluation(Scores(scores[related], scores[~related]), len(covered), len(is_covered), notices)
