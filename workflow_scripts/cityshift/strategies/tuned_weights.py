"""The most probable class after multipliers tuned for macro F1 on held-out source rows."""

from functools import lru_cache

import numpy as np

from cityshift.core.arrays import Floats, Ints
from cityshift.core.metrics import macro_f1
from cityshift.core.priors import prior_correct
from cityshift.core.probabilities import TINY, Probabilities
from cityshift.strategies import Clues, Examples

GRID = np.geomspace(0.25, 4, 25)
HALF_TRUST_ROWS = 25
"""With this many rows in the rarest class, the multipliers are shrunk halfway to 1."""


def decide(p: Probabilities, clues: Clues) -> Ints:
    if clues.source is None:
        raise ValueError("tuned_weights needs held-out predictions in clues.source")
    weights = _source_weights(clues.source)
    return (prior_correct(p, clues.source.p.prior).values * weights).argmax(axis=1)


@lru_cache(maxsize=1)
def _source_weights(source: Examples) -> Floats:
    return tune_class_weights(source.p.values, source.labels)


def tune_class_weights(
    values: Floats,
    labels: Ints,
    *,
    sample_weight: Floats | None = None,
    shrink: float | None = None,
    grid: Floats = GRID,
    n_rounds: int = 6,
) -> Floats:
    """A multiplier per class, of mean 1, by coordinate ascent on weighted macro F1.

    Shots need `metrics.shot_weights`. By default, the fewer the rows the more it shrinks.
    """
    n_classes = values.shape[1]
    order = np.argsort(-values.sum(axis=0))  # by size, so that the classes' names do not matter
    weights, best = np.ones(n_classes), -np.inf
    for _ in range(n_rounds):
        start = best
        for k in order:
            candidates = np.union1d(grid, weights[k])
            scores = _sweep(values, labels, sample_weight, weights, k, candidates)
            best = scores.max()
            if best > scores[candidates == weights[k]][0] + 1e-6:
                weights[k] = candidates[scores.argmax()]
        if best <= start + 1e-6:
            break

    # The ascent stops on the edge of a plateau, where one more row would tip it off.
    for k in order:
        candidates = np.union1d(grid, weights[k])
        scores = _sweep(values, labels, sample_weight, weights, k, candidates)
        run = np.cumsum(np.abs(np.diff(scores, prepend=scores[0])) > 1e-12)
        plateau = candidates[run == run[candidates == weights[k]]]
        weights[k] = plateau[len(plateau) // 2]

    if shrink is None:
        rarest = np.bincount(labels, minlength=n_classes).min()
        shrink = HALF_TRUST_ROWS / (HALF_TRUST_ROWS + rarest)
    weights **= 1 - shrink
    return weights / weights.mean()


def _sweep(
    values: Floats,
    labels: Ints,
    sample_weight: Floats | None,
    weights: Floats,
    k: int,
    candidates: Floats,
) -> Floats:
    """Macro F1 for each ascending candidate multiplier of class `k`, in one pass over the rows."""
    n_classes = len(weights)
    others = values * weights
    others[:, k] = -1
    rival = others.argmax(axis=1)
    needed = others[np.arange(len(rival)), rival] / np.maximum(values[:, k], TINY)
    first_win = np.searchsorted(candidates, needed, side="right")
    shape = (len(candidates) + 1, n_classes, n_classes)
    slots = np.ravel_multi_index((first_win, labels, rival), shape)
    won = np.bincount(slots, sample_weight, int(np.prod(shape))).reshape(shape).cumsum(axis=0)
    matrices = won[-1] - won[:-1]
    matrices[:, :, k] = won[:-1].sum(axis=2)
    return macro_f1(matrices)
