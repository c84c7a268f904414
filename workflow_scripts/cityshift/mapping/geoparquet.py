"""Points as GeoParquet 1.1 (https://geoparquet.org/releases/v1.1.0/)."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from pyproj import CRS

from cityshift.core.arrays import Floats
from cityshift.io.files import atomic


def write_points(path: Path, table: pa.Table, xy: Floats, crs: str | None) -> None:
    """Write `table` with a point for each of its rows."""
    geometry = {
        "encoding": "WKB",
        "geometry_types": ["Point"],
        # An explicit null means unknown; leaving the key out would mean longitude and latitude.
        "crs": CRS(crs).to_json_dict() if crs else None,
        "bbox": [*xy.min(axis=0).tolist(), *xy.max(axis=0).tolist()],
    }
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": geometry}}
    points = pa.array(shapely.to_wkb(shapely.points(xy)), pa.binary())
    table = table.append_column("geometry", points)
    with atomic(path) as partial:
        pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), partial)
