"""Z-scores that survive missing values and constant columns."""

import numpy as np

from cityshift.core.arrays import Floats

CLIP = 6.0


def moments(x: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation without NaNs; 0 and 1 where there is none."""
    known = ~np.isnan(x)
    count = np.maximum(known.sum(axis=0), 1)
    mean = x.sum(axis=0, where=known, dtype=np.float64) / count
    squares = np.zeros(x.shape[1])
    for start in range(0, len(x), 8192):  # in pieces, to hold no float64 copy of a large city
        squares += np.nansum((x[start : start + 8192] - mean) ** 2, axis=0)
    spread = np.sqrt(squares / count)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)


def standardise(x: Floats, mean: Floats, spread: Floats) -> Floats:
    """Float32 z-scores, clipped so that one wild value cannot dominate. NaN stays NaN."""
    z = (x - mean.astype(x.dtype)).astype(np.float32, copy=False)
    z /= spread.astype(np.float32)
    return np.clip(z, -CLIP, CLIP, out=z)
