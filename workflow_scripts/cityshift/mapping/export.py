"""The files that `predict` and `suggest` hand to the user."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from pyproj import Transformer

from cityshift.core.arrays import Array, Floats, Ints, Mask
from cityshift.core.city import City, Geometry, Labels
from cityshift.core.probabilities import Probabilities
from cityshift.io.files import PathLike, write_columns, write_text
from cityshift.io.spreadsheet import ID_BACKUP, ID_BACKUP_PREFIX, may_alter, write_csv
from cityshift.mapping.layers import on_shapes, write_geopackage, write_geoparquet
from cityshift.mapping.style import labelling_style, map_style, raster_style

CONFIDENCE_COLUMNS = ("observed", "confidence", "label_distance_m")
DEGREE_DECIMALS = 7
"""About a centimetre on the ground."""


def map_table(
    ids: Array,
    probabilities: Probabilities,
    codes: Ints,
    *,
    observed: Mask,
    confidence: Floats,
    label_distance_m: Floats,
) -> pd.DataFrame:
    """The map as a table: the columns that every format of it has.

    Parameters
    ----------
    ids
        (rows,) the target's ids.
    probabilities
        Each row's probability of each class.
    codes
        (rows,) each row's class on the map, as a position in the probabilities' classes.
    observed
        (rows,) whether the class is a label that the user gave.
    confidence
        (rows,) the probability that the class is right.
    label_distance_m
        (rows,) the distance to the nearest label; NaN without any.
    """
    classes, values = probabilities.classes, probabilities.values.astype(np.float32)
    return pd.DataFrame(
        {
            "id": ids,
            "label": np.array(classes, object)[codes],
            **{f"p_{name}": values[:, column] for column, name in enumerate(classes)},
            "observed": observed,
            "confidence": confidence.astype(np.float32),
            "label_distance_m": label_distance_m.astype(np.float32),
        }
    )


def write_map(
    paths: Mapping[str, PathLike],
    table: pd.DataFrame,
    city: City,
    geometry: Geometry,
    legend: Labels,
) -> None:
    """Write the map in each of its formats.

    Parameters
    ----------
    paths
        The files `csv`, `parquet` and `gpkg`; and either `geoparquet` or, for a grid, the
        GeoTIFFs `classes`, `probabilities` and `confidence`, and the `style` of the first.
    table
        From `map_table`.
    city, geometry
        Where the rows lie. Without a CRS, the files have the city's coordinates and state none.
    legend
        The classes, their titles, and whether they are ordered. Its codes are not read.
    """
    write_csv(paths["csv"], table)
    write_columns(paths["parquet"], {name: table[name].to_numpy() for name in table})
    if "geoparquet" in paths:
        layer = on_shapes(table, city, geometry)
        write_geoparquet(paths["geoparquet"], layer)
    else:
        grid = _grid(city, geometry)
        _write_rasters(paths, table, grid, legend)
        layer = on_shapes(table, city, grid if geometry.wkb is None else geometry)
    write_geopackage(paths["gpkg"], "target", layer, partial(map_style, legend))


def _grid(city: City, geometry: Geometry) -> Geometry:
    """The user's raster, or else the one whose cell centres the rows are."""
    if geometry.pixels is not None:
        return geometry
    from cityshift.mapping.grid import find_grid  # imports SciPy

    grid = find_grid(city.xy, city.crs)
    assert grid, "GeoTIFFs were asked for, but the rows are no grid"
    return grid


def _write_rasters(
    paths: Mapping[str, PathLike], table: pd.DataFrame, grid: Geometry, legend: Labels
) -> None:
    # Only a grid pays for importing rasterio.
    from cityshift.mapping.geotiff import pixel_values, write_bands, write_classes

    codes = pd.Index(legend.classes).get_indexer(table["label"])
    write_classes(paths["classes"], grid, codes, legend)
    write_text(paths["style"], raster_style(legend, pixel_values(legend.classes)))
    bands = {
        "probabilities": [f"p_{name}" for name in legend.classes],
        "confidence": list(CONFIDENCE_COLUMNS),
    }
    for file, names in bands.items():
        write_bands(paths[file], grid, {name: table[name].to_numpy() for name in names})


def write_rows_to_label(
    csv: PathLike,
    gpkg: PathLike,
    rows: Ints,
    city: City,
    geometry: Geometry,
    legend: Labels,
    more: Mapping[str, Array] | None = None,
) -> None:
    """Write rows with an empty `label`, to be filled in in a spreadsheet or in QGIS.

    Parameters
    ----------
    csv, gpkg
        The two files. Either one, filled in, is a label file.
    rows
        Positions in the city, in the order in which they are to be labelled.
    city, geometry
        Where the city's rows lie.
    legend
        The classes that are allowed, and their titles. Its codes are not read.
    more
        Further columns, with a value for each of `rows`.
    """
    table = _places(city, rows).assign(**(more or {}), allowed=_allowed(legend))
    table["label"] = pd.Series(index=table.index, dtype="string")
    write_csv(csv, table)
    layer = on_shapes(table, city, geometry, rows)
    write_geopackage(gpkg, "to_label", layer, partial(labelling_style, legend))


def _places(city: City, rows: Ints) -> pd.DataFrame:
    x, y = city.xy[rows].T
    table = pd.DataFrame({"id": pd.Series(city.ids[rows], dtype="string"), "x": x, "y": y})
    if city.crs:
        degrees = Transformer.from_crs(city.crs, "EPSG:4326", always_xy=True).transform(x, y)
        table["longitude"], table["latitude"] = np.round(degrees, DEGREE_DECIMALS)
    if may_alter(table["id"]):
        table[ID_BACKUP] = ID_BACKUP_PREFIX + table["id"]
    return table


def _allowed(legend: Labels) -> str:
    """What may be typed as a label. It has no comma or semicolon of its own to split a cell at."""
    if not legend.edges:
        return " | ".join(legend.classes)
    pairs = zip(legend.classes, legend.titles, strict=True)
    entries = [name if name == title else f"{name} = {title}" for name, title in pairs]
    return " | ".join([*entries, "or the year"])
