"""Write one adapter's probabilities for each draw of a block."""

from _job import start
from _lean import lean_for_adapter
from cityshift.io.files import read_arrays
from cityshift.protocol.adapting import Adapter
from cityshift.protocol.draws import read_draws, write_shard

job, settings = start(globals())
lean_for_adapter(settings["adapter"])
adapter, context = Adapter.named(settings["adapter"]), read_arrays(job.input.context)
for draw, path in zip(read_draws(job.input.draws[0]), job.output.shards, strict=True):
    write_shard(path, draw, adapter.answer(context, draw))
