"""The most probable class."""

from cityshift.core.arrays import Ints
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues) -> Ints:
    return p.values.argmax(axis=1)
