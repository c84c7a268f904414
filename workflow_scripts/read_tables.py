"""Read both cities' tables, and split off their labels."""

from _job import start
from cityshift.config.table import TableInput
from cityshift.io.records import write_reading
from cityshift.readers.table.cities import read_tables

job, settings = start(globals())
readings = read_tables(TableInput(**settings["reading"]))
for city in zip(readings, job.output.features, job.output.rows, job.output.labels, strict=True):
    write_reading(*city)
