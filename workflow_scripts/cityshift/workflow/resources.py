"""How much memory, time and of the machine a job gets."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from stat import S_ISDIR

import psutil
from snakemake.utils import available_cpu_count

TYPICAL_MB = 600, 6
"""What a job is taken to need on the local machine: a base, and so much per MB of input."""
CLUSTER_OVERHEAD_MB = 300
"""A cluster job holds two Snakemakes as well as the script."""


def request(base: float, per_input_mb: float, inputs: Iterable[str], attempt: int) -> int:
    """An amount that grows with the job's `inputs`, and doubles with each retry."""
    return int(base + per_input_mb * _size_mb(inputs)) << (attempt - 1)


def cores_to_claim(cores: int, inputs: Iterable[str]) -> int:
    """How many of `--cores` a single-threaded job takes, so that the jobs fit on this machine.

    Snakemake believes `--cores 16` on any laptop. Jobs beyond its processors would only compete
    for the cache, and those beyond its memory would be killed.
    """
    processors, memory_mb = _machine()
    by_memory = math.ceil(cores * request(*TYPICAL_MB, inputs, attempt=1) / memory_mb)
    return min(cores, max(cores // processors, by_memory))


def _size_mb(paths: Iterable[str]) -> float:
    """Of those that exist so far. Unlike Snakemake's `size_mb`, it counts what a folder holds."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            stat = os.stat(path)  # noqa: PTH116 (the scheduler asks thousands of times)
            total += _folder_bytes(str(path)) if S_ISDIR(stat.st_mode) else stat.st_size
    return total / 2**20


@cache
def _folder_bytes(folder: str) -> int:
    return sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())


@cache
def _machine() -> tuple[int, float]:
    return available_cpu_count(), psutil.virtual_memory().available / 2**20
