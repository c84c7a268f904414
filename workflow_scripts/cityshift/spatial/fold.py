"""What a fold is. How folds are dealt is in `folds` and `plan`."""

from dataclasses import dataclass

from cityshift.arrays import Mask


@dataclass(frozen=True)
class Fold:
    train: Mask
    test: Mask


@dataclass(frozen=True)
class FoldPlan:
    schemes: dict[str, list[Fold]]
    """`buffered_blocks` calibrates the model and feeds the harness; the rest serve the audit."""
    block_m: float
    buffer_m: float
    range_m: float
    """The range of the labels' spatial autocorrelation."""
