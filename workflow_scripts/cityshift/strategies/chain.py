"""Logit adjustment, then optionally EM, then the macro-F1 plug-in."""

from cityshift.config.options import NonNegative, Share
from cityshift.core.arrays import Ints
from cityshift.core.priors import em_prior, logit_adjust, prior_correct
from cityshift.core.probabilities import Probabilities
from cityshift.strategies import Clues, plugin


def decide(
    p: Probabilities,
    clues: Clues,
    *,
    tau: NonNegative = 0.5,
    em: bool = False,
    shrink: Share = 0.7,
) -> Ints:
    adjusted = logit_adjust(p, tau)
    if em:
        estimate = em_prior(adjusted, shrink=shrink, pins=clues.known_shares)
        bet = prior_correct(adjusted, estimate)
    else:
        bet = Probabilities(adjusted.values, p.prior, p.classes)
    return plugin.decide(bet, clues, prior="source")
