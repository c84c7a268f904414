"""Turning Snakemake's error records into what a user needs: the cause, and the log's path."""

import errno
import logging
import os
import re
from pathlib import Path
from typing import Any

CAUSE = "Cause: "
"""Starts the last entry in the log of a job that raised an exception."""
DISK_FULL = "The disk is full. Free some space and run again: finished results are kept."
_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_SCRIPT_RAISED = re.compile(r"\.snakemake/scripts/.* returned non-zero exit status 1\.")
_SLURM_STATUS = re.compile(r"SLURM status is: '(\w+)'")


class Failures(logging.Filter):
    """A filter for Snakemake's logger that explains each failed job, whatever ran it."""

    def __init__(self, logger: logging.Logger) -> None:
        super().__init__()
        self._logger = logger
        self._unresolved: dict[int, tuple[str, str]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        match fields.get("event"):
            case "job_error":
                failure = self._unresolved[fields["jobid"]] = _cause(fields), _logs(fields)
                self._logger.error(_text(*failure))
            case "job_info":  # the job starts, perhaps for another attempt
                self._unresolved.pop(fields["jobid"], None)
            case "error" if _is_out_of_space(record.getMessage()):
                record.msg = f"cityshift: {DISK_FULL}"
            case "error":
                return not _SCRIPT_RAISED.search(record.getMessage())
        return True

    def summary(self) -> str:
        """Each distinct cause among the jobs that failed for good, with one job's logs."""
        distinct = dict(self._unresolved.values())
        return "\n".join(_text(cause, logs) for cause, logs in distinct.items())


def _text(cause: str, logs: str) -> str:
    return f"cityshift: {cause}\n  ({logs})"


def _is_out_of_space(text: str) -> bool:
    return any(words in text for words in _NO_SPACE)


def _cause(job: dict[str, Any]) -> str:
    log = _read(job["log"][0]) if job["log"] else ""
    _, found, cause = log.rpartition(CAUSE)
    if _is_out_of_space(cause):
        return DISK_FULL
    if found:
        return cause.strip()
    message = job["rule_msg"] or ""
    if "sbatch failed" in message or "Error submitting" in message:
        return message.strip()
    status = _SLURM_STATUS.search(message)
    return (
        f"A job of rule {job['rule_name']} ended without logging a cause"
        f"{f' (Slurm: {status[1]})' if status else ''}. "
        "It may have run out of memory, time or disk space."
    )


def _logs(job: dict[str, Any]) -> str:
    parts = [f"log: {path}" for path in job["log"]]
    if cluster_id := job["aux"].get("external_jobid"):
        parts.append(f"cluster job {cluster_id}")
    return "; ".join(parts)


def _read(log: str) -> str:
    try:
        return Path(log).read_text(errors="replace")
    except FileNotFoundError:  # the job never started
        return ""
