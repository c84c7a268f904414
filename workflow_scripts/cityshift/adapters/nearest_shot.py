"""Copy the nearest shot: the control for what position alone achieves."""

import numpy as np
from scipy.spatial import KDTree

from cityshift.adapters import Context, Shots, Transfer
from cityshift.core.probabilities import Probabilities

NEEDS_SHOTS = True


def prepare(transfer: Transfer) -> Context:
    return {"xy": transfer.target.xy}


def adapt(context: Context, shots: Shots) -> Probabilities:
    nearest = KDTree(context["xy"][shots.rows]).query(context["xy"])[1]
    return shots.balanced(np.eye(len(shots.classes), dtype=np.float32)[shots.labels[nearest]])
