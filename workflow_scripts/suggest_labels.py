"""Write the rows that are most worth labelling next."""

from _job import start
from cityshift.core.transfer import Shots
from cityshift.io.files import read_arrays
from cityshift.io.records import read_city, read_record
from cityshift.mapping.export import write_suggestions
from cityshift.mapping.suggest import suggest

job, settings = start(globals())
rows = suggest(read_arrays(job.input.context), read_record(Shots, job.input.shots), **settings)
city = read_city(job.input.features, features=False)
for path in (job.output.pristine, job.output.suggestions):
    write_suggestions(path, city, rows)
