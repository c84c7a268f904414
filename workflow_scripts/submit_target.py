"""Predict the target's hidden test pixels from the first official draw of one n."""

from _job import start
from _rule import method_decider
from cityshift.core.errors import InputError
from cityshift.io.files import read_columns
from cityshift.mapping.submission import write_submission
from cityshift.protocol.draws import read_shard

job, settings = start(globals())
p = read_shard(job.input.shard)
if p is None:
    raise InputError(f"The target has too few labels for a draw of n = {job.wildcards.n}.")
rows, codes = read_columns(job.input.rows)[0], method_decider(job, settings["method"])(p)
write_submission(
    job.output.submission, rows["id"][rows["hidden"]], codes[rows["hidden"]], p.classes
)
