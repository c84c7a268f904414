"""Write the rows that are most worth labelling next."""

from cityshift.core.transfer import Shots
from cityshift.io.files import read_arrays, write_arrays
from cityshift.io.records import read_city, read_record
from cityshift.mapping.export import write_suggestions
from cityshift.mapping.suggest import suggest
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    rows = suggest(
        read_arrays(job.input.context), read_record(Shots, job.input.shots), **job.settings
    )
    city = read_city(job.input.features, features=False)
    write_arrays(job.output.suggested, {"rows": rows})
    write_suggestions(job.forms.next_rows, city, rows)
