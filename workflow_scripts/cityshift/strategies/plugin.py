"""The labels with the highest expected macro F1."""

import logging
from typing import Literal

from cityshift.core.arrays import Ints
from cityshift.core.expected_f1 import MAX_STEPS, maximise_f1
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, prior: Literal["batch", "source"] = "batch") -> Ints:
    """`batch` takes the class shares from the probabilities' column means.

    `source` bets that the shares are those the probabilities were calibrated to, which for the
    source model are the source's.
    """
    shares = p.prior if prior == "source" else p.values.mean(axis=0, dtype=float).clip(1e-9)
    solution = maximise_f1(p.values, shares)
    if not solution.converged:
        logging.getLogger(__name__).info("No fixed point in %d steps; kept the best.", MAX_STEPS)
    return solution.codes
