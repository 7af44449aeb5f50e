"""The scores that a decision rule gives to related and unrelated pairs, and their ROC."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array

_CURVE_POINTS = 400


class Outcomes(NamedTuple):
    found: int
    missed: int
    wrongly_accepted: int
    rightly_refused: int


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores that one rule gives to related pairs and to unrelated ones."""

    related: Array
    unrelated: Array

    @cached_property
    def area(self) -> float:
        """The chance that a related pair outscores an unrelated one, a tie counting half; NaN without both."""
        related, unrelated = self._sorted
        if not (len(related) and len(unrelated)):
            return float("nan")
        beaten = np.searchsorted(unrelated, related, "left") + np.searchsorted(unrelated, related, "right")
        return float(beaten.mean() / (2 * len(unrelated)))

    @property
    def roc(self) -> pd.DataFrame:
        """The ROC curve, thinned to some hundred points: threshold, false_positive_rate and true_positive_rate."""
        spread = [scores[:: len(scores) // _CURVE_POINTS + 1] for scores in self._sorted]
        picked = np.concatenate([*spread, [np.inf]])
        thresholds = np.unique(np.concatenate([picked, np.nextafter(picked, np.inf)]))[::-1]
        true_rate, false_rate = (1 - np.searchsorted(side, thresholds) / max(len(side), 1) for side in self._sorted)
        curve = {"threshold": thresholds, "false_positive_rate": false_rate, "true_positive_rate": true_rate}
        return pd.DataFrame(curve).drop_duplicates(["false_positive_rate", "true_positive_rate"], keep="last")

    @property
    def deviations(self) -> tuple[float, float]:
        """The mean distance of related pairs from 1, and of unrelated pairs from 0."""
        return _mean_absolute(self.related - 1), _mean_absolute(self.unrelated)

    @checked
    def distributions(self, step: float = 0.05) -> pd.DataFrame:
        """Make a histogram of the scores from -1 to 2. The bars at the ends hold all beyond them.

        Args:
            step: The width of a bar.

        Returns:
            A row for each bar: its `score`, and the shares of the `related` and of the `unrelated` pairs.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> osk.Scores(np.array([1.0]), np.array([0.0])).distributions(step=1.0)["related"].tolist()
            [0.0, 0.0, 1.0, 0.0]
        """
        centres = np.arange(-1, 2 + step / 2, step)
        edges = np.concatenate([[-np.inf], centres[1:] - step / 2, [np.inf]])
        related, unrelated = (np.histogram(side, edges)[0] / max(len(side), 1) for side in self._sorted)
        return pd.DataFrame({"score": centres.round(6), "related": related, "unrelated": unrelated})

    @checked
    def outcomes(self, threshold: float) -> Outcomes:
        """Count what happens if every pair that scores at least a threshold is called related.

        Args:
            threshold: The least score of a related pair.

        Returns:
            The numbers of pairs that are found, missed, wrongly_accepted and rightly_refused.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> osk.Scores(np.array([0.9, 0.4]), np.array([0.1])).outcomes(0.5)
            Outcomes(found=1, missed=1, wrongly_accepted=0, rightly_refused=1)
        """
        missed, refused = (int(np.searchsorted(side, threshold)) for side in self._sorted)
        return Outcomes(len(self.related) - missed, missed, len(self.unrelated) - refused, refused)

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        return np.sort(self.related), np.sort(self.unrelated)


def _mean_absolute(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(np.abs(finite).mean()) if len(finite) else float("nan")
