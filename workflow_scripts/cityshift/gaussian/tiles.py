"""Cutting points into compact groups of equal size."""

import numpy as np

from cityshift.arrays import Floats, Ints


def tiles(xy: Floats, size: int) -> list[Ints]:
    """Positions in `xy`, halved along the longer side until no group holds more than `size`."""
    if len(xy) <= size:
        return [np.arange(len(xy))]
    order = np.argsort(xy[:, np.ptp(xy, axis=0).argmax()], kind="stable")
    return [half[tile] for half in np.array_split(order, 2) for tile in tiles(xy[half], size)]


def spread(n_rows: int, count: int) -> Ints:
    """At most `count` ascending rows, the same every time. A stride could echo a grid's width."""
    if n_rows <= count:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, count, replace=False))
