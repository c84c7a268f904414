"""Fit the source model on all labelled rows, and score the target with it."""

from _job import start
from _lean import lean_for_model
from cityshift.io.files import read_array, read_columns, write_arrays, write_text
from cityshift.io.records import read_training
from cityshift.models.source import fit_for_target

job, settings = start(globals())
lean_for_model(settings["model"])
target = read_array(job.input.target, "features")
training = read_training(job.input.source, job.input.labels)
plain, model = fit_for_target(*training, target, settings["model"], settings["coral"])

hidden = read_columns(job.input.rows)[0].get("hidden")
scores = {"target": model.scores(target), "importance": model.importance}
if hidden is not None:
    scores["hidden"] = plain.scores(read_array(job.input.source, "features")[hidden])
write_text(job.output.model, model.text())
write_arrays(job.output.scores, scores)
