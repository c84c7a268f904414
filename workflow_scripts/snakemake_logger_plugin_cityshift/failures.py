"""What a user needs to know of a failed job, whatever ran it: the cause, and the log's path."""

import errno
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

CAUSE = "Cause: "
"""Starts the last entry in the log of a job that failed."""
_DISK_FULL = "The disk is full. Free some space and run again: finished results are kept."
_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_REFUSAL = re.compile(r"sbatch failed.*?(?=\s+sbatch call)|Error submitting jobscript", re.DOTALL)
_SLURM_STATUS = re.compile(r"SLURM status is: '(\w+)'")


class Failures:
    """The jobs whose last attempt failed. Each is described by the fields of a log event."""

    def __init__(self) -> None:
        self._unresolved: dict[int, tuple[str, str]] = {}
        self._earlier_logs: dict[str, float] = {}

    def attempt(self, job: Mapping[str, Any], start: float) -> None:
        """Note a new attempt. One that dies before its script starts leaves the last one's log."""
        self._unresolved.pop(job["jobid"], None)
        self._earlier_logs |= {log: t for log in job["log"] if (t := _modified(log)) < start}

    def failure(self, job: Mapping[str, Any]) -> None:
        """Note a failed attempt, and its cause."""
        logs = [log for log in job["log"] if _modified(log) != self._earlier_logs.get(log)]
        self._unresolved[job["jobid"]] = _cause(job, logs), _where(job, logs)

    def summary(self) -> str:
        """Each distinct cause among the jobs that failed for good, with one job's logs."""
        distinct = dict(self._unresolved.values())
        return "\n".join(f"cityshift: {cause}\n  ({where})" for cause, where in distinct.items())


def without_noise(errors: Iterable[str]) -> str:
    """Snakemake's errors, or the one sentence that explains them all."""
    text = "\n".join(errors)
    return f"cityshift: {_DISK_FULL}" if _is_out_of_space(text) else text


def _cause(job: Mapping[str, Any], logs: list[str]) -> str:
    for log in filter(_modified, logs):
        _, found, cause = Path(log).read_text(errors="replace").rpartition(CAUSE)
        if found:
            return _DISK_FULL if _is_out_of_space(cause) else cause.strip()
    message, subject = job["rule_msg"] or "", f"A job of rule {job['rule_name']}"
    if refusal := _REFUSAL.search(message):
        return f"{subject} could not be submitted: {refusal[0]}"
    if status := _SLURM_STATUS.search(message):
        subject += f" ({status[1]} in Slurm)"
    return f"{subject} logged no cause. It may have run out of memory, time or disk space."


def _where(job: Mapping[str, Any], logs: list[str]) -> str:
    parts = [f"log: {log}" for log in logs] or ["no log"]
    if cluster_id := job["aux"].get("external_jobid"):
        parts.append(f"cluster job {cluster_id}")
    return "; ".join(parts)


def _is_out_of_space(text: str) -> bool:
    return any(words in text for words in _NO_SPACE)


def _modified(path: str) -> float:
    """Zero for a file that does not exist."""
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return 0
