"""Kill a run, cut its files short and fill its disk; each must end in the clean run's numbers.

Usage: .venv/bin/python benchmarks/interruption.py [kills] [truncation] [disk]
It uses the tests' tiny data set. The full disk needs Linux, and root or user namespaces.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from interrupting import is_locked, kill, running
from project import Project

TRIALS = ("kills", "truncation", "disk")
PRIVATE_MOUNTS = "CITYSHIFT_PRIVATE_MOUNTS"
PAGE = 4096


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=TRIALS, help=f"any of {TRIALS}")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.trials) - set(TRIALS):
        parser.error(f"unknown trials: {sorted(unknown)}")
    if "disk" in options.trials:
        enter_private_mounts()

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Python's cache can be cut short too
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        fresh = Project.create(folder / "fresh")
        for cache in list(fresh.folder.rglob("__pycache__")):
            shutil.rmtree(cache)
        clean = fresh.copy(folder / "clean")
        whole, start_up = seconds_to_run(clean), seconds_to_run(clean)
        print(
            f"A clean run takes {whole:.0f} s, and gives {len(clean.numbers())} files to compare."
        )
        if "kills" in options.trials:
            # Late enough to get past start-up most times, early enough to hit one run many times.
            survive_kills(fresh, clean, options.kills, start_up + whole / 5, rng)
        if "truncation" in options.trials:
            survive_truncation(clean.copy(folder / "truncated"), clean, rng)
        if "disk" in options.trials:
            survive_full_disk(fresh, clean, rng)


def seconds_to_run(project: Project) -> float:
    started = time.monotonic()
    project.run("summary")
    return time.monotonic() - started


def compare(project: Project, clean: Project) -> None:
    found, expected = project.numbers(), clean.numbers()
    if wrong := [path for path in found | expected if found.get(path) != expected.get(path)]:
        sys.exit(f"These differ from the clean run's: {wrong}")
    print("  finished with the clean run's numbers, byte for byte", flush=True)


def survive_kills(
    fresh: Project, clean: Project, count: int, latest: float, rng: random.Random
) -> None:
    """Kill each rerun in turn, and start afresh whenever one gets to the end."""
    kills = 0
    while kills < count:
        project = fresh.copy(fresh.folder.with_name("killed"))
        with ExitStack() as groups:  # orphans are left alone until the numbers are compared
            while True:
                run = groups.enter_context(running(project))
                moment = rng.uniform(0, latest) if kills < count else None
                try:
                    if run.wait(moment):
                        sys.exit(f"A rerun failed:\n{project.read('console.txt')}")
                    break
                except subprocess.TimeoutExpired:
                    kills += 1
                    kill(run, with_jobs=kills % 2 == 0)
                victim = "Snakemake alone" if kills % 2 else "the whole group"
                stage = "while working" if is_locked(project) else "outside the lock"
                print(f"Kill {kills}: {victim}, after {moment:.1f} s, {stage}", flush=True)
                if is_locked(project):
                    project.run("--unlock")
            compare(project, clean)
        shutil.rmtree(project.folder)


def survive_truncation(project: Project, clean: Project, rng: random.Random) -> None:
    for pattern in ("fewshot/**/*.parquet", "scores/**/*.npz"):
        path = rng.choice(sorted(project.results.glob(pattern)))
        size = rng.randrange(path.stat().st_size)
        os.truncate(path, size)
        print(f"Cut {path.relative_to(project.results)} to {size} bytes")
    project.run("summary")
    compare(project, clean)


def survive_full_disk(fresh: Project, clean: Project, rng: random.Random) -> None:
    """The workflow, its results and `.snakemake` share a disk that grows after each failure."""
    size = footprint(fresh.folder)
    needed_pages = (footprint(clean.folder) - size) // PAGE
    with small_disk(fresh.folder.with_name("disk")) as disk:
        project = fresh.copy(disk / "project")
        size, failures = shutil.disk_usage(disk).used, 0
        while size < 2 * footprint(clean.folder):
            size += PAGE * rng.randrange(1, needed_pages // 5)
            subprocess.check_call(["mount", "-o", f"remount,size={size}", disk])
            command = project.command("summary")
            run = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
            if run.returncode == 0:
                break
            failures += 1
            ending = " ".join(run.stderr.splitlines()[-2:])
            print(f"Disk of {size // 1024} KB{', lock left' * is_locked(project)}: {ending}")
            if is_locked(project):
                project.run("--unlock")
        else:
            sys.exit(f"There is room now, but the run still fails:\n{run.stderr}")
        if not failures:
            sys.exit("The disk never filled.")
        compare(project, clean)


def footprint(folder: Path) -> int:
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*") if path.is_file())


def enter_private_mounts() -> None:
    """Start again in a mount namespace, so that nothing else sees the small disk."""
    if PRIVATE_MOUNTS not in os.environ:
        unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
        environment = os.environ | {PRIVATE_MOUNTS: "1"}
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], environment)


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.check_call(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", folder])
    try:
        yield folder
    finally:
        subprocess.check_call(["umount", folder])


if __name__ == "__main__":
    main()
