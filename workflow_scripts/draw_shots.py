"""Draw the shots for one split, n and block of repeats."""

from _job import start
from cityshift.io.files import read_arrays
from cityshift.io.records import read_labels
from cityshift.protocol.draws import write_draws
from cityshift.protocol.sampler import Sampler

job, settings = start(globals())
settings |= read_arrays(job.input.blocks)
protocol = Sampler(read_labels(job.input.labels), **settings)
cell = job.wildcards
repeats = range(int(cell.first), int(cell.last) + 1)
write_draws(job.output.draws, [protocol.draw(cell.split, int(cell.n), r) for r in repeats])
