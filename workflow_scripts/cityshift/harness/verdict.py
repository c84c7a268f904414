"""Which candidates are safe to use on the target, and which one is best."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cityshift.harness.cells import Cells
from cityshift.harness.regimes import REGIMES


def verdict(candidates: Mapping[str, Cells]) -> pd.DataFrame:
    """A row per candidate, indexed by name. Differences are paired with the baseline by cell.

    A candidate ships if it does not lose in its worst regime. The chosen one has the best mean
    among those; if none ships, it is the one that loses least.
    """
    table = pd.DataFrame([_row(cells) for cells in candidates.values()], index=list(candidates))
    table["ship"] = table["delta_worst_regime"] >= 0
    merit = (
        table["delta_mean"][table["ship"]] if table["ship"].any() else table["delta_worst_regime"]
    )
    table["chosen"] = table.index == merit.idxmax()
    return table


def chosen(candidates: Mapping[str, Cells]) -> str:
    return str(verdict(candidates)["chosen"].idxmax())


def _row(cells: Cells) -> dict[str, float]:
    delta = cells.macro_f1 - cells.baseline
    by_regime = [delta[cells.regime == regime].mean() for regime in REGIMES]
    return {
        **{regime: cells.macro_f1[cells.regime == regime].mean() for regime in REGIMES},
        "delta_mean": float(np.mean(by_regime)),
        "delta_worst_regime": min(by_regime),
        "delta_worst_paired": delta.min(),
        "cells_lacking_a_class": int((cells.shares == 0).any(axis=1).sum()),
    }
