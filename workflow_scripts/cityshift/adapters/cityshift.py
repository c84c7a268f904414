"""The recommended adapter: a Gaussian process that corrects unlike source models.

docs/method.md describes each ingredient and measures what it adds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from cityshift.adapters import Context, Shots, Transfer
from cityshift.core.arrays import Floats, Ints, Mask, subsample
from cityshift.core.expected_f1 import maximise_f1
from cityshift.core.priors import pinned_shares
from cityshift.core.probabilities import TINY, Probabilities
from cityshift.gaussian.calibration import SAMPLE, Link, with_known_shares
from cityshift.gaussian.kernel import Factor, Kernel
from cityshift.gaussian.posterior import Posterior, posterior
from cityshift.gaussian.unseen import chance_present, with_unseen
from cityshift.models.discriminant import fit_discriminant

Ingredient = Literal[
    "discriminant",
    "surroundings",
    "diffusion",
    "curves",
    "space",
    "fitted_weights",
    "class_shares",
    "self_training",
]

BELIEF, CURVES = Factor("linear", "belief"), Factor("linear", "curves")
SMOOTH, ROUGH = Factor("rbf", "features"), Factor("exponential", "features")
STREET, QUARTER, DISTRICT = (Factor("exponential", "xy", length) for length in (1.0, 6.0, 20.0))
KERNEL = Kernel(
    {
        (BELIEF,): 0.005,
        (CURVES,): 0.015,
        (SMOOTH,): 0.01,
        (ROUGH,): 0.03,
        (STREET,): 0.015,
        (DISTRICT,): 0.01,
        (QUARTER, SMOOTH): 0.04,
        (DISTRICT, ROUGH): 0.02,
        (DISTRICT, CURVES): 0.01,
    },
    noise=0.04,
)
SELF_TRAINING = 0.2
"""The weight, among the scores, of a model fitted to the target's own guessed labels."""
DOUBTFUL = 0.3
"""The share of each class's guesses, the least sure, that this model is not fitted to."""
TEMPERING = 0.75
"""That model mostly agrees with the scores, so their sum alone would be overconfident."""
SHRINK = 1.4
"""The estimate of the class shares is held back by this over the root of the number of shots."""
UNEVEN_SHRINK = 0.5
"""And by at least this when the shots were not picked by class."""


def prepare(transfer: Transfer, *, without: Sequence[Ingredient] = ()) -> Context:
    """`without` leaves ingredients out, to measure them."""
    from cityshift.gaussian.views import describe

    return describe(transfer, without)


def take(context: Context, rows: Ints) -> Context:
    """The context of a target that has these rows only."""
    return {name: view[rows] for name, view in context.items()}


def adapt(
    context: Context,
    shots: Shots,
    *,
    without: Sequence[Ingredient] = (),
    known_shares: Mapping[str, float] | None = None,
) -> Probabilities:
    """`known_shares` are published shares of the whole target, for some or all classes."""
    dropped = {"xy" if name == "space" else name for name in without}
    terms = {t: w for t, w in KERNEL.terms.items() if dropped.isdisjoint(f.view for f in t)}
    kernel = replace(KERNEL, terms=terms)
    fitted = posterior(kernel, context, shots, fit="fitted_weights" not in without)
    return probabilities(context, shots, fitted, without, known_shares)


def probabilities(
    context: Context,
    shots: Shots,
    fitted: Posterior,
    without: Sequence[Ingredient] = (),
    known_shares: Mapping[str, float] | None = None,
) -> Probabilities:
    """Calibrated to the estimate of the target's class shares. A shot keeps its label."""
    link, pinned = (
        Link.fit(fitted.held_out, shots),
        pinned_shares(known_shares or {}, shots.classes),
    )
    shrink = 1.0 if "class_shares" in without else _shrink(shots)

    def calibrated(scores: Floats, rows: Ints | slice, tempering: float) -> Floats:
        values = link(scores[rows], shrink, tempering)
        if len(shots.rows) and not shots.counts.all():
            mean = context["mean"]
            values = with_unseen(values, mean[rows], shots, chance_present(mean, shots))
        return with_known_shares(values, pinned) if known_shares else values

    scores, tempering = fitted.scores, 1.0
    if "self_training" not in without and scores.any():  # no source and no shots: nothing to guess
        # The rows' own clusters place a boundary better than a few shots can.
        x, sample = context["features"], subsample(len(scores), SAMPLE)
        sure, guesses = _surer_guesses(calibrated(scores, sample, tempering))
        own = fit_discriminant(x[sample[sure]], guesses, len(shots.classes))
        scores, tempering = scores + SELF_TRAINING * own(x), TEMPERING
    values = calibrated(scores, slice(None), tempering)
    values[shots.rows] = np.eye(len(shots.classes))[shots.labels]
    return Probabilities(values, values.mean(axis=0, dtype=float) + TINY, shots.classes)


def _surer_guesses(values: Floats) -> tuple[Mask, Ints]:
    """Which rows are not among the DOUBTFUL of their guessed class, and those rows' guesses."""
    guesses = maximise_f1(values, values.mean(axis=0) + TINY).codes
    sure = np.zeros(len(values), bool)
    for code in np.unique(guesses):
        own = values[guesses == code, code]
        sure[guesses == code] = own >= np.quantile(own, DOUBTFUL, method="lower")
    return sure, guesses[sure]


def _shrink(shots: Shots) -> float:
    """How far the estimate of the class shares is held back.

    EM is right for shots that were picked by class, as equal counts show. Shots picked by their
    features, as `suggest` picks them, need no correction, and EM would overshoot.
    """
    least = UNEVEN_SHRINK if np.ptp(shots.counts) else 0.0
    return float(np.clip(SHRINK / max(len(shots.rows), 1) ** 0.5, least, 1))
