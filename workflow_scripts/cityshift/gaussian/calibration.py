"""From the process's scores to probabilities under the target's class shares."""

import numpy as np

from cityshift.adapters import Shots
from cityshift.arrays import Floats, Ints
from cityshift.gaussian.tiles import spread
from cityshift.probabilities import TINY, normalise, row_sums

SHARPNESS = 4.5
OCTAVES_SD = 0.4
SAMPLE = 6000
"""Rows enough to estimate class shares."""
PSEUDO_SHOTS = 3
"""What the prior mean is worth, in shots of each class."""
ANCHOR_SHOTS = 100
"""What the guess of even class shares is worth, in shots of each class."""


def fit_sharpness(held_out: Floats, labels: Ints) -> float:
    """The factor under which softmax best fits the leave-one-out scores.

    It has a log-normal prior, because twenty shots say little about it.
    """
    octaves = np.linspace(-1.5, 1.5, 25)
    factors = SHARPNESS * 2**octaves
    own = held_out[np.arange(len(labels)), labels].sum()
    fits = [factor * own - np.log(row_sums(np.exp(factor * held_out))).sum() for factor in factors]
    return float(factors[np.argmax(fits - (octaves / OCTAVES_SD) ** 2 / 2)])


def to_anchor(values: Floats, shots: Shots) -> tuple[Floats, Floats]:
    """A fit to the shots, moved from their class shares to a first guess at the city's.

    A few shots' shares say more about who chose them than about the city, so the guess is even
    shares until there are hundreds.
    """
    fitted, guess = shots.counts + PSEUDO_SHOTS, shots.counts + ANCHOR_SHOTS
    return normalise(values * (guess / fitted).astype(values.dtype)), guess / guess.sum()


def towards_target(values: Floats, shares: Floats, shrink: float) -> tuple[Floats, Floats]:
    """Probabilities under the city's estimated class shares, and those shares.

    EM that is pulled back towards `shares` at every step. Unlike one pull at the end, that holds
    back most the classes that the probabilities tell apart worst, whose estimates would run away.
    """
    evidence, estimate = values[spread(len(values), SAMPLE)] / shares, shares
    for _ in range(20):
        found = estimate * ((1 / (evidence @ estimate + TINY)) @ evidence) / len(evidence)
        estimate = (1 - shrink) * found + shrink * shares
    return normalise(values * (estimate / shares).astype(values.dtype)), estimate
