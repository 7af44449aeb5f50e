"""Fit the networks of `ordersketch_core.base.networks`."""

import numpy as np
from scipy.optimize import minimize


def network(
    rows: np.ndarray,
    sizes: np.ndarray,
    is_right: np.ndarray,
    *,
    units: int,
    penalty: float,
    seed: int,
    may_be_none: bool,
) -> np.ndarray:
    """Weights under which the right rows of each choice are likeliest. A choice has `sizes[i]` rows of clues.

    With `may_be_none`, each has a further candidate with the score 0, which is right if no other is.
    """
    owners = np.repeat(np.arange(len(sizes)), sizes)
    mean, spread = rows.mean(0, float), rows.std(0, float).clip(1e-6)
    rows = np.column_stack(
        [(rows - mean.astype(np.float32)) / spread.astype(np.float32), np.ones(len(rows), np.float32)]
    )
    rows = rows.astype(np.float32, copy=False)
    is_none = np.bincount(owners, is_right, len(sizes)) == 0

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(units, -1).astype(np.float32)
        hidden = np.maximum(rows @ weights[:, :-1].T, 0)
        odds = np.exp((hidden @ weights[:, -1]).clip(-200, 200), dtype=float)
        every = np.bincount(owners, odds, len(sizes)) + may_be_none
        right = np.bincount(owners, odds * is_right, len(sizes)) + is_none
        errors = (odds / every[owners] - odds * is_right / right[owners]).astype(np.float32)
        errors[np.abs(errors) < 1e-12] = 0  # denormal numbers are slow
        slope = np.column_stack([((hidden > 0) * errors[:, None]).T @ rows * weights[:, -1:], errors @ hidden])
        return np.log(every / right).sum() + penalty * flat @ flat, slope.ravel() + 2 * penalty * flat

    start = np.random.default_rng(seed).normal(0, 0.1, units * (rows.shape[1] + 1))
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    inputs, bias, output = np.hsplit(weights.reshape(units, -1), [-2, -1])
    return np.hstack([inputs / spread, bias - inputs @ (mean / spread)[:, None], output])
