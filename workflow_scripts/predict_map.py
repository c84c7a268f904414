"""Map the whole target with the recommended method, and estimate how good the map is."""

from functools import partial
from pathlib import Path

from _job import start
from _rule import method_decider
from cityshift.core.transfer import Shots
from cityshift.io.files import read_arrays, write_text
from cityshift.io.records import read_city, read_labels, read_record
from cityshift.mapping.export import write_prediction
from cityshift.mapping.quality import describe_quality
from cityshift.mapping.shots import map_with
from cityshift.protocol.adapting import Adapter

job, settings = start(globals())
adapt = partial(Adapter.named(settings["adapter"]).adapt, read_arrays(job.input.context))
decide, shots = method_decider(job, settings["method"]), read_record(Shots, job.input.shots)
p, codes = map_with(adapt, decide, shots)

city, ordered = (
    read_city(job.input.features, features=False),
    read_labels(job.input.classes).ordered,
)
write_prediction(Path(job.output.quality).parent, city, p, codes, ordered=ordered)
about = {key: settings[key] for key in ("name", "dataset", "simulated")}
write_text(job.output.quality, describe_quality(adapt, decide, shots, p, **about))
