"""Fitting the source model that the config names."""

from collections.abc import Mapping
from typing import Any

from cityshift.arrays import Floats, Ints
from cityshift.models import Model


def fit_model(x: Floats, labels: Ints, n_classes: int, settings: Mapping[str, Any]) -> Model:
    """`settings` is the config's `model` section."""
    if settings["classifier"] is None:
        from cityshift.models.boosted import fit_boosted

        return fit_boosted(x, labels, n_classes, seed=settings["seed"], **settings["lightgbm"])

    from cityshift.models.classifier import fit_classifier

    classifier, params = settings["classifier"], settings["params"]
    return fit_classifier(x, labels, n_classes, classifier, params, settings["seed"])
