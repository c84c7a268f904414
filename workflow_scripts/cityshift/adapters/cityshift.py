"""The recommended adapter: a Gaussian process that corrects two unlike source models.

docs/method.md describes each ingredient and measures what it adds.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from cityshift.adapters import Context, Shots, Transfer
from cityshift.arrays import Floats
from cityshift.expected_f1 import maximise_f1
from cityshift.gaussian.calibration import SAMPLE, fit_link, shot_shares, towards_target
from cityshift.gaussian.kernel import Factor, Kernel
from cityshift.gaussian.posterior import Posterior, posterior
from cityshift.gaussian.tiles import spread
from cityshift.models.discriminant import fit_discriminant
from cityshift.probabilities import TINY, Probabilities, softmax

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
SMOOTH, ROUGH = Factor("bell", "features"), Factor("decay", "features")
STREET, QUARTER, DISTRICT = (Factor("decay", "xy", length) for length in (1.0, 6.0, 20.0))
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
SHRINK = 1.4
"""The estimate of the class shares is held back by this over the root of the number of shots."""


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
    sharpness, bias = fit_link(fitted.held_out, shots)
    shrink = 1.0 if "class_shares" in without else SHRINK / max(len(shots.rows), 2) ** 0.5

    def calibrated(scores: Floats) -> Floats:
        return towards_target(softmax(sharpness * scores + bias), shot_shares(shots), shrink)[0]

    scores = fitted.scores
    if "self_training" not in without:
        # The rows' own clusters place a boundary better than a few shots can.
        x, sample = context["features"], spread(len(scores), SAMPLE)
        values = calibrated(scores[sample])
        guesses = maximise_f1(values, values.mean(axis=0) + TINY).codes
        scores = scores + SELF_TRAINING * fit_discriminant(x[sample], guesses, len(bias))(x)
    values = calibrated(scores)
    values[shots.rows] = np.eye(len(bias))[shots.labels]
    return Probabilities(values, values.mean(axis=0, dtype=float) + TINY, shots.classes)
