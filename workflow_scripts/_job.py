"""What every script does first: take over its log, and read its settings."""

import json
import logging
import os
import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from cityshift.errors import InputError
from cityshift.recovery import CAUSE


def start(script: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Snakemake's job object from the script's globals, and the settings declared for the job."""
    job = script["snakemake"]
    console = os.fdopen(os.dup(2), "w")

    def explain(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        expected = isinstance(error, InputError)
        cause = str(error) if expected else f"{kind.__name__}: {error}"
        # To the console first, since on a full disk the log cannot be written.
        print(f"cityshift: {cause}\n  (log: {job.log[0]})", file=console, flush=True)
        if not expected:
            traceback.print_exception(error)
        print(CAUSE + cause, file=sys.stderr)

    sys.excepthook = explain
    with Path(job.log[0]).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    logging.basicConfig(level=logging.WARNING, force=True)
    logging.getLogger("cityshift").setLevel(logging.INFO)
    settings = json.loads(Path(job.input.settings).read_bytes())
    del settings["code"]
    return job, settings
