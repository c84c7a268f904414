"""Run the leakage audit on overlapping crops of digits."""

from pathlib import Path

from _job import start
from cityshift.audit.crops import audit_crops
from cityshift.report.figures.crops import draw_crops
from cityshift.report.writing import write_table

job, settings = start(globals())
table = audit_crops(**settings)
write_table(Path(job.output.tables[0]).parent, "summary", table)
draw_crops(table, job.output.figures)
