"""The labels that maximise macro F1 if the probabilities are right: the plug-in rule."""

from dataclasses import dataclass

import numpy as np

from cityshift.core.arrays import Floats, Ints

MAX_STEPS = 50
TOLERANCE = 1e-6
UNLIKELY = 0.02
"""No row gets a class whose probability is under this share of an even one. Otherwise a class that
the city lacks, and that has no F1 to lose, would be given all the rows that are in doubt."""


@dataclass(frozen=True)
class Solution:
    codes: Ints
    expected_f1: Floats
    """(classes,) It can pass 1 when the prior disagrees with the probabilities."""
    converged: bool


def maximise_f1(values: Floats, prior: Floats) -> Solution:
    """Label each row argmax of (p_k - F_k / 2) / (prior_k + q_k), at the fixed point of F and q.

    q is the share of rows given each label and F their expected F1. Full steps oscillate on weak
    models, so once one fails to improve, Frank-Wolfe steps of falling size take over. The best
    labelling seen is returned, and plain argmax is among the candidates.
    """
    n_rows, n_classes = values.shape
    flat, starts = values.ravel(), np.arange(n_rows) * n_classes

    def outcome(codes: Ints) -> Floats:
        hits = np.bincount(codes, flat[starts + codes], n_classes)
        return np.stack([hits, np.bincount(codes, minlength=n_classes)]) / n_rows

    def f1(state: Floats) -> Floats:
        return 2 * state[0] / (prior + state[1])

    allowed = np.where(values < UNLIKELY / n_classes, -np.inf, values)
    best_codes = values.argmax(axis=1)
    state = outcome(best_codes)
    best_f1, damping = f1(state), 0
    for _ in range(MAX_STEPS):
        slope = 1 / (prior + state[1])
        codes = ((allowed - f1(state) / 2) * slope).argmax(axis=1)
        reached = outcome(codes)
        improved = f1(reached).mean() > best_f1.mean()
        if improved:
            best_codes, best_f1 = codes, f1(reached)
        step = reached - state
        if np.mean(slope * (2 * step[0] - f1(state) * step[1])) < TOLERANCE:
            return Solution(best_codes, best_f1, converged=True)
        damping += bool(damping) or not improved
        state = state + step * 2 / (damping + 2)
    return Solution(best_codes, best_f1, converged=False)
