"""A fitted source model with both cities: what experiments start from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from cityshift.api.labels import encode
from cityshift.api.settings import configured
from cityshift.config.run import model_of
from cityshift.core.arrays import Ints
from cityshift.core.city import City
from cityshift.core.errors import InputError
from cityshift.core.transfer import Transfer
from cityshift.features.align import align
from cityshift.harness.held_out import calibrate_folds, fit_fold
from cityshift.harness.regimes import Regimes
from cityshift.io.files import PathLike, read_array
from cityshift.io.records import read_labels, read_record, read_transfer
from cityshift.models.source import fit_for_target
from cityshift.spatial.blocks import blocks_of, buffer_width
from cityshift.spatial.plan import plan_folds


@dataclass(frozen=True, repr=False)
class Study:
    """It holds no target label; `evaluate_protocol` is given those apart."""

    transfer: Transfer
    """Both cities' features, and the source model's probabilities for the target."""
    regimes: Regimes
    """Calibrated out-of-fold probabilities on the source."""
    blocks: Ints
    """Each target row's spatial block."""
    buffer_m: float


@threadpool_limits.wrap(1)
def fit_study(
    source_features: ArrayLike,
    source_labels: ArrayLike,
    source_xy: ArrayLike,
    target_features: ArrayLike,
    target_xy: ArrayLike,
    *,
    block_m: float | None = None,
    buffer_m: float | None = None,
    classifier: Any = None,
    config: Mapping[str, Any] | None = None,
    progress: bool = True,
) -> Study:
    """Align, cross-validate, fit and calibrate, as the workflow does for a table.

    Features are (rows, columns) with NaN for missing values, and `xy` is (rows, 2) in metres.
    `classifier` is a scikit-learn estimator to use in place of LightGBM. `config` overrides the
    sections `alignment`, `model` and `harness` of config.yaml.
    """
    settings = configured(config or {})
    model = model_of(settings) | ({} if classifier is None else {"classifier": classifier})
    harness, alignment = settings.harness, settings.alignment
    source, target = _city(source_features, source_xy), _city(target_features, target_xy)
    labels = encode(source_labels)
    if source.names != target.names:
        raise InputError("The two cities need the same feature columns, in the same order.")
    if len(labels.codes) != len(source.xy) or len(labels.classes) < 2:
        raise InputError(
            "source_labels needs a value for each source row, and two classes or more."
        )

    aligned, aligned_target = (
        align(city, scale=alignment.scale, neighbours=alignment.neighbours)
        for city in (source, target)
    )
    sizes: dict[str, Any] = {"n_folds": harness.folds, "block_m": block_m, "buffer_m": buffer_m}
    plan = plan_folds(source.xy, labels, None, aligned.reach_m, seed=harness.seed, **sizes)
    x, target_x = aligned.features[labels.labelled], aligned_target.features
    training = x, labels.codes[labels.labelled], len(labels.classes)
    held_out = [
        fit_fold(*training, fold, target_x, model, harness.strength)[1]
        for fold in tqdm(plan.schemes["buffered_blocks"], "folds", disable=not progress)
    ]
    final = fit_for_target(*training, target_x, model, alignment.coral_rounds)[1]
    source = source.take(labels.labelled)
    calibration, regimes = calibrate_folds(
        held_out, source.xy, training[1], labels.classes, scaled=alignment.scale
    )
    predicted = calibration(final.scores(target_x))
    return Study(
        Transfer(source, target, x, target_x, training[1], predicted, final.importance),
        regimes,
        blocks_of(target.xy, plan.block_m),
        buffer_width(buffer_m, aligned_target.reach_m, plan.block_m),
    )


def load_study(results: PathLike) -> tuple[Study, list[str | None]]:
    """The study of a finished run, such as `results/simulated`, and apart its target labels."""
    folder = Path(results)
    blocks = folder / "draws/blocks.npz"
    if not blocks.exists():
        raise InputError(
            f"{folder} is not the results folder of a finished run with target labels."
        )
    transfer = read_transfer(
        folder / "features/source.parquet",
        folder / "features/target.parquet",
        folder / "aligned/source.npz",
        folder / "aligned/target.npz",
        folder / "labels/source.parquet",
        folder / "model/target.npz",
    )
    regimes = read_record(Regimes, folder / "harness/regimes.npz")
    study = Study(
        transfer, regimes, read_array(blocks, "blocks"), float(read_array(blocks, "buffer_m"))
    )
    labels = read_labels(folder / "labels/target.parquet")
    return study, np.array([*labels.classes, None])[labels.codes].tolist()


def _city(features: ArrayLike, xy: ArrayLike) -> City:
    values, points = np.asarray(features, np.float32), np.asarray(xy, np.float64)
    if values.ndim != 2 or points.shape != (len(values), 2):
        raise InputError(
            f"Features must be (rows, columns) and xy (rows, 2), not {values.shape} and "
            f"{points.shape}."
        )
    if not np.isfinite(points).all() or np.isinf(values).any():
        raise InputError("Coordinates must be finite, and features finite or NaN.")
    names = tuple(map(str, getattr(features, "columns", range(values.shape[1]))))
    return City(np.arange(len(values)).astype(str), points, values, names)
