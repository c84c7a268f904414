"""Draw the shots for one split, n and block of repeats."""

from _job import start
from cityshift.protocol.draw import write_draws
from cityshift.protocol.draws import Protocol
from cityshift.store import read_arrays
from cityshift.stored import read_labels

job, settings = start(globals())
settings |= read_arrays(job.input.blocks)
protocol = Protocol(read_labels(job.input.labels), **settings)
cell = job.wildcards
repeats = range(int(cell.first), int(cell.last) + 1)
write_draws(job.output.draws, [protocol.draw(cell.split, int(cell.n), r) for r in repeats])
