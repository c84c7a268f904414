"""Names for the kinds of array that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A view that cannot be written to, so that one draw cannot change the next."""
    view = array.view()
    view.flags.writeable = False
    return view
