"""A map from whatever labels the user has."""

from collections.abc import Callable

import numpy as np

from cityshift.core.arrays import Ints
from cityshift.core.city import UNLABELLED
from cityshift.core.errors import InputError
from cityshift.core.limits import MAX_SHOTS
from cityshift.core.probabilities import Probabilities
from cityshift.core.transfer import Shots
from cityshift.protocol.deciding import Decider

Adapt = Callable[[Shots], Probabilities | None]


def shots_from(codes: Ints, classes: tuple[str, ...]) -> Shots:
    rows = np.flatnonzero(codes != UNLABELLED)
    if len(rows) > MAX_SHOTS:
        raise InputError(
            f"The target has {len(rows):,} labels, and at most {MAX_SHOTS:,} can be shots. "
            "Name a smaller selection of them in `labels`."
        )
    return Shots(rows, codes[rows].astype(np.intp), classes)


def map_with(adapt: Adapt, decide: Decider, shots: Shots) -> tuple[Probabilities, Ints]:
    """Probabilities and a class for every row. A shot keeps the label that the user gave it."""
    p = adapt(shots)
    if p is None:
        raise InputError("predict.method needs labels, and the target has none. Set `labels`.")
    codes = decide(p).copy()
    codes[shots.rows] = shots.labels
    return p, codes
