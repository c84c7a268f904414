"""Metrics on labels as users hold them: numbers or names, with None or NaN for unlabelled."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cityshift.core import metrics
from cityshift.core.arrays import Array
from cityshift.core.city import UNLABELLED, Labels
from cityshift.core.errors import InputError


def macro_f1(
    truth: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The mean F1 of the classes that occur in `truth`."""
    return float(metrics.macro_f1(_confusion(truth, predicted, sample_weight)[0]))


def per_class_f1(
    truth: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None = None
) -> pd.Series:
    """F1 by class; NaN for a class that is predicted but never true."""
    matrix, classes = _confusion(truth, predicted, sample_weight)
    return pd.Series(metrics.per_class_f1(matrix), classes)


def confusion_proportions(
    truth: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None = None
) -> pd.DataFrame:
    """A row for each true class, summing to one."""
    matrix, classes = _confusion(truth, predicted, sample_weight)
    return pd.DataFrame(metrics.proportions(matrix), classes, classes)


def encode(values: ArrayLike, classes: tuple[str, ...] | None = None) -> Labels:
    """Without `classes`, they are the distinct values in ascending order. 1, 1.0 and "1" agree."""
    codes, distinct = pd.factorize(np.asarray(values, object), sort=True)
    names = [_name(value) for value in distinct]
    classes = classes or tuple(dict.fromkeys(names))
    if unknown := [name for name in names if name not in classes]:
        raise InputError(f"The labels hold {unknown}, but the classes are {list(classes)}.")
    return Labels(np.array([*map(classes.index, names), UNLABELLED])[codes], classes)


def _name(value: Any) -> str:
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if whole else value)


def _confusion(
    truth: ArrayLike, predicted: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Array, list[str]]:
    first, second = np.asarray(truth, object), np.asarray(predicted, object)
    if first.shape != second.shape:
        raise InputError(f"There are {len(first)} true labels but {len(second)} predicted ones.")
    both = encode(np.r_[first, second])
    true, guessed = both.codes.reshape(2, -1)
    known = true != UNLABELLED
    if (guessed[known] == UNLABELLED).any():
        raise InputError("A labelled row has no prediction.")
    weights = None if sample_weight is None else np.asarray(sample_weight, float)[known]
    matrix = metrics.confusion(true[known], guessed[known], len(both.classes), weights)
    return matrix, list(both.classes)
