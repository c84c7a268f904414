"""The `cityshift` command: `init` writes a config, and `run` is Snakemake on our workflow."""

import argparse
import os
import sys
from pathlib import Path

from cityshift.workflow.shipped import WORKFLOW

STARTER_CONFIG = """\
# cityshift reads this file when it runs in this folder. Every default is below, commented out:
# uncomment a key and the keys above it to change it. `null` removes a strategy or a method.
#
# To use your own cities, put their tables in data/, uncomment these lines and delete the last one:
#
# dataset: mine
# datasets:
#   mine:
#     format: table
#     source: {{path: data/source.csv}}
#     target: {{path: data/target.csv}}
#     columns: {{id: id, x: x, y: y, label: label}}
dataset: null  # Madrid and Amsterdam if their files are in data/, else simulated cities

{defaults}"""


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        return run(sys.argv[2:])
    parser = argparse.ArgumentParser("cityshift", description="Carry a classifier between cities.")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("run", help="run the workflow here; all arguments go to Snakemake")
    starting = commands.add_parser("init", help="write a commented config.yaml into a folder")
    starting.add_argument("folder", nargs="?", type=Path, default=Path())
    return init(parser.parse_args().folder)


def init(folder: Path) -> None:
    config = folder / "config.yaml"
    if config.exists():
        sys.exit(f"cityshift: {config} already exists, and was left as it is.")
    shipped = (WORKFLOW / "config.yaml").read_text(encoding="utf-8")
    lines = shipped[shipped.index("\ndatasets:") + 1 :].splitlines()
    defaults = "".join(f"# {line}\n" if line else "\n" for line in lines)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    config.write_text(STARTER_CONFIG.format(defaults=defaults), encoding="utf-8")
    print(f"Wrote {config}. In that folder, start with: cityshift run --cores 4")


def run(arguments: list[str]) -> None:
    """`--profile slurm` and `--profile cluster` mean the profiles that ship with the workflow."""
    for i, name in enumerate(arguments[1:], start=1):
        shipped = WORKFLOW / "profiles" / Path(name).name
        if arguments[i - 1] == "--profile" and shipped.is_dir() and not Path(name).exists():
            arguments[i] = str(shipped)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    os.execv(sys.executable, [*command, *arguments])
