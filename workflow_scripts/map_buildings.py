"""Give the map of a city's pixels back on its buildings."""

import pandas as pd

from cityshift.config.scenes import Register
from cityshift.io.records import read_legend, read_record
from cityshift.scenes.buildings import building_table, write_buildings
from cityshift.scenes.footprints import read_footprints
from cityshift.scenes.pixels import Pixels
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    footprints = read_footprints(Register(**job.settings["register"]))
    pixels, legend = read_record(Pixels, job.input.pixels), read_legend(job.input.rows)
    table = building_table(pd.read_parquet(job.input.map), pixels, footprints, legend)
    write_buildings(job.output.csv, job.output.gpkg, table, footprints, legend)
