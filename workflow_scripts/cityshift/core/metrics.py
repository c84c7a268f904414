"""Macro F1 and its parts, from confusion matrices.

Everything takes class codes, and stacks of matrices as readily as one: the bootstrap scores
hundreds of thousands of them. A test holds the results equal to scikit-learn's.
"""

import numpy as np

from cityshift.core.arrays import Array, Floats, Ints, Mask


def confusion(truth: Ints, predicted: Ints, n_classes: int, weights: Floats | None = None) -> Array:
    """(true class, predicted class) counts, or sums of `weights`."""
    cells = truth.astype(np.intp) * n_classes + predicted
    return np.bincount(cells, weights, n_classes**2).reshape(n_classes, n_classes)


def confusion_by(group: Ints, n_groups: int, truth: Ints, predicted: Ints, n_classes: int) -> Ints:
    """(group, true class, predicted class) counts."""
    cells = (group.astype(np.intp) * n_classes + truth) * n_classes + predicted
    counts = np.bincount(cells, minlength=n_groups * n_classes**2)
    return counts.reshape(n_groups, n_classes, n_classes)


def margins(matrix: Array) -> tuple[Array, Array, Array]:
    """Each class's hits, true rows and predicted rows: all that F1 depends on."""
    return np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(axis=-1), matrix.sum(axis=-2)


def f1_from_margins(hits: Array, true: Array, predicted: Array) -> Floats:
    return _ratio(2 * hits, true + predicted, where=true > 0)


def per_class_f1(matrix: Array) -> Floats:
    """F1 of each class; NaN for a class with no true rows, which cannot be scored."""
    return f1_from_margins(*margins(matrix))


def macro_f1(matrix: Array) -> Floats:
    """The mean F1 of the classes that have true rows. Callers flag the classes that have none."""
    return mean_of_known(per_class_f1(matrix))


def mean_of_known(values: Floats, axis: int = -1) -> Floats:
    """The mean without NaNs; NaN, and no warning, where nothing is left."""
    count = (~np.isnan(values)).sum(axis=axis)
    return _ratio(np.nansum(values, axis=axis), count, where=count > 0)


def proportions(matrix: Array) -> Floats:
    """Each true class's row divided by its total."""
    totals = matrix.sum(axis=-1, keepdims=True)
    return _ratio(matrix, totals, where=totals > 0)


def one_off_share(matrix: Array) -> float:
    """For ordered classes, the share of the errors that land in an adjacent class."""
    errors = matrix.sum() - np.trace(matrix)
    adjacent = np.trace(matrix, 1) + np.trace(matrix, -1)
    return float(_ratio(adjacent, errors, where=errors > 0))


def shares(codes: Ints, n_classes: int) -> Floats:
    return np.bincount(codes, minlength=n_classes) / len(codes)


def shot_weights(codes: Ints, assumed_shares: Floats) -> Floats:
    """Weights under which shots, drawn evenly by class, stand for a city with these shares."""
    return assumed_shares[codes] / shares(codes, len(assumed_shares))[codes]


def _ratio(top: Array, bottom: Array, where: Mask) -> Floats:
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=where)
