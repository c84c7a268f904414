"""What it takes to repeat a run, and which of its results knew a target share."""

import platform
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import pandas as pd

PACKAGES = (
    "cityshift",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "lightgbm",
)


def provenance(
    run: Mapping[str, Any], checksums: Mapping[str, str], harness: pd.DataFrame
) -> dict[str, Any]:
    seeds = {section: run[section]["seed"] for section in ("protocol", "model", "harness")}
    if run["simulated"]:
        seeds["simulation"] = run["dataset"]["simulate"]["seed"]
    return {
        "config": run,
        "input_sha256": checksums,
        "versions": {"python": platform.python_version()} | {p: _version(p) for p in PACKAGES},
        "seeds": seeds,
        "used_a_pinned_share": {
            "strategies": harness["strategy"][harness["pinned"]].tolist(),
            "methods": pinned_methods(run["methods"], harness),
        },
    }


def pinned_methods(methods: Mapping[str, Any], harness: pd.DataFrame) -> list[str]:
    def is_pinned(strategy: Any) -> bool:
        if strategy == "chosen":
            return bool(harness["pinned"][harness["chosen"]].item())
        return "known_shares" in strategy

    return [name for name, method in methods.items() if is_pinned(method["strategy"])]


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:  # run from a folder, not installed
        return None
