"""Write the settings of the strategy that the harness chooses."""

from cityshift.harness.cells import Cells
from cityshift.harness.verdict import chosen
from cityshift.io.files import write_json
from cityshift.io.records import read_record
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    strategies = job.settings["strategies"]
    cells = (read_record(Cells, path) for path in job.input.trials)
    write_json(job.output.chosen, strategies[chosen(dict(zip(strategies, cells, strict=True)))])
