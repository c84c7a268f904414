"""A source made of several cities, and published class shares of the target."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cities
import cityshift
from cityshift.adapters import Shots
from cityshift.adapters import cityshift as adapter

XY = ["x", "y"]


def joined_study(first, second):
    source, target = pd.concat([first, second]), cities.city(1)
    return cityshift.fit_study(
        source[cities.FEATURES],
        source["label"],
        source[XY],
        target[cities.FEATURES],
        target[XY],
        source_cities=["first"] * len(first) + ["second"] * len(second),
        block_m=180,
        config=cities.QUICK,
        progress=False,
    )


def test_each_city_is_aligned_within_itself(study):
    other = cities.city(2)  # at the same coordinates, and in other units
    other[cities.FEATURES] = 100 * other[cities.FEATURES] + 5000
    joined = joined_study(cities.city(0), other)
    alone = study.transfer.source_aligned
    assert_allclose(joined.transfer.source_aligned[: len(alone)], alone, atol=1e-5)
    truth = cities.city(1)["label"]
    assert cityshift.macro_f1(truth, cityshift.decide(joined.transfer.predicted)) > 0.75


def test_the_harness_holds_out_whole_cities(study):
    unlike = cities.city(2)
    unlike["label"] = unlike["label"].map(
        dict(zip(cities.CLASSES, np.roll(cities.CLASSES, 1), strict=True))
    )
    like, unlike, single = (
        cityshift.shift_harness(s, {"argmax": "argmax"}, progress=False).loc["argmax"]
        for s in (
            *(joined_study(cities.city(0), other) for other in (cities.city(2), unlike)),
            study,
        )
    )
    assert like["city"] > 0.7 and unlike["city"] < unlike["clean"] - 0.1
    assert "city" not in single


@pytest.mark.parametrize("known", [{"old": 0.7}, {"new": 0.1, "old": 0.2, "post war": 0.7}])
def test_known_shares_become_the_maps_shares(study, known):
    classes = study.transfer.predicted.classes
    shots = Shots(np.arange(0), np.arange(0), classes)
    context = adapter.prepare(study.transfer)
    for given in (shots, replace(shots, rows=np.arange(3), labels=np.array([0, 0, 1]))):
        found = adapter.adapt(context, given, known_shares=known).values.mean(axis=0)
        assert_allclose([found[classes.index(k)] for k in known], list(known.values()), atol=0.01)
