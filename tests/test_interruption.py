"""A run that is cut short ends, after a rerun, in the clean run's numbers.

benchmarks/interruption.py does the same at random moments, and with a disk that is really full.
"""

import fcntl

import pytest

from cityshift.workflow.receipts import Receipt
from interrupting import eventually, is_locked, kill, running

SHARD = "fewshot/source_only/split=official/n=5/repeat=1.parquet"
TARGET = f"results/tiny/{SHARD}"
# `source_only`, in trouble between its first shard and its second when a file tells it so.
TROUBLED = """\
import fcntl, resource, time
from pathlib import Path
from cityshift.adapters import source_only
from cityshift.adapters.source_only import prepare

calls = []

def adapt(context, shots):
    calls.append(shots)
    if len(calls) == 2 and Path("hang").exists():
        with open("hang") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            time.sleep(600)
    if len(calls) == 2 and Path("little space").exists():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
    if len(calls) == 2 and Path("no space").exists():
        raise OSError(28, "No space left on device")
    return source_only.adapt(context, shots)
"""


@pytest.fixture
def troubled(project):
    (project.folder / "troubled.py").write_text(TROUBLED)
    project.set("adapters", "source_only", {"kind": "troubled.py"})
    return project


def is_hanging(project):
    """The job's lock on the file ends when its process does."""
    with (project.folder / "hang").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("with_jobs", [True, False], ids=["with its jobs", "alone"])
def test_snakemake_is_killed_halfway_through_a_job(finished, troubled, with_jobs):
    (troubled.folder / "hang").touch()
    with running(troubled, TARGET) as run:
        assert eventually(lambda: is_hanging(troubled)), troubled.read("console.txt")
        kill(run, with_jobs=with_jobs)
        assert eventually(lambda: not is_hanging(troubled)), "an orphan is still running"
    assert is_locked(troubled) and not (troubled.results / SHARD).exists()
    log = troubled.read("logs/tiny/adapt_draws/source_only/official_5_0.log")
    assert with_jobs or "the Snakemake that started it is gone" in log

    (troubled.folder / "hang").unlink()
    litter = (troubled.results / SHARD).with_name(".partial-1-repeat=1.parquet")
    litter.write_bytes(b"PAR1")
    troubled.run("--unlock")
    troubled.run("summary" if with_jobs else TARGET)
    assert not litter.exists()
    assert troubled.numbers() == finished.numbers()


def test_a_job_stops_and_says_why_when_a_later_run_starts_it_again(troubled):
    (troubled.folder / "hang").touch()
    with running(troubled, TARGET) as run:
        assert eventually(lambda: is_hanging(troubled)), troubled.read("console.txt")
        (receipt,) = troubled.results.glob(".receipts/adapt_draws_0+source_only+5+*.json")
        Receipt(identity="another attempt").write(receipt)
        run.wait()
    assert "a later run has started the same job" in troubled.read("console.txt")


def test_the_disk_fills_halfway_through_a_job(finished, troubled):
    (troubled.folder / "little space").touch()
    console = troubled.run(TARGET, fails=True).stderr
    assert "disk space" in console.splitlines()[-2]
    assert not list((troubled.results / SHARD).parent.glob("*.parquet"))

    (troubled.folder / "little space").rename(troubled.folder / "no space")
    console = troubled.run(TARGET, fails=True).stderr
    cause, log = console.splitlines()[-2:]
    assert "The disk is full" in cause and "logs/tiny/adapt_draws/source_only/official_5" in log
    assert "Traceback" not in console and "CalledProcessError" not in console

    (troubled.folder / "no space").unlink()
    troubled.run(TARGET)
    assert troubled.numbers() == finished.numbers()


def test_half_written_metadata_and_checksums_change_nothing(project):
    notes = [*project.folder.glob(".snakemake/cityshift/*")]
    records = [*project.folder.glob(".snakemake/metadata/*")]
    assert notes and records
    for path in notes + records:
        path.write_bytes(b"")
    assert project.rerun() == set()
