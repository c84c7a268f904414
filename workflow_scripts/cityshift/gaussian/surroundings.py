"""What a row's surroundings say about it: their level, their variety and their density."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import ndtri

from cityshift.core.arrays import Floats, Ints, subsample
from cityshift.features.scaling import moments, standardise
from cityshift.spatial.neighbours import averager, nearest

SAMPLE = 4000
LINKS = 12


@dataclass(frozen=True)
class Surroundings:
    xy: Floats
    neighbours: Ints
    """(rows, 50) nearest first."""
    reach: Floats
    """(rows, 3) the distances to the 2nd, 8th and 49th neighbours."""

    @classmethod
    def of(cls, xy: Floats) -> "Surroundings":
        distances, neighbours = nearest(xy, 50)
        return cls(xy, neighbours, distances[:, np.minimum([2, 8, 49], distances.shape[1] - 1)])

    def mean(self, x: Floats, k: int) -> Floats:
        return averager(self.neighbours[:, :k]) @ x

    def variety(self, z: Floats) -> Floats:
        """How much each column varies nearby: an estate is uniform, an old street is not."""
        variance = self.mean(z * z, LINKS) - self.mean(z, LINKS) ** 2
        return z_scores(np.log(np.sqrt(variance.clip(0)) + 0.1))

    def density(self, rows: Ints) -> Floats:
        """(rows, 6) `reach`, and how far one must go to meet 1%, 5% and 25% of the city."""
        sample = self.xy[subsample(len(self.xy), 400)]
        ranks = [max(2, len(sample) // part) for part in (100, 20, 4)]
        far = KDTree(sample).query(self.xy[rows], ranks)[0]
        # Rounded, so that equal distances on a grid tie.
        return normal_scores(np.hstack([self.reach[rows], far]).astype(np.float32).round(2))

    def walk(self, embedding: Floats) -> sparse.csr_array:
        """A step of a random walk between neighbours that is slow to cross an edge in features."""
        links = self.neighbours[:, :LINKS]
        gaps = np.column_stack([((embedding - embedding[to]) ** 2).sum(axis=1) for to in links.T])
        steps = averager(links.copy())
        steps.data = np.exp(-np.minimum(gaps / (float(np.median(gaps)) or 1.0), 20)).ravel()
        steps = steps + steps.T
        return sparse.diags_array(1 / steps.sum(axis=1)) @ steps


def z_scores(x: Floats) -> Floats:
    """Within the city, with a missing value at the mean."""
    return np.nan_to_num(standardise(x, *moments(x)), copy=False)


def normal_scores(x: Floats) -> Floats:
    """Z-scores of each column's ranks mapped to a normal distribution. Ties stay tied."""
    scores = np.zeros(x.shape, np.float32, order="F")
    for column, sample in enumerate(x[subsample(len(x), SAMPLE)].T):
        values, counts = np.unique(sample[np.isfinite(sample)], return_counts=True)
        if len(values) > 1:
            levels = ndtri((counts.cumsum() - counts / 2) / counts.sum())
            levels = standardise(levels[:, None], *moments(levels.repeat(counts)[:, None]))[:, 0]
            step = 1 + len(values) // 500  # a short table is searched faster
            knots = np.unique(np.r_[0 : len(values) : step, len(values) - 1])
            scores[:, column] = np.nan_to_num(np.interp(x[:, column], values[knots], levels[knots]))
    return scores
