"""Align one city's features, without labels."""

from _job import start
from cityshift.features.align import align
from cityshift.io.records import read_city, write_aligned

job, settings = start(globals())
write_aligned(job.output.aligned, align(read_city(job.input.features, job.input.rows), **settings))
