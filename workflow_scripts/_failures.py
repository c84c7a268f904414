"""Turning Snakemake's error records into what a user needs: the cause, and the log's path."""

import errno
import logging
import os
import re
from pathlib import Path
from typing import Any

CAUSE = "Cause: "
"""Starts the last entry in the log of a job that raised an exception."""
_DISK_FULL = "The disk is full. Free some space and run again: finished results are kept."
_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_SCRIPT_RAISED = re.compile(r"\.snakemake/scripts/.* (non-zero exit status 1\.|<Signals\.SIGINT)")
_REFUSAL = re.compile(r"sbatch failed.*?(?=\s+sbatch call)|Error submitting jobscript", re.DOTALL)
_SLURM_STATUS = re.compile(r"SLURM status is: '(\w+)'")


class Failures(logging.Filter):
    """A filter for Snakemake's logger that explains each failed job, whatever ran it."""

    def __init__(self, logger: logging.Logger) -> None:
        super().__init__()
        self._logger = logger
        self._unresolved: dict[int, tuple[str, str]] = {}
        # A cluster job that dies before it starts leaves an earlier attempt's log in place.
        self._earlier: dict[str, int | None] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        job = vars(record)
        match job.get("event"):
            case "job_info":  # an attempt begins
                self._unresolved.pop(job["jobid"], None)
                self._earlier |= {log: _modified(log) for log in job["log"]}
            case "job_error":
                logs = [log for log in job["log"] if _modified(log) != self._earlier.get(log)]
                failure = self._unresolved[job["jobid"]] = _cause(job, logs), _where(job, logs)
                self._logger.error(_text(*failure))
            case "error" if _is_out_of_space(record.getMessage()):
                record.msg = f"cityshift: {_DISK_FULL}"
            case "error":  # Snakemake's account of a script's failure adds nothing to its cause
                return not _SCRIPT_RAISED.search(record.getMessage())
        return True

    def summary(self) -> str:
        """Each distinct cause among the jobs that failed for good, with one job's logs."""
        distinct = dict(self._unresolved.values())
        return "\n".join(_text(cause, where) for cause, where in distinct.items())


def _cause(job: dict[str, Any], logs: list[str]) -> str:
    for log in filter(_modified, logs):
        _, found, cause = Path(log).read_text(errors="replace").rpartition(CAUSE)
        if found:
            return _DISK_FULL if _is_out_of_space(cause) else cause.strip()
    message, subject = job["rule_msg"] or "", f"A job of rule {job['rule_name']}"
    if refusal := _REFUSAL.search(message):
        return f"{subject} could not be submitted: {refusal[0]}"
    if status := _SLURM_STATUS.search(message):
        subject += f" ({status[1]} in Slurm)"
    cause = f"{subject} logged no cause. It may have run out of memory, time or disk space."
    if "external_jobid" in job["aux"]:
        cause += " A change to the config, code or data also stops the jobs that are queued."
    return cause


def _where(job: dict[str, Any], logs: list[str]) -> str:
    parts = [f"log: {log}" for log in logs] or ["no log"]
    if cluster_id := job["aux"].get("external_jobid"):
        parts.append(f"cluster job {cluster_id}")
    return "; ".join(parts)


def _text(cause: str, where: str) -> str:
    return f"cityshift: {cause}\n  ({where})"


def _is_out_of_space(text: str) -> bool:
    return any(words in text for words in _NO_SPACE)


def _modified(path: str) -> int | None:
    try:
        return Path(path).stat().st_mtime_ns
    except OSError:
        return None
