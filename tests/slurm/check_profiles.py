"""Both cluster profiles against a real Slurm. `make test-slurm` runs this inside with_slurm.sh."""

import os
import re
import socket
import subprocess

import pytest

from project import Project

pytestmark = pytest.mark.parametrize("profile", ["slurm", "cluster"])
PROMPT = {
    "slurm": ["--slurm-init-seconds-before-status-checks", "1"],
    "cluster": ["--seconds-between-status-checks", "1"],
}
# The source model's answer, from a job that needs more memory than its first attempt is given.
GREEDY = """\
import time
from cityshift.adapters import source_only
from cityshift.adapters.source_only import prepare

def adapt(context, shots):
    ballast = b"x" * 1_100_000_000
    time.sleep(3)
    return source_only.adapt(context, shots)
"""
BROKEN = """\
from cityshift.adapters.source_only import prepare

def adapt(context, shots):
    raise ConnectionError("the licence server is down")
"""
SHARD = "fewshot/source_only/split=official/n=0/repeat=0.parquet"


@pytest.fixture(autouse=True, scope="session")
def private_slurm():
    if os.getppid() != 1 or socket.gethostname() != "node":
        pytest.exit("This submits jobs, so run it only through `make test-slurm`.", 1)


def submit(project, profile, *arguments, fails=False):
    options = ["--profile", str(project.folder / "profiles" / profile), *PROMPT[profile]]
    return project.run(*arguments, *options, fails=fails).stderr


def submitted(folder):
    """The state and the memory in MB of each job that Slurm was given from `folder`, in order."""
    command = ["squeue", "--states=all", "--noheader", "--sort=i", "--format=%Z|%T|%m"]
    listing = subprocess.check_output(command, text=True)
    rows = (line.split("|") for line in listing.splitlines())
    return [(state, int(mb.removesuffix("M"))) for at, state, mb in rows if at == str(folder)]


def test_a_cluster_gives_the_local_numbers(finished, tmp_path, profile):
    project = Project.create(tmp_path / "mi ciudad ñ")
    submit(project, profile, "summary")
    console = min(project.folder.glob(".snakemake/log/*.log")).read_text()
    assert project.numbers() == finished.numbers()

    assert {state for state, _ in submitted(project.folder)} == {"COMPLETED"}, "a job was retried"
    rule_of = dict(re.findall(r"Finished jobid: (\d+) \(Rule: (\w+)\)", console))
    ids = re.findall(r"[Jj]ob (\d+) (?:has been submitted|with external jobid)", console)
    remote = {rule_of[job] for job in ids}
    assert {"fit_fold", "adapt_draws_0", "score_method"} <= remote
    assert not {"record_provenance", "draw_shots"} & remote


def test_a_job_killed_for_memory_gets_more(finished, project, tmp_path, profile):
    """The run is in another folder than the workflow, and its adapter is named by --config."""
    elsewhere = project.copy(tmp_path / "otra carpeta")
    for name in ("Snakefile", "config.yaml"):
        (elsewhere.folder / name).unlink()
    (elsewhere.folder / "greedy.py").write_text(GREEDY)
    options = ["--directory", str(elsewhere.folder)]
    options += ["--config", 'adapters={"source_only": {"kind": "greedy.py"}}']
    console = submit(project, profile, f"results/tiny/{SHARD}", *options)

    assert "run out of memory" in console
    *_, (first, first_mb), (second, second_mb) = submitted(elsewhere.folder)
    assert first != "COMPLETED" and second == "COMPLETED" and second_mb == 2 * first_mb
    assert elsewhere.numbers()[SHARD] == finished.numbers()[SHARD]


def test_a_failed_jobs_cause_and_log_reach_the_console(project, profile):
    """Then the scheduler refuses the same job, and the old log must not pass for the cause."""
    (project.folder / "broken.py").write_text(BROKEN)
    project.set("adapters", "source_only", {"kind": "broken.py"})
    console = submit(project, profile, f"results/tiny/{SHARD}", "--retries", "0", fails=True)

    cause, logs = console.splitlines()[-2:]
    assert cause == "cityshift: ConnectionError: the licence server is down"
    assert "Traceback" in project.read(re.search(r"log: ([^;)]+)", logs)[1])

    too_much = ["--set-resources", "adapt_without_shots:mem_mb=999999", "--retries", "0"]
    console = submit(project, profile, f"results/tiny/{SHARD}", *too_much, fails=True)
    assert "could not be submitted" in console and "licence" not in console
