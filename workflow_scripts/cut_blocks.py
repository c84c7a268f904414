"""Cut the target into the blocks that district draws and intervals are made of."""

from _job import start
from cityshift.io.files import read_array, write_arrays
from cityshift.io.records import read_sites
from cityshift.spatial.blocks import blocks_of, buffer_width

job, settings = start(globals())
xy, groups, reach_m = read_sites(job.input.aligned)
block_m = float(read_array(job.input.folds, "block_m"))
buffer_m = buffer_width(settings["buffer_m"], reach_m, block_m)
blocks = blocks_of(xy, block_m, groups)
grouped = {} if groups is None else {"groups": groups}
write_arrays(job.output.blocks, {"xy": xy, "blocks": blocks, "buffer_m": buffer_m, **grouped})
