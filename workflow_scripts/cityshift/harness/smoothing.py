"""Trying smoothing radii and strengths on the source's folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cityshift.core.arrays import Floats, Ints
from cityshift.core.errors import InputError
from cityshift.core.priors import logit_adjust
from cityshift.core.probabilities import Probabilities
from cityshift.harness.cells import score_cells
from cityshift.harness.regimes import Regimes
from cityshift.harness.verdict import verdict
from cityshift.spatial.neighbours import spacing
from cityshift.spatial.smoothing import Smoother, smoother
from cityshift.strategies import Clues


def judge_smoothing(
    regimes: Regimes, *, spacings: Sequence[float], alphas: Sequence[float], **harness: Any
) -> pd.DataFrame:
    """The verdict on each radius and alpha, against no smoothing, which is the row (0, 0).

    The decision is always the class-balanced argmax, so the choice depends on no strategy.
    Label shifts stay in plain view: hidden, they would reward blurring as such.
    """
    score = partial(score_cells, replace(regimes, scaled=False), _balanced, **harness)
    plain = score()
    candidates = {(0.0, 0.0): plain}
    step = spacing(regimes.xy)
    for radius in spacings:
        try:
            by_fold = [
                smoother(regimes.xy[regimes.fold == fold], radius * step)
                for fold in np.unique(regimes.fold)
            ]
        except InputError:  # too many neighbours to be usable, so no candidate
            continue
        for alpha in alphas:
            candidates[radius, alpha] = score(smooth=partial(_smooth, by_fold, alpha))
    paired = {
        str(key): replace(cells, baseline=plain.macro_f1) for key, cells in candidates.items()
    }
    tried = pd.DataFrame(list(candidates), columns=["spacings", "alpha"], index=list(paired))
    return tried.join(verdict(paired)).reset_index(drop=True)


def chosen_smoothing(table: pd.DataFrame) -> dict[str, Any] | None:
    """A method's `smoothing` settings, from the table of `judge_smoothing`."""
    best = table[table["chosen"]].iloc[0]
    if not best["alpha"]:
        return None
    return {"spacings": best["spacings"], "radius_m": None, "alpha": best["alpha"], "n_iter": 1}


def _balanced(p: Probabilities, clues: Clues) -> Ints:
    return logit_adjust(p, tau=1).values.argmax(axis=1)


def _smooth(by_fold: Sequence[Smoother], alpha: float, fold: int, values: Floats) -> Floats:
    return by_fold[fold](values, alpha)
