"""How far the labels reach: which rows lie among them, and which lie where nobody looked."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from cityshift.core.arrays import Floats, Ints, Mask, subsample
from cityshift.core.probabilities import TINY

NEAR = 1.5
"""Within so many even spacings of a shot, a row lies among the shots. With random labels nine rows
in ten do."""
NEAR_QUANTILE = 0.98
"""So does a row that is no further from a shot than the shots are from each other, since holding
them out tests such distances. The loneliest few are too few for that."""
FADE = 10.0
"""Remoteness rises with the logarithm of the distance, to 1 at this multiple of what is near."""
SAME_PLACE = 0.25
"""Shots within this many even spacings of each other are one place, such as a street or a field."""
CROWDED = 0.2
"""Shots are crowded if they share a place so much more often than the other rows do."""
NEIGHBOURS = 4
"""The even spacing is measured over this many neighbours, to steady it."""


@dataclass(frozen=True)
class Reach:
    """Distances are in even spacings: how far apart as many labels would lie around a row if they
    were drawn at random. That suits a dense centre and its thin outskirts alike."""

    distance_m: Floats
    """(rows,) to the nearest shot; NaN without shots."""
    remoteness: Floats
    """(rows,) from 0 among the shots to 1 far from all of them."""
    places: Ints
    """(shots,) the same number for shots that lie in one place."""

    @property
    def n_places(self) -> int:
        return int(self.places.max(initial=-1)) + 1


def reach_of(xy: Floats, shots: Ints) -> Reach:
    """The reach of the rows `shots` over the (rows, 2) points `xy`."""
    if not len(shots):
        return Reach(np.full(len(xy), np.nan), np.ones(len(xy), np.float32), shots)
    tree, spacing = KDTree(xy[shots]), _even_spacing(xy, len(shots))
    distance = tree.query(xy)[0]
    gaps, neighbours = tree.query(xy[shots], range(1, 2 * NEIGHBOURS + 1))
    away, gaps = distance / spacing, gaps / spacing[shots, None]
    near = max(NEAR, np.quantile(gaps[:, 1], NEAR_QUANTILE, method="lower"))
    remoteness = np.log((away / near).clip(1, FADE)) / np.log(FADE)

    # Unless the shots are crowded, the map gains as much from close shots as held-out ones do.
    beside_a_shot = ((away <= SAME_PLACE).sum() - len(shots)) / max(len(xy) - len(shots), 1)
    crowded = np.mean(gaps[:, 1] <= SAME_PLACE) > beside_a_shot + CROWDED
    places = _linked(neighbours, gaps <= SAME_PLACE) if crowded else np.arange(len(shots))
    return Reach(distance, remoteness.astype(np.float32), places)


def _even_spacing(xy: Floats, n_shots: int) -> Floats:
    drawn = xy[subsample(len(xy), NEIGHBOURS * n_shots)]
    rank = min(round(len(drawn) / n_shots) + 1, len(drawn))
    return KDTree(drawn).query(xy, [rank])[0][:, 0] + TINY


def _linked(neighbours: Ints, close: Mask) -> Ints:
    """A number for each group of shots that a chain of close neighbours joins."""
    shot, rank = np.nonzero(close)
    links = coo_array((np.ones(len(shot)), (shot, neighbours[shot, rank])), (len(close),) * 2)
    return connected_components(links, directed=False)[1]
