"""Gather the labels that predict and suggest may use: the label files, or else the target's."""

from cityshift.io.files import read_columns
from cityshift.io.records import read_labels, write_record
from cityshift.mapping.shots import shots_from
from cityshift.readers.label_files import read_label_files
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    classes = read_labels(job.input.labels).classes
    if job.settings["files"]:
        codes = read_label_files(
            job.settings["files"], read_columns(job.input.rows)[0]["id"], classes
        )
    else:
        codes = read_labels(job.input.labels).codes
    write_record(job.output.shots, shots_from(codes, classes))
