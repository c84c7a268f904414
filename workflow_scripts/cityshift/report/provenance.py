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
    run: Mapping[str, Any], checksums: Mapping[str, str], tables: Mapping[str, pd.DataFrame]
) -> dict[str, Any]:
    def pinned(table: str, column: str) -> list[str]:
        found = tables.get(table)
        return [] if found is None else sorted(set(found[column][found["pinned"]]))

    seeds = {section: run[section]["seed"] for section in ("protocol", "model", "harness")}
    if run["simulated"]:
        seeds["simulation"] = run["dataset"]["simulate"]["seed"]
    return {
        "config": run,
        "input_sha256": checksums,
        "versions": {"python": platform.python_version()} | {p: _version(p) for p in PACKAGES},
        "seeds": seeds,
        "used_a_pinned_share": {
            "strategies": pinned("harness", "strategy"),
            "methods": pinned("methods", "method"),
        },
    }


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:  # run from a folder, not installed
        return None
