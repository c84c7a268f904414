"""Reading the source and target of a data set of the `table` format."""

from typing import Literal

import numpy as np
import pandas as pd

from cityshift.city import City, Labels, Reading
from cityshift.config.table import TableFile, TableInput


def _load(file: TableFile) -> pd.DataFrame:
    return pd.read_csv(file.path) if file.path.endswith(".csv") else pd.read_parquet(file.path)


def read_tables(settings: TableInput) -> tuple[Reading, Reading]:
    columns = settings.columns
    source, target = _load(settings.source), _load(settings.target)
    roles = {columns.id, columns.x, columns.y, columns.label, columns.group, *columns.ignore}
    names = [name for name in source.columns if name not in roles]
    classes = pd.Index(sorted(source[columns.label].dropna().unique()))

    def reading(frame: pd.DataFrame, file: TableFile) -> Reading:
        ids = frame[columns.id].astype(str).to_numpy(object)
        order = sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row]))
        frame = frame.iloc[order]
        codes = classes.get_indexer(frame.get(columns.label, [None] * len(frame)))
        xy = frame[[columns.x, columns.y]].to_numpy(np.float64)
        city = City(ids[order], xy, frame[names].to_numpy(np.float32), tuple(names), file.crs)
        return Reading(city, Labels(codes, tuple(map(str, classes)), True))

    return reading(source, settings.source), reading(target, settings.target)


def label_coverage(settings: TableInput) -> Literal["none", "some", "all"]:
    labels = _load(settings.target).get(settings.columns.label)
    if labels is None or labels.isna().all():
        return "none"
    return "some" if labels.isna().any() else "all"
