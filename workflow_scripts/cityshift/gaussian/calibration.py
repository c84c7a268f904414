"""From the process's scores to probabilities under the target's class shares."""

import numpy as np

from cityshift.adapters import Shots
from cityshift.arrays import Floats
from cityshift.gaussian.tiles import spread
from cityshift.probabilities import TINY, normalise, softmax

SHARPNESS, SHARPNESS_SD = 4.5, 1.5
BIAS_SD = 0.5
SAMPLE = 6000
"""Rows enough to estimate class shares."""
PSEUDO_SHOTS = 3


def fit_link(held_out: Floats, shots: Shots) -> tuple[float, Floats]:
    """The sharpness and class biases under which softmax fits the leave-one-out scores.

    Both have priors, because twenty shots say little about either.
    """
    n_classes = len(shots.classes)
    start = np.r_[SHARPNESS, np.zeros(n_classes)]
    precision = np.r_[SHARPNESS_SD, np.full(n_classes, BIAS_SD)] ** -2.0
    truth, theta = np.eye(n_classes)[shots.labels], start.copy()
    for _ in range(8):
        p = softmax(theta[0] * held_out + theta[1:])
        centred = held_out - (p * held_out).sum(axis=1, keepdims=True)
        gradient = np.r_[np.vdot(truth, centred), (truth - p).sum(axis=0)]
        curvature = np.diag(precision + np.r_[np.vdot(p, centred**2), p.sum(axis=0)])
        curvature[1:, 1:] -= p.T @ p
        curvature[0, 1:] = curvature[1:, 0] = (p * centred).sum(axis=0)
        theta += np.linalg.solve(curvature, gradient - precision * (theta - start)).clip(-1, 1)
    return max(float(theta[0]), 1.0), theta[1:].astype(np.float32)


def shot_shares(shots: Shots) -> Floats:
    """The class shares that a fit to these shots is calibrated to."""
    counts = shots.counts + PSEUDO_SHOTS
    return counts / counts.sum()


def towards_target(values: Floats, shares: Floats, shrink: float) -> tuple[Floats, Floats]:
    """Probabilities under the city's estimated class shares, and those shares.

    EM that is pulled back towards `shares` at every step. Unlike one pull at the end, that holds
    back most the classes that the probabilities tell apart worst, whose estimates would run away.
    """
    evidence, estimate = values[spread(len(values), SAMPLE)] / shares, shares
    for _ in range(20):
        found = estimate * ((1 / (evidence @ estimate + TINY)) @ evidence) / len(evidence)
        estimate = (1 - shrink) * found + shrink * shares
    return normalise(values * (estimate / shares).astype(values.dtype)), estimate
