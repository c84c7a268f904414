"""Which candidates are safe to use on the target, and which one is best."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cityshift.harness.cells import Cells
from cityshift.harness.regimes import REGIMES


def verdict(candidates: Mapping[str, Cells]) -> pd.DataFrame:
    """A row per candidate, indexed by name. Differences are paired with the baseline by cell.

    A candidate ships if it loses neither on average nor in a regime with other class shares: no
    real target has exactly the source's. The chosen one has the best mean among those, or among
    all if none ships.
    """
    table = pd.DataFrame([_row(cells) for cells in candidates.values()], index=list(candidates))
    eligible = table[table["ship"]] if table["ship"].any() else table
    table["chosen"] = table.index == eligible["delta_mean"].idxmax()
    return table


def chosen(candidates: Mapping[str, Cells]) -> str:
    return str(verdict(candidates)["chosen"].idxmax())


def _row(cells: Cells) -> dict[str, float]:
    delta = cells.macro_f1 - cells.baseline
    by_regime = {regime: delta[cells.regime == regime].mean() for regime in REGIMES}
    mean = float(np.mean(list(by_regime.values())))
    return {
        **{regime: cells.macro_f1[cells.regime == regime].mean() for regime in REGIMES},
        "delta_mean": mean,
        "delta_worst_regime": min(by_regime.values()),
        "delta_worst_paired": delta.min(),
        "cells_lacking_a_class": int((cells.shares == 0).any(axis=1).sum()),
        "ship": min(mean, by_regime["label"], by_regime["both"]) >= 0,
    }
