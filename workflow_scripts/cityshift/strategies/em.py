"""The most probable class under the class shares that EM finds in the batch."""

from cityshift.arrays import Ints
from cityshift.options import Share
from cityshift.priors import em_prior, prior_correct
from cityshift.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, shrink: Share = 0.0) -> Ints:
    prior = em_prior(p, shrink=shrink, pins=clues.known_shares)
    return prior_correct(p, prior).values.argmax(axis=1)
