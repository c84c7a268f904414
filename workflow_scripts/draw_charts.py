"""Draw the figures that this job's outputs name."""

from functools import partial
from pathlib import Path

from _job import start
from cityshift.report.figures.charts import CHARTS
from cityshift.report.figures.sheet import publish
from cityshift.report.findings import read_findings

job, _ = start(globals())
found = read_findings(job.input.tables, job.input.provenance)
for png, pdf in zip(job.output.png, job.output.pdf, strict=True):
    publish(partial(CHARTS[Path(png).stem], found), found.stamp, [png, pdf])
