"""Turn one city's Landsat file into features, and split off its labels."""

from _job import start
from cityshift.config.landsat import LandsatFile, LandsatSettings
from cityshift.io.records import write_reading
from cityshift.readers.landsat.city import read_landsat

job, settings = start(globals())
reading = read_landsat(LandsatFile(**settings["file"]), LandsatSettings(**settings["reading"]))
write_reading(reading, job.output.features, job.output.rows, job.output.labels)
