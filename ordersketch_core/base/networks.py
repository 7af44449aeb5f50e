"""Small fitted networks that turn clues into log odds. `benchmarks/fitting.py` fits them."""

from functools import cache
from pathlib import Path

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged


def log_odds(path: Path, name: str, clues: Array) -> Array:
    """The score of each row of clues, by the network of that name in an .npz file."""
    weights = _networks(path)[name].astype(clues.dtype)  # a row for each hidden unit: its inputs, its bias, its output
    hidden = clues @ weights[:, :-2].T
    hidden += weights[:, -2]
    return np.maximum(hidden, 0, out=hidden) @ weights[:, -1]


def chances(choices: Ragged, scores: Array) -> Array:
    """The chance that each candidate is the right one of its row. "None of these" has the score 0."""
    odds = np.exp(scores.clip(-50, 50), dtype=float)
    return odds / (choices.totals(odds) + 1)[choices.owners]


@cache
def _networks(path: Path) -> dict[str, Array]:
    with np.load(path) as networks:
        return dict(networks)
