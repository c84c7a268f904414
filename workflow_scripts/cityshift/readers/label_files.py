"""All label files as one column of codes."""

from collections.abc import Sequence

import numpy as np

from cityshift.core.arrays import Array, Ints
from cityshift.core.city import UNLABELLED, City, Labels, Reading
from cityshift.readers.labels.files import read_rounds


def read_label_files(paths: Sequence[str], ids: Array, classes: tuple[str, ...]) -> Ints:
    """A code for each of the target's `ids`; UNLABELLED where no file gives a label."""
    codes = np.full(len(ids), UNLABELLED)
    city = City(ids, np.zeros((len(ids), 2)), np.zeros((len(ids), 0)), ())
    for file in read_rounds(paths, Reading(city, Labels(codes, classes))):
        codes[file.rows] = file.codes
    return codes
