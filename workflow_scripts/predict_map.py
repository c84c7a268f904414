"""Map the whole target with the recommended method, and estimate how good the map is."""

from functools import partial
from pathlib import Path

from _method import method_decider
from cityshift.core.transfer import Shots
from cityshift.io.files import read_arrays, write_text
from cityshift.io.records import read_city, read_legend, read_record
from cityshift.mapping.export import write_prediction
from cityshift.mapping.quality import describe_quality
from cityshift.mapping.shots import map_with
from cityshift.protocol.adapting import Adapter
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    adapt = partial(Adapter.named(job.settings["adapter"]).adapt, read_arrays(job.input.context))
    decide, shots = method_decider(job), read_record(Shots, job.input.shots)
    p, codes = map_with(adapt, decide, shots)

    city, ordered = (
        read_city(job.input.features, features=False),
        read_legend(job.input.rows).ordered,
    )
    write_prediction(Path(job.output.quality).parent, city, p, codes, ordered=ordered)
    about = {key: job.settings[key] for key in ("name", "simulated")} | vars(job.wildcards)
    write_text(job.output.quality, describe_quality(adapt, decide, shots, p, **about))
