"""The files that `predict` and `suggest` hand to the user."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyproj import Transformer

from cityshift.core.arrays import Ints
from cityshift.core.city import City
from cityshift.core.probabilities import Probabilities
from cityshift.io.files import PathLike, write_columns
from cityshift.io.spreadsheet import ID_BACKUP, ID_BACKUP_PREFIX, may_alter, write_csv
from cityshift.mapping.geoparquet import write_points
from cityshift.mapping.geotiff import write_classes, write_probabilities
from cityshift.mapping.grid import find_grid

CLASS_RASTER = "target.tif"
PROBABILITY_RASTER = "target_probabilities.tif"
POINTS = "target.geo.parquet"


def write_prediction(
    folder: PathLike, city: City, probabilities: Probabilities, codes: Ints, ordered: bool = False
) -> list[Path]:
    """Write each row's class, from (rows,) `codes`, as tables and as a map; return the files.

    The map is a pair of GeoTIFFs if the rows are the cells of a grid, and otherwise GeoParquet
    points. Without a CRS it has the city's own coordinates and states no CRS.
    """
    folder, classes = Path(folder), probabilities.classes
    values = probabilities.values.astype(np.float32)
    columns = {"id": city.ids, "label": np.array(classes, object)[codes]}
    columns |= {f"p_{name}": values[:, column] for column, name in enumerate(classes)}
    write_csv(folder / "target.csv", pd.DataFrame(columns))
    write_columns(folder / "target.parquet", columns)

    for stale in (CLASS_RASTER, PROBABILITY_RASTER, POINTS):
        (folder / stale).unlink(missing_ok=True)
        # QGIS caches a raster's statistics beside it, and would colour the new one by them.
        (folder / f"{stale}.aux.xml").unlink(missing_ok=True)
    if grid := find_grid(city.xy):
        write_classes(folder / CLASS_RASTER, grid, city.crs, codes, classes, ordered)
        write_probabilities(folder / PROBABILITY_RASTER, grid, city.crs, values, classes)
        maps = [CLASS_RASTER, PROBABILITY_RASTER]
    else:
        write_points(folder / POINTS, pa.table(columns), city.xy, city.crs)
        maps = [POINTS]
    return [folder / name for name in ("target.csv", "target.parquet", *maps)]


def write_suggestions(path: PathLike, city: City, rows: Ints) -> None:
    """Write `rows` of the city, in that order, as a label file to fill in."""
    x, y = city.xy[rows].T
    frame = pd.DataFrame({"id": pd.Series(city.ids[rows], dtype="string"), "x": x, "y": y})
    if city.crs:
        degrees = Transformer.from_crs(city.crs, "EPSG:4326", always_xy=True).transform(x, y)
        frame["longitude"], frame["latitude"] = np.round(degrees, 7)
    if may_alter(frame["id"]):
        frame[ID_BACKUP] = ID_BACKUP_PREFIX + frame["id"]
    write_csv(path, frame.assign(label=""))
