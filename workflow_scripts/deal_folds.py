"""Deal the labelled source rows to folds. Every fit waits for this, and so for both readers."""

from _job import start
from cityshift.io.records import check_same_classes, read_labels, read_sites, write_plan
from cityshift.spatial.plan import plan_folds

job, settings = start(globals())
labels = read_labels(job.input.labels)
check_same_classes(labels, job.input.target_rows)
xy, groups, reach_m = read_sites(job.input.aligned)
write_plan(job.output.folds, plan_folds(xy, labels, groups, reach_m, **settings))
