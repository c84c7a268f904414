"""How much of each footprint lies in each cell of Landsat's grid."""

from collections.abc import Iterator

import numpy as np
import shapely
from exactextract import exact_extract
from exactextract.feature import FeatureSource, JSONFeature
from exactextract.raster import NumPyRasterSource

from cityshift.core.arrays import Array, Floats, Ints
from cityshift.features.landsat.bands import CELL_M


def cell_range(polygons: Array) -> tuple[Ints, Ints]:
    """The least and the greatest `px_key` and `py_key` that the polygons reach."""
    low, high = np.floor(shapely.total_bounds(polygons) / CELL_M + 0.5).astype(int).reshape(2, 2)
    return low, high


def overlaps(polygons: Array) -> tuple[Ints, Ints, Floats]:
    """Cut polygons along the grid, whose cell centres are the multiples of 30 m.

    Parameters
    ----------
    polygons
        (buildings,) in a UTM zone.

    Returns
    -------
    building
        (parts,) positions in `polygons`.
    cells
        (parts, 2) `px_key` and `py_key`.
    area_m2
        (parts,) exact areas.
    """
    low, high = cell_range(polygons)
    width, height = high - low + 1
    extent = np.concatenate([low - 0.5, high + 0.5]) * CELL_M
    grid = NumPyRasterSource(np.zeros((height, width), np.uint8), *extent)
    found = [
        f["properties"] for f in exact_extract(grid, _Shapes(polygons), ["cell_id", "coverage"])
    ]
    building = np.repeat(np.arange(len(found)), [len(parts["cell_id"]) for parts in found])
    lines, columns = np.divmod(np.concatenate([parts["cell_id"] for parts in found]), width)
    shares = np.concatenate([parts["coverage"] for parts in found], dtype=float)
    return building, np.column_stack([low[0] + columns, high[1] - lines]), shares * CELL_M**2


class _Shapes(FeatureSource):
    """Hands exactextract WKB. From a GeoDataFrame it goes through GeoJSON, five times as slowly."""

    def __init__(self, polygons: Array) -> None:
        super().__init__()
        self._wkb = shapely.to_wkb(polygons)

    def count(self) -> int:
        return len(self._wkb)

    def __iter__(self) -> Iterator["_Shape"]:
        return map(_Shape, self._wkb)

    def srs_wkt(self) -> None:
        return None


class _Shape(JSONFeature):
    def __init__(self, wkb: bytes) -> None:
        super().__init__()
        self._wkb = wkb

    def geometry(self) -> bytes:
        return self._wkb
