"""What each ingredient of `cityshift` adds, and whether choosing ingredients carries to a new task.

    python benchmarks/ablation.py results/NAME [results/NAME ...]

Each folder is a finished run. Every variant gets the same draws.
"""

import argparse
from pathlib import Path
from typing import get_args

import pandas as pd

import cityshift
from cityshift.adapters.cityshift import Ingredient
from variants import print_table, summarise

WHOLE = "everything"


def measure(folder: Path, repeats: int) -> pd.DataFrame:
    study, labels = cityshift.load_study(folder)
    variants = {WHOLE: ([], "plugin"), "without plugin": ([], "argmax")}
    variants |= {f"without {name}": ([name], "plugin") for name in get_args(Ingredient)}
    scores = {
        name: summarise(study, labels, {"kind": "cityshift", "without": without}, rule, repeats)
        for name, (without, rule) in variants.items()
    }
    return pd.DataFrame(scores).T


def leave_one_task_out(scores: pd.DataFrame) -> pd.DataFrame:
    """For each task (a column), the variant that the others favour, and how it does there."""
    rows = {}
    for task in scores:
        chosen = scores.drop(columns=task).mean(axis=1).idxmax()
        rows[task] = {
            "chosen on the others": chosen,
            "its score": scores[task][chosen],
            "the default": scores[task][WHOLE],
            "best in hindsight": scores[task].max(),
        }
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    scores = pd.concat({folder.name: measure(folder, args.repeats) for folder in args.folders})
    for column in scores:
        table = scores[column].unstack(0, sort=False)
        table["mean"] = table.mean(axis=1)
        print_table(f"{column}: macro F1", table.loc[[WHOLE]])
        print_table(f"{column}: change", (table - table.loc[WHOLE]).drop(WHOLE), "+.3f")
    if len(args.folders) > 1:
        both = scores[["official", "district"]].mean(axis=1).unstack(0, sort=False)
        print_table("leave one task out: mean of both splits", leave_one_task_out(both))


if __name__ == "__main__":
    main()
