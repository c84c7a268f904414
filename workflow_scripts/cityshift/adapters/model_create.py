"""A user's own model, fitted afresh for each draw.

    model_create(X_src, y_src, X_tgt_unlabelled, X_shot, y_shot) -> (X -> probabilities)

Labels are class codes from 0, and the probabilities have a column for each, in that order.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cityshift.adapters import Context, Shots, Transfer
from cityshift.config.plugins import Reference
from cityshift.core.arrays import read_only
from cityshift.core.probabilities import Probabilities

NEEDS_SHOTS = True


def prepare(transfer: Transfer, *, aligned: bool = False) -> Context:
    """`aligned` hands over what the source model was given, in place of the features as read."""
    return {
        "source": transfer.source_aligned if aligned else transfer.source.features,
        "labels": transfer.source_labels,
        "target": transfer.target_aligned if aligned else transfer.target.features,
    }


def adapt(context: Context, shots: Shots, *, function: str | Callable[..., Any]) -> Probabilities:
    create = (
        Reference.parse(function).get("model_create") if isinstance(function, str) else function
    )
    target = context["target"]
    given = (context["source"], context["labels"], target, target[shots.rows], shots.labels)
    values = np.asarray(create(*map(read_only, given))(read_only(target)), np.float64)
    # The model does not say which prior it assumes; its own mean answer is the consistent one.
    return Probabilities(values, values.mean(axis=0).clip(1e-9), shots.classes)
