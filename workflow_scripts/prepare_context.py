"""Do the part of one adapter's work that no draw changes."""

from _job import start
from _lean import lean_for_adapter
from cityshift.io.files import write_arrays
from cityshift.io.records import read_transfer
from cityshift.protocol.adapting import Adapter

job, settings = start(globals())
lean_for_adapter(settings["adapter"])
given = job.input
transfer = read_transfer(
    given.source,
    given.target,
    given.source_aligned,
    given.target_aligned,
    given.labels,
    given.predicted,
)
write_arrays(job.output.context, Adapter.named(settings["adapter"]).prepare(transfer))
