"""Probabilities that carry their class order and the prior they are calibrated to."""

from dataclasses import dataclass

import numpy as np

from cityshift.core.arrays import Floats

TINY = 1e-12
STEP = np.float32(2**-10)
"""The resolution at which an adapter's probabilities are kept."""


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


def shortened(values: Floats) -> Floats:
    """Float32 probabilities with few enough digits to take under half the space on disk.

    Each is cut down to a multiple of STEP or, below that, to a power of two. What is cut goes to
    the row's most probable class, which therefore stays the same.
    """
    by_class = np.array(values.T, np.float32, order="C")  # reductions along a short axis are slow
    is_top = by_class == by_class.max(axis=0)
    exponent_only = (by_class.view(np.uint32) & np.uint32(0x7F80_0000)).view(np.float32)
    rest = np.maximum(np.floor(by_class / STEP) * STEP, exponent_only) * ~is_top
    top = (1 - rest.sum(axis=0)) / is_top.sum(axis=0, dtype=np.float32)
    return np.ascontiguousarray((rest + top * is_top).T)


def log(values: Floats) -> Floats:
    """The logarithm, kept finite at zero."""
    return np.log(np.maximum(values, TINY))
