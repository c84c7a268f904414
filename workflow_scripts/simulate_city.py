"""Write one simulated city in the challenge's layout."""

from _job import start
from cityshift.config.landsat import Simulation
from cityshift.simulate.files import write_city

job, settings = start(globals())
write_city(job.output.raw, job.wildcards.city, Simulation(**settings["simulation"]))
