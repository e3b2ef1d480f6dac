"""Logistic regression with bounded weights, shrunk towards where they started."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Bound = tuple[float | None, float | None]


def chances(odds: Array) -> Array:
    return np.exp(-np.logaddexp(0, -odds))


def fit_logistic(
    rows: Array,
    labels: Array,
    bounds: Sequence[Bound],
    *,
    ridge: float,
    start: Array | None = None,
    offset: Array | float = 0.0,
    row_weight: float = 1.0,
) -> Array:
    """Weights for the log odds `offset + rows @ weights`. `start` is zero unless given."""
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    origin = np.zeros(len(bounds)) if start is None else start

    def loss(weights: Array) -> tuple[float, Array]:
        odds, moved = offset + rows @ weights, weights - origin
        misfit = row_weight * (np.logaddexp(0, odds) - labels * odds).sum()
        slope = row_weight * rows.T @ (chances(odds) - labels)
        return misfit + ridge / 2 * moved @ moved, slope + ridge * moved

    return np.asarray(minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x)
