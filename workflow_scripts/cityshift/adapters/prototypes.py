"""The organisers' starter: the nearest class mean of the shots, on source-scaled features."""

import numpy as np

from cityshift.adapters import Context, Shots, Transfer
from cityshift.core.probabilities import Probabilities, softmax
from cityshift.features.scaling import moments
from cityshift.models.class_means import class_mean_scores

NEEDS_SHOTS = True


def prepare(transfer: Transfer) -> Context:
    # Unclipped, so that the starter's published scores come out to the last digit.
    # Distances ignore the centre; taking the target's puts a missing value at its column's mean.
    centre, std = moments(transfer.target.features)[0], moments(transfer.source.features)[1]
    return {"x": np.nan_to_num((transfer.target.features - centre) / std).astype(np.float32)}


def adapt(context: Context, shots: Shots) -> Probabilities:
    scores = class_mean_scores(context["x"], shots.rows, shots.labels, len(shots.classes))
    return shots.balanced(softmax(scores))
