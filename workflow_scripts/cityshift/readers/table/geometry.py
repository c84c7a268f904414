"""Coordinates from a geometry column: GeoParquet, Earth Engine's `.geo` or QGIS's `WKT`."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from cityshift.core.arrays import Floats
from cityshift.readers.table.cells import is_text, present
from cityshift.readers.table.sheet import Sheet

_USUAL_NAMES = (".geo", "wkt", "wkt_geom", "geometry", "geom")


def geometry_columns(sheet: Sheet) -> list[str]:
    """The columns that hold geometry, the main one first."""
    names = [sheet.geo.get("primary_column"), *sheet.geo.get("columns", {}), *_USUAL_NAMES]
    return [found for name in names if name and (found := sheet.find(name))]


def stated_crs(sheet: Sheet, name: str) -> str | None:
    """The CRS that the file gives for a geometry column."""
    if name in sheet.geo.get("columns", {}):
        crs = sheet.geo["columns"][name].get("crs", "OGC:CRS84")
        return json.dumps(crs) if isinstance(crs, dict) else crs
    # GeoJSON is in degrees, unless it is of the older kind that names a CRS.
    if name == ".geo" and '"crs"' not in str(sheet.cells(name)[0]):
        return "OGC:CRS84"
    return None


def centres(sheet: Sheet, name: str) -> Floats:
    """(rows, 2) each point, or the centroid of each other shape; NaN where there is none."""
    column = sheet.cells(name)
    if pa.types.is_struct(column.type) and {"x", "y"} <= {field.name for field in column.type}:
        return np.column_stack([pc.struct_field(column, axis).to_numpy() for axis in "xy"])
    if is_text(column):
        parse = shapely.from_geojson if name == ".geo" else shapely.from_wkt
        shapes = parse(present(column).to_numpy(zero_copy_only=False), on_invalid="ignore")
    else:
        cells = [cell if isinstance(cell, bytes) else None for cell in column.to_pylist()]
        shapes = shapely.from_wkb(cells, on_invalid="ignore")
    return shapely.bounds(shapely.centroid(shapes))[:, :2]
