"""Which of the source's columns are features, and their values in either city."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cityshift.config.table import Columns
from cityshift.core.arrays import Floats
from cityshift.core.errors import InputError
from cityshift.core.limits import MAX_FEATURES
from cityshift.readers.table.categories import UNSEEN, category_codes, find_categories, indicators
from cityshift.readers.table.cells import has_values, name_key
from cityshift.readers.table.geometry import geometry_columns
from cityshift.readers.table.numbers import holds_numbers, read_numbers
from cityshift.readers.table.sheet import Sheet, check_size

_BOOKKEEPING = re.compile(
    r"|unnamed: \d+(\.\d+)?|\.\.\.\d+|x\.\d+|__index_level_\d+__|__null_dask_index__|field_1"
    r"|system:index|fid|ogc_fid|objectid|bbox|geometry_bbox"
)
"""Row numbers and extents that pandas, R, Earth Engine and GIS programs add to a table."""
_RESERVED = ("id", "x", "y", "label", "group")
_LARGEST_VALUE = 1e30  # beyond lie infinity and the no-data values of rasters


@dataclass(frozen=True)
class Feature:
    """A column of the source."""

    column: str
    categories: tuple[str, ...] | None
    """None for numbers and booleans."""


def find_features(sheet: Sheet, columns: Columns) -> list[Feature]:
    roles = [columns.id, columns.x, columns.y, columns.label, columns.year, columns.group]
    others = {
        name_key(name) for name in (*roles, *columns.ignore, *geometry_columns(sheet)) if name
    }
    remedy = "Correct columns.categories."
    coded = {sheet.require(name, remedy) for name in columns.categories}
    features = []
    for name in sheet.names:
        if name_key(name) in others or _BOOKKEEPING.fullmatch(name_key(name)):
            continue
        column = sheet.cells(sheet.require(name, ""))
        if has_values(column):
            numeric = name not in coded and holds_numbers(column)
            features.append(Feature(name, None if numeric else find_categories(sheet, name)))
    count = len(feature_names(features))
    if not 0 < count <= MAX_FEATURES:
        raise InputError(
            f"{sheet.path} has {count:,} features, counting each category as one; it needs at "
            f"least 1, and the limit is {MAX_FEATURES:,}. Change its columns or columns.ignore."
        )
    return features


def feature_names(features: Sequence[Feature]) -> tuple[str, ...]:
    """A name for each column of the matrix, unlike the others and the stored file's own."""
    names, taken = [], set(_RESERVED)
    for feature in features:
        for suffix in [f"={category}" for category in feature.categories or ()] or [""]:
            name = feature.column + suffix
            while name in taken:
                name += "_feature"
            taken.add(name)
            names.append(name)
    return tuple(names)


def measurements(values: Floats, no_data: Sequence[float]) -> Floats:
    """`values` with NaN in place of whatever stands for no data."""
    return np.where(np.isin(values, no_data) | (np.abs(values) > _LARGEST_VALUE), np.nan, values)


def read_features(
    sheet: Sheet, features: Sequence[Feature], mark: str, no_data: Sequence[float]
) -> tuple[list[Floats], dict[str, int]]:
    """For each feature, a (rows, columns) block of float32; and counts of what was amiss."""
    check_size(sheet.path, len(sheet.rows), len(feature_names(features)))
    blocks = []
    counts: Counter[str] = Counter()
    for feature in features:
        name = sheet.require(
            feature.column, "The source has this feature: add it here, or to columns.ignore."
        )
        if feature.categories is None:
            remedy = ", or add the column to columns.ignore or columns.categories"
            written = read_numbers(sheet, name, mark, remedy)
            block = measurements(written, no_data).astype(np.float32)[:, None]
            dropped = np.isnan(block).sum() - np.isnan(written).sum()
            counts["infinite or no-data values, read as missing"] += int(dropped)
        else:
            codes = category_codes(sheet, name, feature.categories)
            block = indicators(codes, len(feature.categories))
            counts["values of a category that the source lacks"] += int((codes == UNSEEN).sum())
        missing = np.isnan(block[:, 0])
        counts["missing feature values"] += int(missing.sum())
        counts["features without any value"] += int(missing.all())
        blocks.append(block)
    return blocks, dict(counts)
