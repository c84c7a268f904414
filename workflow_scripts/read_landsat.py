"""Turn one city's Landsat file into features, and split off its labels."""

from _reading import store
from cityshift.config.landsat import LandsatFile, LandsatSettings
from cityshift.readers.landsat.city import read_landsat
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    file, settings = LandsatFile(**job.settings["city"]), LandsatSettings(**job.settings["reading"])
    out = job.output
    store(read_landsat(file, settings), out.features, out.rows, out.labels, out.geometry)
