"""Bringing a city's features to a common scale, without labels, before the source fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cityshift.core.city import City, Labels
from cityshift.features.scaling import moments, standardise
from cityshift.spatial.neighbours import averager, nearest


def align_source(source: City, target: City, *, scale: bool, neighbours: Sequence[int]) -> City:
    """What the source model is fitted to."""
    return align(source, scale=scale, neighbours=neighbours)


def align_target(
    target: City,
    source: City | None,
    source_labels: Labels | None,
    *,
    scale: bool,
    neighbours: Sequence[int],
) -> City:
    """What the source model is asked about."""
    return align(target, scale=scale, neighbours=neighbours)


def align(city: City, *, scale: bool, neighbours: Sequence[int]) -> City:
    """Z-score within the city, and add each column's mean over each count of nearest rows."""
    x = standardise(city.features, *moments(city.features)) if scale else city.features
    x = x.astype(np.float32, copy=False)
    if not neighbours:
        return replace(city, features=x)
    distances, rows = nearest(city.xy, max(neighbours))
    filled = np.where(np.isnan(x), moments(x)[0].astype(np.float32), x)
    return replace(
        city,
        features=np.hstack([x, *(averager(rows[:, :k]) @ filled for k in neighbours)]),
        names=(*city.names, *(f"{name}_near{k}" for k in neighbours for name in city.names)),
        reach_m=max(city.reach_m, float(np.median(distances[:, -1]))),
    )
