"""A table's coordinates, in metres on the ground."""

import numpy as np
from pyproj import CRS
from pyproj.exceptions import ProjError

from cityshift.config.table import Columns, TableFile
from cityshift.core.arrays import Floats, Mask
from cityshift.core.errors import InputError
from cityshift.readers.projection import to_metres
from cityshift.readers.table.cells import name_key
from cityshift.readers.table.geometry import centres, geometry_columns, stated_crs
from cityshift.readers.table.numbers import read_numbers
from cityshift.readers.table.sheet import Sheet

LOCAL = "local"
"""The `crs` of plain metres that belong to no known place."""
_LARGEST_COORDINATE = 2e8  # the equator is 1.3e8 feet long


def read_coordinates(
    sheet: Sheet, file: TableFile, columns: Columns, mark: str
) -> tuple[Floats, str | None]:
    """(rows, 2) metres, and their CRS where it is known."""
    xy, names, stated = _as_written(sheet, columns, mark)
    for name, values in zip(names, xy.T, strict=True):
        sheet.refuse(
            name,
            ~(np.abs(values) < _LARGEST_COORDINATE),
            "gives no coordinate. Fill in the row's position, or delete the row.",
        )
    crs = _choose_crs(file, stated)
    if crs is not None and crs.is_geographic:
        _check_degrees(sheet, names, xy)
    elif file.crs != LOCAL:
        _check_not_degrees(sheet, names, xy, crs)
    if crs is None:
        return xy, None
    metres, crs = to_metres(xy, crs)
    sheet.refuse(
        names[0],
        ~np.isfinite(metres.sum(axis=1)),
        "lies outside the coordinate system, or far from all other rows. Correct the row, or "
        "`crs` beside the file's path.",
    )
    return metres, crs.to_string()


def _as_written(
    sheet: Sheet, columns: Columns, mark: str
) -> tuple[Floats, tuple[str, str], str | None]:
    """The coordinates, the columns that they are from, and the CRS that the file states."""
    shapes = next(iter(geometry_columns(sheet)), None)
    if shapes and not (sheet.find(columns.x) and sheet.find(columns.y)):
        return centres(sheet, shapes), (shapes, shapes), stated_crs(sheet, shapes)
    remedy = "Name the coordinates in columns.x and columns.y."
    x, y = sheet.require(columns.x, remedy), sheet.require(columns.y, remedy)
    xy = np.column_stack([read_numbers(sheet, name, mark) for name in (x, y)])
    # A geometry's CRS holds for x and y only if they are the same numbers.
    first = np.arange(len(xy)) < 100
    if shapes and np.allclose(centres(sheet.keep(first), shapes), xy[first], rtol=1e-4):
        return xy, (x, y), stated_crs(sheet, shapes)
    return xy, (x, y), None


def _choose_crs(file: TableFile, stated: str | None) -> CRS | None:
    given = None if file.crs == LOCAL else file.crs
    try:
        systems = [CRS(text).to_2d() for text in (stated, given) if text]
    except ProjError as error:
        raise InputError(
            f"{file.path}: {(given or stated or '')[:80]!r} is not a known coordinate system. "
            "Set `crs` beside its path to a code such as EPSG:25830."
        ) from error
    if not systems:
        return None
    if not systems[0].equals(systems[-1], ignore_axis_order=True):
        raise InputError(
            f"{file.path} says that it is in {systems[0].name}, but its `crs` in the config is "
            f"{given}. Remove that setting."
        )
    if not (systems[0].is_geographic or systems[0].is_projected):
        raise InputError(
            f"{file.path}: {systems[0].name} is not a map's coordinate system. Set `crs` beside "
            "its path to a geographic or projected one."
        )
    return systems[0]


def _could_be_degrees(xy: Floats) -> Mask:
    return (np.abs(xy[:, 0]) <= 360) & (np.abs(xy[:, 1]) <= 90)


def _check_degrees(sheet: Sheet, names: tuple[str, str], xy: Floats) -> None:
    if name_key(names[0]) in ("lat", "latitude", "latitud"):
        raise InputError(
            f"{sheet.path}: columns.x is {names[0]!r}, but x is the longitude and y the latitude. "
            "Swap the two."
        )
    for name, values, most in zip(names, xy.T, (360, 90), strict=True):
        sheet.refuse(
            name,
            np.abs(values) > most,
            "is out of range for degrees. Check that x is the longitude and y the latitude, and "
            "that `crs` is this file's.",
        )
    _check_no_strays(sheet, names, xy, (xy == 0).all(axis=1))


def _check_not_degrees(sheet: Sheet, names: tuple[str, str], xy: Floats, crs: CRS | None) -> None:
    small = _could_be_degrees(xy)
    if max(small.mean(), _could_be_degrees(xy[:, ::-1]).mean()) > 0.95:
        against = f", but its CRS is {crs.name}" if crs else ""
        raise InputError(
            f"{sheet.path}: the coordinates in {' and '.join(map(repr, dict.fromkeys(names)))} "
            f"look like longitude and latitude{against}. If they are, set `crs: EPSG:4326` beside "
            f"the file's path; if they are metres, `crs: {LOCAL}`."
        )
    _check_no_strays(sheet, names, xy, small)


def _check_no_strays(sheet: Sheet, names: tuple[str, str], xy: Floats, at_origin: Mask) -> None:
    """Refuse rows at the origin when the city is far from it."""
    centre = np.median(xy, axis=0)
    radius = np.median(np.hypot(*(xy - centre).T))
    if np.hypot(*centre) > 10 * radius:
        sheet.refuse(
            names[0],
            at_origin,
            "is far from the other rows: it is in other units, such as degrees, or stands for an "
            "unknown position. Correct or delete the row.",
        )
