"""The descriptions of the target's rows that the kernel of `cityshift` compares."""

from collections.abc import Collection

import numpy as np
from scipy.special import ndtr

from cityshift.adapters import Context, Transfer
from cityshift.arrays import Floats
from cityshift.gaussian.embedding import components, positions, unit
from cityshift.gaussian.surroundings import Surroundings, normal_scores, z_scores
from cityshift.models.discriminant import fit_discriminant
from cityshift.priors import logit_adjust

MAX_COLUMNS = 192
LEADING = 32
"""The columns, by the source model's gain, whose surroundings are described as well."""
TRUST = 0.55
"""The prior mean is this share of the source models' centred probabilities."""


def describe(transfer: Transfer, without: Collection[str]) -> Context:
    """The views `mean`, `belief`, `features`, `curves` and `xy`, each (target rows, ...)."""
    width = transfer.target.features.shape[1]
    # Alignment appends whole blocks of neighbour means, whose gain belongs to their column.
    gain = np.bincount(np.arange(len(transfer.importance)) % width, transfer.importance)
    columns = np.argsort(-gain, kind="stable")[:MAX_COLUMNS]
    gain = gain[columns].astype(np.float32)
    around = Surroundings.of(transfer.target.xy)
    ranks = normal_scores(transfer.target.features[:, columns])
    setting = _setting(around, ranks, without)

    belief = logit_adjust(transfer.predicted, tau=1).values.astype(np.float32)
    if "discriminant" not in without:
        source = Surroundings.of(transfer.source.xy)
        x = normal_scores(transfer.source.features[:, columns])
        x = _with_neighbours(source, x, _setting(source, x, without))
        model = fit_discriminant(x, transfer.source_labels, belief.shape[1])
        belief = (belief + model(_with_neighbours(around, ranks, setting))) / 2
    belief -= np.float32(1 / belief.shape[1])

    z = z_scores(transfer.target.features[:, columns]) * gain**0.25
    return {
        "mean": TRUST * belief,
        "belief": np.hstack([belief, around.mean(belief, 8), around.mean(belief, 50)]),
        "features": _embedding(around, z, gain, setting, without),
        "curves": _curves(ranks, gain),
        "xy": positions(transfer.target.xy),
    }


def _setting(around: Surroundings, ranks: Floats, without: Collection[str]) -> list[Floats]:
    if "surroundings" in without:
        return []
    return [around.variety(ranks[:, :LEADING]), around.density()]


def _with_neighbours(around: Surroundings, ranks: Floats, setting: list[Floats]) -> Floats:
    means = [z_scores(around.mean(ranks[:, :LEADING], k)) for k in (8, 50)]
    return np.hstack([ranks, *means, *setting])


def _embedding(
    around: Surroundings, z: Floats, gain: Floats, setting: list[Floats], without: Collection[str]
) -> Floats:
    """Each row beside its means over short and long walks, which stay within a like area."""
    own = components(z, 64, whitening=0)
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


def _curves(ranks: Floats, gain: Floats) -> Floats:
    """A basis whose linear combinations are sums of smooth functions of single columns."""
    angle = np.float32(np.pi) * ndtr(ranks[:, : 2 * LEADING])
    waves = [np.cos(k * angle) * np.sqrt(gain[: 2 * LEADING] / k) for k in range(1, 5)]
    return components(np.hstack(waves), whitening=0)
