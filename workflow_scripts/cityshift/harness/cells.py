"""Scoring one candidate on every fold, regime and repeat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from cityshift.core.arrays import Array, Floats
from cityshift.core.metrics import confusion, macro_f1, shares
from cityshift.core.priors import pinned_shares
from cityshift.harness.regimes import Regimes, shift_labels
from cityshift.strategies import Clues, Strategy


@dataclass(frozen=True)
class Cells:
    """One entry per cell. `clean` and `covariate` have nothing to repeat, so one cell a fold."""

    fold: Array
    regime: Array
    repeat: Array
    macro_f1: Floats
    baseline: Floats
    """Plain argmax on the same cell."""
    shares: Floats
    """(cells, classes) the class shares achieved; 0 marks a class that the fold lacks."""


def score_cells(
    regimes: Regimes,
    strategy: Strategy,
    *,
    pinned: Mapping[str, float] | None = None,
    smooth: Callable[[int, Floats], Floats] | None = None,
    repeats: int,
    concentration: float,
    seed: int,
) -> Cells:
    """`pinned` classes have their true share in each cell made known, as it is for the target.

    `smooth` takes a fold's number and its probabilities.
    """
    pinned = pinned or {}
    pinned_shares(pinned, regimes.classes)  # refuses names that are no class
    n_classes, cells = len(regimes.classes), []
    for fold in np.unique(regimes.fold).tolist():
        inside = regimes.fold == fold
        labels, others = regimes.labels[inside], regimes.examples(~inside)
        rng = np.random.default_rng([seed, fold])
        priors = rng.dirichlet(np.full(n_classes, concentration), repeats)
        samples = [np.arange(len(labels)), *(shift_labels(labels, prior, rng) for prior in priors)]

        for as_is, reweighted in (("clean", "label"), ("covariate", "both")):
            values = getattr(regimes, as_is)[inside]
            values = smooth(fold, values) if smooth else values
            for index, rows in enumerate(samples):
                p = regimes.as_city(values, rows)
                achieved = shares(labels[rows], n_classes)
                known = {
                    name: float(share)
                    for name, share in zip(regimes.classes, achieved, strict=True)
                    if name in pinned and share > 0
                }
                scores = [
                    macro_f1(confusion(labels[rows], codes, n_classes))
                    for codes in (strategy(p, Clues(others, known)), p.values.argmax(axis=1))
                ]
                regime = reweighted if index else as_is
                cells.append((fold, regime, max(index - 1, 0), *scores, achieved))
    return Cells(*map(np.array, zip(*cells, strict=True)))
