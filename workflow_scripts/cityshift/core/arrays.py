"""Names for the kinds of array that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A view that cannot be written to, so that one draw cannot change the next."""
    view = array.view()
    view.flags.writeable = False
    return view


def subsample(n_rows: int, count: int) -> Ints:
    """At most `count` row positions in ascending order, the same every time.

    They are random, since every k-th row of a grid could fall into a few of its columns.
    """
    if n_rows <= count:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, count, replace=False))


def row_slices(n_rows: int, size: int = 16_384) -> list[slice]:
    """Consecutive slices that cover the rows, so that no temporary is as large as a city."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]
