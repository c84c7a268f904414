"""Linear discriminant analysis with equal class shares, in one pass over the rows."""

import numpy as np

from cityshift.arrays import Floats, Ints
from cityshift.models.logistic import Logistic

RIDGE = 0.02
"""As a share of the mean variance."""


def fit_discriminant(x: Floats, labels: Ints, n_classes: int) -> Logistic:
    """`x` is roughly centred and holds no NaN. A class without rows gets no probability."""
    members = np.eye(n_classes, dtype=x.dtype)[labels]
    counts = members.sum(axis=0, dtype=np.float64)
    means = members.T @ x / np.maximum(counts, 1)[:, None]
    total = (x.T @ x).astype(np.float64) / len(x)
    within = total - (means.T * counts) @ means / len(x)
    ridge = RIDGE * np.trace(within) / len(within) + 1e-4 * np.trace(total) / len(total) + 1e-9
    weights = np.linalg.solve(within + ridge * np.eye(len(within)), means.T)
    return Logistic(weights, np.where(counts > 0, -(means.T * weights).sum(axis=0) / 2, -np.inf))
