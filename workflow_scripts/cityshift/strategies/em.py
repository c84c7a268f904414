"""The most probable class under the class shares that EM finds in the batch."""

from cityshift.config.options import Share
from cityshift.core.arrays import Ints
from cityshift.core.priors import em_prior, prior_correct
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues


def decide(p: Probabilities, clues: Clues, *, shrink: Share = 0.0) -> Ints:
    prior = em_prior(p, shrink=shrink, pins=clues.known_shares)
    return prior_correct(p, prior).values.argmax(axis=1)
