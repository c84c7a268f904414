"""Fit and score the source model on one fold of one scheme of the leakage audit."""

from _lean import lean_for_model
from cityshift.audit.leakage import cross_validate
from cityshift.io.files import write_arrays
from cityshift.io.records import read_fold, read_training
from cityshift.models.source import fit_model
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    lean_for_model(job.settings["model"])
    x, labels, n_classes = read_training(job.input.source, job.input.labels)
    fold = read_fold(job.input.folds, job.wildcards.scheme, int(job.wildcards.fold))
    matrices = cross_validate(
        lambda rows, codes: fit_model(rows, codes, n_classes, job.settings["model"]).scores,
        x,
        labels,
        [fold],
    )
    write_arrays(job.output.confusion, {"scheme": job.wildcards.scheme, "confusion": matrices[0]})
