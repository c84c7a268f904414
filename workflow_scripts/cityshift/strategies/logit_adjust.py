"""The most probable class after dividing by prior**tau (Menon et al. 2021)."""

from cityshift.arrays import Ints
from cityshift.options import NonNegative
from cityshift.priors import logit_adjust
from cityshift.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, tau: NonNegative = 0.4) -> Ints:
    return logit_adjust(p, tau).values.argmax(axis=1)
