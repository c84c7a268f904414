"""The recommended adapter: a Gaussian process that corrects two unlike source models.

docs/method.md describes each ingredient and measures what it adds.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from cityshift.adapters import Context, Shots, Transfer
from cityshift.core.arrays import Floats, subsample
from cityshift.core.expected_f1 import maximise_f1
from cityshift.core.probabilities import TINY, Probabilities, normalise, softmax
from cityshift.gaussian.calibration import INVERSE_TEMPERATURE, SAMPLE, Link
from cityshift.gaussian.kernel import Factor, Kernel
from cityshift.gaussian.posterior import Posterior, posterior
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
TEMPERING = 0.75
"""That model mostly agrees with the scores, so their sum alone would be overconfident."""
SHRINK = 1.4
"""The estimate of the class shares is held back by this over the root of the number of shots."""
UNEVEN_SHRINK = 0.5
"""And by at least this when the classes have unequal numbers of shots."""
UNSEEN, UNSEEN_SHOTS = 0.9, 500
"""A class without shots keeps this share of its prior, and half as much after so many shots."""


def prepare(transfer: Transfer, *, without: Sequence[Ingredient] = ()) -> Context:
    """`without` leaves ingredients out, to measure them."""
    from cityshift.gaussian.views import describe

    return describe(transfer, without)


def adapt(context: Context, shots: Shots, *, without: Sequence[Ingredient] = ()) -> Probabilities:
    dropped = {"xy" if name == "space" else name for name in without}
    terms = {t: w for t, w in KERNEL.terms.items() if dropped.isdisjoint(f.view for f in t)}
    kernel = replace(KERNEL, terms=terms)
    fitted = posterior(kernel, context, shots, fit="fitted_weights" not in without)
    return probabilities(context, shots, fitted, without)


def probabilities(
    context: Context, shots: Shots, fitted: Posterior, without: Sequence[Ingredient] = ()
) -> Probabilities:
    """Calibrated to the estimate of the target's class shares. A shot keeps its label."""
    link = Link.fit(fitted.held_out, shots)
    shrink = 1.0 if "class_shares" in without else _shrink(shots)
    scores, tempering = fitted.scores, 1.0
    if "self_training" not in without and scores.any():  # no source and no shots: nothing to guess
        # The rows' own clusters place a boundary better than a few shots can.
        x, sample = context["features"], subsample(len(scores), SAMPLE)
        values = link(scores[sample], shrink)
        guesses = maximise_f1(values, values.mean(axis=0) + TINY).codes
        own = fit_discriminant(x[sample], guesses, len(shots.classes))
        scores, tempering = scores + SELF_TRAINING * own(x), TEMPERING
    values = _with_unseen(link(scores, shrink, tempering), context, shots)
    values[shots.rows] = np.eye(len(shots.classes))[shots.labels]
    return Probabilities(values, values.mean(axis=0, dtype=float) + TINY, shots.classes)


def _shrink(shots: Shots) -> float:
    """How far the estimate of the class shares is held back.

    EM is right for shots that were picked by class, as equal counts show. Shots picked by their
    features, as `suggest` picks them, need no correction, and EM would overshoot.
    """
    least = UNEVEN_SHRINK if np.ptp(shots.counts) else 0.0
    return float(np.clip(SHRINK / max(len(shots.rows), 1) ** 0.5, least, 1))


def _with_unseen(values: Floats, context: Context, shots: Shots) -> Floats:
    """A class without shots may be rare or merely unlabelled, so it keeps some of its prior."""
    unseen = shots.counts == 0
    if not unseen.any():
        return values
    kept = UNSEEN * UNSEEN_SHOTS / (UNSEEN_SHOTS + len(shots.rows))
    floor = softmax(INVERSE_TEMPERATURE * context["mean"]) * (kept * unseen).astype(np.float32)
    return normalise(np.maximum(values, floor))
