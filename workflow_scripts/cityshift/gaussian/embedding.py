"""Short descriptions of rows, scaled so that one set of kernel lengths suits any city."""

import numpy as np

from cityshift.core.arrays import Floats
from cityshift.core.probabilities import TINY
from cityshift.spatial.neighbours import nearest
from cityshift.spatial.places import places_of

UNIT_NEIGHBOUR = 20


def unit(x: Floats) -> Floats:
    """Centred float32 rows with a mean square norm of 1, or zeros if all rows are alike."""
    x = (x - x.mean(axis=0, dtype=np.float64).astype(x.dtype)).astype(np.float32, copy=False)
    norm = float(np.sqrt(np.einsum("ij,ij->i", x, x).mean(dtype=np.float64)))
    x *= 1 / norm if norm > 1e-5 else 0
    return x


def components(x: Floats, count: int = 48, whitening: float = 0.25) -> Floats:
    """The leading principal components, each divided by its padded variance to this power."""
    x = unit(x)
    variances, axes = np.linalg.eigh((x.T @ x).astype(np.float64) / len(x))
    variances, axes = variances[::-1][:count].clip(0), axes[:, ::-1][:, :count]
    scale = (variances + 0.3 * variances.mean() + TINY) ** whitening
    return unit(x @ (axes / scale).astype(np.float32))


def positions(xy: Floats) -> Floats:
    """Coordinates in units of the median distance from a place to its 20th neighbour."""
    step = np.median(nearest(places_of(xy)[0], UNIT_NEIGHBOUR + 1)[0][:, -1]) or 1.0
    return ((xy - np.median(xy, axis=0)) / step).astype(np.float32)
