"""The descriptions of the target's rows that the kernel of `cityshift` compares."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from cityshift.core.arrays import Floats, Ints, subsample
from cityshift.core.city import City
from cityshift.core.priors import logit_adjust
from cityshift.core.transfer import Context, Transfer
from cityshift.gaussian.embedding import components, positions, unit
from cityshift.gaussian.surroundings import Surroundings, normal_scores, z_scores
from cityshift.models.discriminant import fit_discriminant

MAX_COLUMNS = 192
SOURCE_ROWS = 60_000
"""Rows enough to fit a linear model to."""
LEADING = 32
"""The columns, by the source model's gain, whose surroundings are described as well."""
CURVED = 48
TRUST = 0.55
"""The prior mean is this share of the source models' centred probabilities."""


def describe(transfer: Transfer, without: Collection[str]) -> Context:
    """The views `mean`, `belief`, `features`, `curves` and `xy`, each (target rows, ...)."""
    width = transfer.target.features.shape[1]
    # Alignment appends whole blocks of neighbour means, whose gain belongs to their column.
    totals = np.bincount(np.arange(len(transfer.importance)) % width, transfer.importance)
    columns = np.argsort(-totals, kind="stable")[:MAX_COLUMNS]
    gain = totals[columns].astype(np.float32)
    belief: Floats = logit_adjust(transfer.predicted, tau=1).values.astype(np.float32)
    n_rows, n_classes = belief.shape

    target = _Profile.of(transfer.target, columns, np.arange(n_rows), without)
    if transfer.has_source and "discriminant" not in without:
        rows = subsample(len(transfer.source_labels), SOURCE_ROWS)
        source = _Profile.of(transfer.source, columns, rows, without).inputs
        model = fit_discriminant(source, transfer.source_labels[rows], n_classes)
        belief = (belief + model(target.inputs)) / 2
    belief -= np.float32(1 / n_classes)
    around, setting, curves = target.around, target.setting, _curves(target.inputs, gain)
    del target  # its inputs are the largest array here

    own = components(z_scores(transfer.target.features[:, columns]) * gain**0.25, 64, whitening=0)
    return {
        "mean": TRUST * belief,
        "belief": np.hstack([belief, around.mean(belief, 8), around.mean(belief, 50)]),
        "features": _embedding(around, own, gain, setting, without),
        "curves": curves,
        "xy": positions(transfer.target.xy),
    }


@dataclass(frozen=True)
class _Profile:
    """Some rows of one city, in terms that mean the same in any city."""

    around: Surroundings
    setting: list[Floats]
    """Variety and density, unless they are left out."""
    inputs: Floats
    """The columns' normal scores, then the leading ones' neighbour means, then `setting`."""

    @classmethod
    def of(cls, city: City, columns: Ints, rows: Ints, without: Collection[str]) -> "_Profile":
        around = Surroundings.of(city.xy)
        leading = normal_scores(city.features[:, columns[:LEADING]])
        rest = normal_scores(city.features[np.ix_(rows, columns[LEADING:])])
        means = [z_scores(around.mean(leading, k)[rows]) for k in (8, 50)]
        setting = []
        if "surroundings" not in without:
            setting = [around.variety(leading)[rows], around.density(rows)]
        return cls(around, setting, np.hstack([leading[rows], rest, *means, *setting]))


def _embedding(
    around: Surroundings, own: Floats, gain: Floats, setting: list[Floats], without: Collection[str]
) -> Floats:
    """Each row beside its means over short and long walks, which stay within a like area."""
    scales = [own]
    if "diffusion" not in without:
        walk = around.walk(components(own))
        for steps in (2, 8):
            scales.append(scales[-1])
            for _ in range(steps):
                scales[-1] = walk @ scales[-1]
    parts = [components(np.hstack(scales))]
    if setting:
        variety, density = setting
        parts += [0.35 * components(variety * gain[:LEADING] ** 0.25, 10, 0), 0.42 * unit(density)]
    return unit(np.hstack(parts))


def _curves(inputs: Floats, gain: Floats) -> Floats:
    """A basis whose linear combinations are sums of smooth functions of single columns."""
    gain = gain[:CURVED]
    angle = np.float32(np.pi) * ndtr(inputs[:, : len(gain)])
    waves = np.hstack([np.cos(k * angle) * np.sqrt(gain / k) for k in range(1, 5)])
    return components(waves, whitening=0)
