"""Starting a run in order to kill it. The interruption tests and benchmark share this."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from project import Project


@contextmanager
def running(project: Project, target: str = "summary") -> Iterator[subprocess.Popen[bytes]]:
    """A run in a process group of its own, none of which outlives the block."""
    command = project.command(target)
    with (project.folder / "console.txt").open("w") as console:
        run = subprocess.Popen(
            command, cwd=project.folder, stdout=console, stderr=console, start_new_session=True
        )
    try:
        yield run
    finally:
        with suppress(ProcessLookupError):
            kill(run, with_jobs=True)


def kill(run: subprocess.Popen[bytes], *, with_jobs: bool) -> None:
    """`kill -9` on the whole group, or on Snakemake alone, which leaves its jobs as orphans."""
    (os.killpg if with_jobs else os.kill)(run.pid, signal.SIGKILL)
    run.wait()


def is_locked(project: Project) -> bool:
    return any(project.folder.glob(".snakemake/locks/*"))


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.1)
    return False
