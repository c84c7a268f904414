"""Probabilities that carry their class order and the prior they are calibrated to."""

from dataclasses import dataclass

import numpy as np

from cityshift.core.arrays import Floats

TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Class probabilities for a batch of rows."""

    values: Floats
    """(rows, classes); each row sums to one."""
    prior: Floats
    """(classes,) the class shares under which `values` are calibrated."""
    classes: tuple[str, ...]
    """The class of each column."""

    def __post_init__(self) -> None:
        width = len(self.classes)
        if self.values.ndim != 2 or self.values.shape[1] != width or len(self.prior) != width:
            raise ValueError(
                f"{width} classes, but probabilities of shape {self.values.shape} "
                f"and a prior of length {len(self.prior)}"
            )
        totals = row_sums(self.values)
        if not np.isfinite(totals).all():
            raise ValueError("probabilities hold NaN or infinity")
        if self.values.min(initial=0) < 0 or np.abs(totals - 1).max(initial=0) > 1e-3:
            raise ValueError("probabilities must be non-negative and sum to one in each row")
        if not (self.prior > 0).all():
            absent = self.classes[int(np.argmin(self.prior > 0))]
            raise ValueError(f"class {absent!r} has no share in the prior: it was never trained")


def uniform(n_classes: int) -> Floats:
    return np.full(n_classes, 1 / n_classes)


def row_sums(values: Floats) -> Floats:
    # With few columns a product is several times faster than `sum(axis=1)`.
    return values @ np.ones(values.shape[1], values.dtype)


def normalise(values: Floats) -> Floats:
    """Scale each row of (rows, classes) to sum to one."""
    return values / row_sums(values)[:, None]


def softmax(scores: Floats) -> Floats:
    """Probabilities from (rows, classes) scores; a score of -inf gives zero."""
    by_class = np.ascontiguousarray(scores.T)  # reductions along a short last axis are slow
    weights = np.exp(by_class - by_class.max(axis=0))
    return np.ascontiguousarray((weights / weights.sum(axis=0)).T)


def log(values: Floats) -> Floats:
    """The logarithm, kept finite at zero."""
    return np.log(np.maximum(values, TINY))
