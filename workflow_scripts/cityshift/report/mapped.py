"""The one prediction of the whole target that the report maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cityshift.core.arrays import Floats, Ints, Mask
from cityshift.core.city import Labels
from cityshift.core.transfer import Shots
from cityshift.io.files import PathLike, read_arrays, read_columns
from cityshift.report.findings import Findings


@dataclass(frozen=True)
class Mapped:
    title: str
    xy: Floats
    labels: Labels
    shot: Mask
    codes: Ints
    confidence: Floats
    """(rows,) the probability of the predicted class."""


def from_draw(
    found: Findings, xy: Floats, labels: Labels, scores: Sequence[PathLike]
) -> Mapped | None:
    """One draw of the best method. `scores` has a file for each row of the table of methods."""
    if not (leader := found.leader):
        return None
    stored = read_arrays(
        scores[found.row("methods", method=leader.method, split=leader.split).name]
    )
    title = f"{found.marked(leader.method)}, one {leader.split} draw of n={stored['map_n']}"
    shot = np.isin(np.arange(len(xy)), stored["map_shots"])
    return Mapped(title, xy, labels, shot, stored["map_codes"], stored["map_confidence"])


def from_prediction(
    method: str, xy: Floats, labels: Labels, shots: Shots, prediction: PathLike
) -> Mapped:
    """What `predict` wrote. The shots count as labels, since they may be the only ones."""
    columns = read_columns(prediction)[0]
    codes = pd.Index(labels.classes).get_indexer(columns["label"])
    values = np.column_stack([columns[f"p_{name}"] for name in labels.classes])
    known, rows = labels.codes.copy(), np.arange(len(xy))
    known[shots.rows] = shots.labels
    return Mapped(
        f"{method}, from {len(shots.rows):,} labels",
        xy,
        replace(labels, codes=known),
        np.isin(rows, shots.rows),
        codes,
        values[rows, codes],
    )
