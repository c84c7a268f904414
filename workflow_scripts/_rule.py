"""A method's smoothing and strategy, put together from a job's inputs."""

from typing import Any

from cityshift.harness.regimes import Regimes
from cityshift.io.files import read_array, read_json
from cityshift.io.records import read_record
from cityshift.protocol.deciding import Decider, decider


def method_decider(job: Any, method: dict[str, Any]) -> Decider:
    """Where the method says `chosen`, the job has the harness's verdict as an input."""
    strategy, smoothing = (
        read_json(job.input[key]) if method[key] == "chosen" else method[key]
        for key in ("strategy", "smoothing")
    )
    source = read_record(Regimes, job.input.regimes).examples()
    return decider(strategy, source, smoothing, read_array(job.input.aligned, "xy"))
