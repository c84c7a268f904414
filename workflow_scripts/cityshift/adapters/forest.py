"""A random forest on the shots alone, which is what most mappers fit today."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from cityshift.adapters import Context, Shots, Transfer
from cityshift.config.options import Count
from cityshift.core.probabilities import Probabilities

NEEDS_SHOTS = True


def prepare(transfer: Transfer) -> Context:
    """The target's features as read: trees need no scaling, and they take missing values."""
    return {"x": np.ascontiguousarray(transfer.target.features)}


def adapt(context: Context, shots: Shots, *, trees: Count = 100) -> Probabilities:
    """scikit-learn's defaults, but with classes weighted equally, as macro F1 weights them."""
    x = context["x"]
    forest = RandomForestClassifier(trees, class_weight="balanced", random_state=0)
    forest.fit(x[shots.rows], shots.labels)
    values = np.zeros((len(x), len(shots.classes)), np.float32)
    values[:, forest.classes_] = forest.predict_proba(x)
    return shots.balanced(values)
