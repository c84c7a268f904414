"""The labels with the highest expected macro F1."""

import logging
from typing import Literal

import numpy as np

from cityshift.core.arrays import Ints
from cityshift.core.expected_f1 import MAX_STEPS, maximise_f1
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, prior: Literal["batch", "source"] = "batch") -> Ints:
    """`batch` takes the class shares from the probabilities' column means, over the open rows.

    `source` bets that the shares are those the probabilities were calibrated to, which for the
    source model are the source's.
    """
    codes, values = p.values.argmax(axis=1), p.values
    # Rows whose label is certain, as shots are, would make a rare class look well served.
    open_rows = values.max(axis=1) < 1 if prior == "batch" else np.ones(len(codes), bool)
    if not open_rows.any():
        return codes
    values = values[open_rows]
    shares = p.prior if prior == "source" else values.mean(axis=0, dtype=float).clip(1e-9)
    solution = maximise_f1(values, shares)
    if not solution.converged:
        logging.getLogger(__name__).info("No fixed point in %d steps; kept the best.", MAX_STEPS)
    codes[open_rows] = solution.codes
    return codes
