"""A method's smoothing and strategy, put together from a job's inputs."""

from cityshift.harness.regimes import Regimes
from cityshift.io.files import read_array, read_json
from cityshift.io.records import read_record
from cityshift.protocol.deciding import Decider, decider
from cityshift.workflow.job import Job


def method_decider(job: Job) -> Decider:
    """Where the method says `chosen`, the job has the harness's verdict as an input."""
    method, files = job.settings["method"], vars(job.input)
    strategy, smoothing = (
        read_json(files[key]) if method[key] == "chosen" else method[key]
        for key in ("strategy", "smoothing")
    )
    source = read_record(Regimes, files["regimes"]).examples() if "regimes" in files else None
    return decider(strategy, source, smoothing, read_array(job.input.aligned, "xy"))
