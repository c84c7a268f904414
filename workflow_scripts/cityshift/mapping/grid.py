"""Finding the raster, if there is one, whose cell centres a city's rows are."""

from dataclasses import dataclass

import numpy as np

from cityshift.core.arrays import Floats, Ints
from cityshift.core.limits import MAX_GRID_CELLS
from cityshift.spatial.neighbours import spacing

TOLERANCE = 0.05
"""How far from a cell's centre, in cells, rounding may have moved a row."""
MAX_SPACING_CELLS = 3
"""Rows that lie further apart are points with round coordinates, not pixels."""
MAX_CELLS_PER_ROW = 2_000
"""An emptier raster is the work of a stray coordinate."""


@dataclass(frozen=True)
class Grid:
    """A north-up raster with at most one of a city's rows in each cell."""

    west: float
    north: float
    cell_width: float
    cell_height: float
    shape: tuple[int, int]
    """Lines and columns."""
    cells: Ints
    """(rows,) each row's position in the flattened raster."""


def find_grid(xy: Floats) -> Grid | None:
    """The grid of (rows, 2) cell centres; None for points, and for a grid too large or empty."""
    apart = spacing(xy)
    across, down = _axis(xy[:, 0], apart), _axis(-xy[:, 1], apart)
    if across is None or down is None:
        return None
    (west, width, columns), (top, height, lines) = across, down
    shape = int(lines.max()) + 1, int(columns.max()) + 1
    if shape[0] * shape[1] > min(MAX_GRID_CELLS, MAX_CELLS_PER_ROW * len(xy)):
        return None
    cells = (lines * shape[1] + columns).astype(np.int64)
    if len(np.unique(cells)) < len(cells):
        return None
    return Grid(west, -top, width, height, shape, cells)


def _axis(values: Floats, apart: float) -> tuple[float, float, Floats] | None:
    """The outer edge, the cell size and each value's cell number, if the values are on a comb."""
    places, place_of = np.unique(values, return_inverse=True)
    gaps = np.diff(places)
    steps = gaps[gaps > 2 * TOLERANCE * apart]
    if not len(steps):
        return None
    rough = np.median(steps[steps < 1.5 * steps.min()])
    numbers = np.concatenate([[0], np.cumsum(np.rint(gaps / rough))])
    centred = numbers - numbers.mean()
    # Rounding to a micrometre keeps a cell of 30 m at exactly 30.
    size = round(float(centred @ (places - places[0]) / (centred @ centred)), 6)
    starts = places - numbers * size
    first = float(np.median(starts))
    if apart > MAX_SPACING_CELLS * size or np.abs(starts - first).max() > TOLERANCE * size:
        return None
    return first - size / 2, size, numbers[place_of]
