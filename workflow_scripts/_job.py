"""What every script does first: take over its log, and read its settings."""

import json
import logging
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from _failures import CAUSE
from cityshift.core.errors import InputError

_CONSOLE = os.fdopen(os.dup(2), "w")


def start(script: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Snakemake's job object from the script's globals, and the settings declared for the job."""
    job = script["snakemake"]
    with Path(job.log[0]).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    logging.basicConfig(level=logging.WARNING, force=True)
    logging.getLogger("cityshift").setLevel(logging.INFO)
    path = Path(job.input.settings)
    settings = json.loads(path.read_bytes())
    del settings["code"]
    threading.Thread(target=_stop_when_abandoned, args=[path], daemon=True).start()
    return job, settings


def _stop_when_abandoned(settings: Path) -> None:
    """A job that outlived its run could overwrite the results of a later run with other settings.

    On a cluster, the job's own Snakemake survives a kill, but the later run replaces `settings`.
    """
    snakemake = int(os.environ["CITYSHIFT_SNAKEMAKE_PID"])
    while _is_alive(snakemake) and settings.exists():
        time.sleep(0.5)
    os._exit(1)


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _log_cause(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
    if isinstance(error, InputError):
        text = f"{CAUSE}{error}\n"
    elif isinstance(error, KeyboardInterrupt):
        text = f"{CAUSE}Interrupted. Run again to continue.\n"
    else:
        text = "".join(traceback.format_exception(error)) + f"{CAUSE}{kind.__name__}: {error}\n"
    try:
        with Path(sys.modules["__main__"].snakemake.log[0]).open("a") as log:
            log.write(text)
    except OSError as problem:
        print(f"cityshift: a failed job cannot write its log: {problem}", file=_CONSOLE, flush=True)


# Set on import, so that it also covers the script's other imports.
sys.excepthook = _log_cause
