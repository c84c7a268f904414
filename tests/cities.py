"""Small made-up cities: estates of one class, and features that hint at it."""

import numpy as np
import pandas as pd

import cityshift

CLASSES = ["new", "old", "post war"]
FEATURES = ["a", "b", "c", "d"]
QUICK = {"model": {"lightgbm": {"rounds": 15, "leaves": 7}}, "harness": {"folds": 2, "repeats": 2}}


def city(seed, side=24, shift=0.0, classes=CLASSES, estate=3):
    rng = np.random.default_rng(seed)
    column, row = (axis.ravel() for axis in np.indices((side, side)))
    estates = rng.integers(len(classes), size=(side, side))
    code = estates[column // estate, row // estate]
    centres = np.random.default_rng(99).normal(size=(len(classes), len(FEATURES)))
    values = (centres[code] + rng.normal(size=(len(code), len(FEATURES)))) * (1 + shift) + shift
    values[rng.random(values.shape) < 0.02] = np.nan
    table = pd.DataFrame(values, columns=FEATURES)
    return table.assign(
        id=[f"r{i:04d}" for i in range(len(code))],
        x=500_000 + 30.0 * column,
        y=4_400_000 + 30.0 * row,
        label=np.array(classes)[code],
    )


def study(source=None, target=None, **options):
    source = city(0) if source is None else source
    target = city(1, shift=0.5) if target is None else target
    options = {"block_m": 180, "config": QUICK, "progress": False} | options
    xy = ["x", "y"]
    return cityshift.fit_study(
        source[FEATURES], source["label"], source[xy], target[FEATURES], target[xy], **options
    )
