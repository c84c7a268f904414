"""Deal the labelled source rows to folds."""

from _job import start
from cityshift.spatial.plan import plan_folds
from cityshift.stored import read_labels, read_sites, write_plan

job, settings = start(globals())
xy, groups, reach_m = read_sites(job.input.aligned)
write_plan(
    job.output.folds, plan_folds(xy, read_labels(job.input.labels), groups, reach_m, **settings)
)
