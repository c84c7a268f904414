"""Nearest rows, and means over them."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from cityshift.core.arrays import Floats, Ints
from cityshift.spatial.places import places_of


def nearest(xy: Floats, k: int) -> tuple[Floats, Ints]:
    """Distances to, and positions of, each row's `k` nearest rows, itself included.

    Both are (rows, k), nearest first; `k` is capped at the number of rows.
    """
    k = min(k, len(xy))
    distances, rows = KDTree(xy).query(xy, k)
    return distances.reshape(-1, k), rows.reshape(-1, k).astype(np.int32)


def averager(neighbours: Ints) -> sparse.csr_array:
    """The operator that takes, for each row, the mean over its (rows, k) `neighbours`."""
    rows, k = neighbours.shape
    weights = np.full(rows * k, 1 / k, np.float32)
    starts = np.arange(0, rows * k + 1, k)
    return sparse.csr_array((weights, neighbours.ravel(), starts), shape=(rows, rows))


def spacing(xy: Floats) -> float:
    """The median distance between a place and the nearest other one: a grid's cell size."""
    return float(np.median(nearest(places_of(xy)[0], 2)[0][:, -1])) or 1.0
