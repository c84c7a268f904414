"""The most probable class after dividing by prior**tau (Menon et al. 2021)."""

from cityshift.config.options import NonNegative
from cityshift.core.arrays import Ints
from cityshift.core.priors import logit_adjust
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, tau: NonNegative = 0.4) -> Ints:
    return logit_adjust(p, tau).values.argmax(axis=1)
