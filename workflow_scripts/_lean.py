"""Keeping LightGBM from importing scikit-learn and pandas, which can take longer than its fit.

It imports them wherever it finds them, so a job that surely needs neither hides them.
"""

import sys
from typing import Any

BOOSTING_ADAPTERS = ("boost", "ensemble")


def lean_for_model(model: dict[str, Any]) -> None:
    if model["classifier"] is None:
        _hide()


def lean_for_adapter(adapter: dict[str, Any]) -> None:
    if adapter["kind"] in BOOSTING_ADAPTERS:
        _hide()


def _hide() -> None:
    hidden: dict[str, Any] = {"sklearn": None, "pandas": None}
    sys.modules.update(hidden)
