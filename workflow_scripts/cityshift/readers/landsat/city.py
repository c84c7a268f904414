"""The `landsat` format: a row per pixel and year, with a few observations side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cityshift.config.landsat import CitySettings, LandsatFile, LandsatSettings
from cityshift.core.city import City, Reading
from cityshift.features.landsat.bands import CELL_M
from cityshift.features.landsat.observations import Features
from cityshift.features.landsat.rich import rich_features
from cityshift.features.landsat.starter import starter_features
from cityshift.readers.landsat.cube import read_first_valid, read_observations
from cityshift.readers.landsat.file import RawFile, open_raw
from cityshift.readers.landsat.index import Index, build_index, find_city
from cityshift.readers.landsat.labels import COVERAGE, label_coverage, pixel_labels, read_coverage

__all__ = ["label_coverage", "read_landsat"]


def read_landsat(file: LandsatFile, settings: LandsatSettings) -> Reading:
    """Features for the pixels of the file and of its test file together; labels from the first."""
    files = [open_raw(path) for path in (file.path, file.test) if path is not None]
    index = build_index(files)
    local = find_city(files, settings.cities)
    labels = pixel_labels(files[0], index, local.edges)
    features = _features(files, index, settings, local)

    cells = index.cells
    city = City(
        ids=np.array([f"{x}_{y}" for x, y in cells.tolist()], object),
        xy=cells * CELL_M,
        features=features.values,
        names=features.names,
        crs=local.crs,
        reach_m=features.reach_m,
    )
    hidden = None if file.test is None else index.held_by(files[1])
    return Reading(city, labels, features.quality, hidden)


def _features(
    files: Sequence[RawFile], index: Index, settings: LandsatSettings, local: CitySettings
) -> Features:
    if settings.features == "starter":
        return starter_features(read_first_valid(files, index))
    groups = settings.feature_groups
    rich = rich_features(read_observations(files, index), index.cells, groups, local.warm_season)
    if not groups.coverage:
        return rich
    values = np.column_stack([rich.values, read_coverage(files, index)])
    return replace(rich, values=values, names=(*rich.names, COVERAGE))
