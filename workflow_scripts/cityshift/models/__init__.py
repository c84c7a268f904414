"""The source model, and the small models that adapters are made of."""

from collections.abc import Callable
from dataclasses import dataclass

from cityshift.core.arrays import Floats


@dataclass(frozen=True)
class Model:
    """A fitted source model, whichever library made it."""

    scores: Callable[[Floats], Floats]
    """(rows, columns) features to (rows, classes) uncalibrated log-probabilities."""
    importance: Floats
    """(columns,) non-negative, summing to one."""
    text: Callable[[], str]
    """The model in LightGBM's text format, or a description of a user's classifier."""
