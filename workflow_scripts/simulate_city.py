"""Write one simulated city in the challenge's layout."""

from cityshift.simulate.files import write_city

from _job import start
from cityshift.config.landsat import Simulation

job, settings = start(globals())
write_city(job.output.raw, job.wildcards.city, Simulation(**settings["simulation"]))
