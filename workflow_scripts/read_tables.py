"""Read both cities' tables, and split off their labels."""

from _job import start
from cityshift.config.table import TableInput
from cityshift.readers.table import read_tables
from cityshift.stored import write_reading

job, settings = start(globals())
readings = read_tables(TableInput(**settings["reading"]))
for city in zip(readings, job.output.features, job.output.rows, job.output.labels, strict=True):
    write_reading(*city)
