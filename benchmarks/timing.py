"""Measuring a function, or a Snakemake run with all its jobs."""

import io
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import psutil
import yaml

from cityshift.models.boosted import REPEATABLE

SNAKEMAKE = [sys.executable, "-m", "cityshift", "run"]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_gb: float
    """Of all processes together."""
    job_gb: float
    """Of the largest single process."""


def cpu_of(function: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = function(*args, **kwargs)
    return time.process_time() - start, result


def reference_fit() -> float:
    """A yardstick for the machine: the CPU of one LightGBM fit of a fixed shape on noise."""
    rng = np.random.default_rng(0)
    data = lgb.Dataset(rng.normal(size=(76_263, 146)), rng.integers(4, size=76_263))
    shape = {"num_class": 4, "num_leaves": 31, "max_bin": 63, "feature_fraction": 0.25}
    return cpu_of(lgb.train, REPEATABLE | {"objective": "multiclass"} | shape, data, 300)[0]


def measure(command: list[str], folder: Path, env: Mapping[str, str] | None = None) -> Cost:
    start, peak = time.perf_counter(), 0
    with (folder / "console.txt").open("w") as console:
        process = psutil.Popen(
            command, cwd=folder, stdout=console, stderr=console, env={**os.environ, **(env or {})}
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit(f"{' '.join(command)} failed; see {folder / 'console.txt'}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    return Cost(cpu, wall, peak / 1e9, usage.ru_maxrss / 1e6)


def run(
    folder: Path,
    config: Mapping[str, Any],
    *targets: str,
    cores: int = 2,
    env: Mapping[str, str] | None = None,
) -> Cost:
    (folder / "config.yaml").write_text(yaml.safe_dump(dict(config)))
    return measure([*SNAKEMAKE, *targets, "--cores", str(cores), "--quiet", "rules"], folder, env)


def import_seconds(folder: Path) -> float:
    """Time in imports, over all processes of a run made with PYTHONPROFILEIMPORTTIME."""
    texts = (path.read_text() for path in (folder / "console.txt", *folder.glob("logs/**/*.log")))
    return sum(int(us) for text in texts for us in re.findall(r"import time: +(\d+)", text)) / 1e6


def longest_chain(folder: Path) -> tuple[float, float]:
    """Seconds of the longest chain of jobs, and of all jobs, from the raw files on."""
    listing = subprocess.check_output(
        [*SNAKEMAKE, "--detailed-summary"], cwd=folder, text=True, stderr=subprocess.DEVNULL
    )
    files = pd.read_csv(io.StringIO(listing), sep="\t").dropna(subset="log-file(s)")
    files = files[~files["rule"].isin(["simulate_city", "write_settings", "-"])]
    job_of = dict(zip(files["output_file"], files["log-file(s)"], strict=True))
    inputs = dict(zip(files["log-file(s)"], files["input-file(s)"], strict=True))
    seconds = {
        job: pd.read_csv((folder / job).with_suffix(".tsv"), sep="\t")["s"].item() for job in inputs
    }

    @cache
    def finish(job: str) -> float:
        before = {job_of[path] for path in inputs[job].split(",") if path in job_of}
        return seconds[job] + max(map(finish, before), default=0)

    return max(map(finish, inputs)), sum(seconds.values())
