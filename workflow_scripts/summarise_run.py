"""Gather every score into the summary tables, the short summary and the provenance."""

from pathlib import Path

from _job import start
from cityshift.io.files import write_json, write_text
from cityshift.report.gathering import gather_tables
from cityshift.report.provenance import provenance
from cityshift.report.summary import short_summary
from cityshift.report.writing import write_tables

job, settings = start(globals())
tables = gather_tables(job.input, settings)
write_tables(Path(job.output.summary).parent, tables)
write_json(
    job.output.provenance, provenance(settings["run"], settings["checksums"], tables["harness"])
)
write_text(job.output.summary, short_summary(tables, settings["run"], settings["checksums"]))
