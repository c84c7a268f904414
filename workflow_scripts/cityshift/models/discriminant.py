"""Linear discriminant analysis with equal class shares, in one pass over the rows."""

from collections.abc import Callable

import numpy as np

from cityshift.core.arrays import Floats, Ints
from cityshift.core.probabilities import softmax

RIDGE = 0.02
"""As a share of the mean variance."""


def fit_discriminant(x: Floats, labels: Ints, n_classes: int) -> Callable[[Floats], Floats]:
    """A function from rows to probabilities; a class without rows gets none.

    `x` is roughly centred and holds no NaN.
    """
    members = np.eye(n_classes, dtype=x.dtype)[labels]
    counts = members.sum(axis=0, dtype=np.float64)
    means = members.T @ x / np.maximum(counts, 1)[:, None]
    total = (x.T @ x).astype(np.float64) / len(x)
    within = total - (means.T * counts) @ means / len(x)
    ridge = RIDGE * np.trace(within) / len(within) + 1e-4 * np.trace(total) / len(total) + 1e-9
    weights = np.linalg.solve(within + ridge * np.eye(len(within)), means.T)
    bias = np.where(counts > 0, -(means.T * weights).sum(axis=0) / 2, -np.inf)
    return lambda rows: softmax(rows @ weights.astype(rows.dtype) + bias.astype(rows.dtype))
