"""The most probable class."""

from cityshift.arrays import Ints
from cityshift.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues) -> Ints:
    return p.values.argmax(axis=1)
