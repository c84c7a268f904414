"""Read the cities' tables, vector files or rasters, and split off their labels."""

from importlib import import_module

from _reading import store
from cityshift.config.formats import FORMATS
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    settings, reader = FORMATS[job.settings["reading"]["format"]]
    readings = import_module(reader).read_cities(settings(**job.settings["reading"]))
    out = job.output
    for city in zip(
        filter(None, readings), out.features, out.rows, out.labels, out.geometry, strict=True
    ):
        store(*city)
