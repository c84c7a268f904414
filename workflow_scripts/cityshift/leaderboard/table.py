"""The leaderboard's table, from each data set's summary tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cityshift.core.errors import InputError
from cityshift.protocol.intervals import judge

MEAN = "mean"
"""The `dataset` of the rows that average over all data sets."""
SUMMARY_TABLES = ("methods", "comparisons", "fewshot")
"""The summary tables that it is made from."""
ESTIMATES = {
    "macro_f1": ("low", "high"),
    "difference": ("difference_low", "difference_high"),
    "zero_shot": ("zero_shot_low", "zero_shot_high"),
}
"""Each column that has a 95% interval, and the columns of its bounds."""
_KEYS = ["method", "split"]
_NUMBERS = [column for name, bounds in ESTIMATES.items() for column in (name, *bounds)]


def leaderboard(
    summaries: Mapping[str, Mapping[str, pd.DataFrame]], reference: str
) -> pd.DataFrame:
    """A row for each data set, method and split, and then for the mean over the data sets.

    Parameters
    ----------
    summaries
        For each data set, its `SUMMARY_TABLES` by name.
    reference
        The method from which differences are taken: another's score minus this one's.
    """
    if MEAN in summaries:
        raise InputError(f"datasets.{MEAN}: the leaderboard keeps this name; choose another.")
    table = pd.concat(
        _rows(tables, reference).assign(dataset=name) for name, tables in summaries.items()
    )
    table = pd.concat([table, _means(table)], ignore_index=True)
    margins = _margins(table, "difference")
    verdicts = pd.Series(map(judge, table["difference"], margins), dtype="string")
    table = table.assign(reference=reference, verdict=verdicts.where(table["difference"].notna()))
    return table[["dataset", *_KEYS, *_NUMBERS, "reference", "verdict", "pinned"]]


def _rows(tables: Mapping[str, pd.DataFrame], reference: str) -> pd.DataFrame:
    rows, gaps, curves = (tables[name] for name in SUMMARY_TABLES)
    gaps = gaps[(gaps["other"] == reference) & (gaps["n"] == "mean")]
    unaided = curves[curves["n"] == 0].rename(columns={"macro_f1": "zero_shot"})
    rows = rows[[*_KEYS, "macro_f1", "low", "high", "pinned"]]
    for name, more in (("difference", gaps), ("zero_shot", unaided)):
        bounds = dict(zip(("low", "high"), ESTIMATES[name], strict=True))
        rows = rows.merge(more[[*_KEYS, name, *bounds]].rename(columns=bounds), "left", _KEYS)
    return rows.astype(dict.fromkeys(_NUMBERS, float))


def _margins(table: pd.DataFrame, name: str) -> pd.Series:
    """Half of each interval: the longer half, since a score's is cut off at 0 and at 1."""
    low, high = ESTIMATES[name]
    return np.maximum(table[name] - table[low], table[high] - table[name])


def _means(table: pd.DataFrame) -> pd.DataFrame:
    """Data sets count equally, and their errors are independent.

    One on which no method has a score is left out. A method that lacks any other has no mean,
    which would not be comparable.
    """
    table = table.reset_index(drop=True)
    means = []
    for (method, split), own in table.groupby(_KEYS, sort=False):
        row = {"dataset": MEAN, "method": method, "split": split, "pinned": own["pinned"].any()}
        for name, (low, high) in ESTIMATES.items():
            scored = table.loc[(table["split"] == split) & table[name].notna(), "dataset"].unique()
            known = own.dropna(subset=name)
            if len(known) and len(known) == len(scored):
                mean = known[name].mean()
                margin = np.linalg.norm(_margins(known, name)) / len(known)
                floor = -1 if name == "difference" else 0
                bounds = np.clip([mean - margin, mean + margin], floor, 1)
                row |= {name: mean, low: bounds[0], high: bounds[1]}
        means.append(row)
    return pd.DataFrame(means)
