"""Run a list of data sets, and print the paired table of two methods and the checks behind it.

    python benchmarks/compare.py --configfile tasks.yaml NAME [NAME ...]

Finished data sets are not run again.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from cityshift.report.markdown import markdown_table

Row = dict[str, float | str]


def read(dataset: str, table: str) -> pd.DataFrame:
    return pd.read_parquet(Path("results", dataset, "summary", f"{table}.parquet"))


def paired(dataset: str, split: str, method: str, baseline: str) -> Row:
    means = read(dataset, "methods").set_index(["split", "method"])["macro_f1"][split]
    gaps = read(dataset, "comparisons").set_index(["split", "method", "other"])
    gaps = gaps.sort_index().loc[split, method, baseline].set_index("n")
    mean = gaps.loc["mean"]
    return means.to_dict() | {
        "difference": mean["difference"],
        "95%": f"{mean['low']:+.3f} to {mean['high']:+.3f}",
        "worst n": gaps["difference"].drop(["mean", "0"], errors="ignore").min(),
        "verdict": mean["verdict"],
    }


def zero_shot(dataset: str, method: str) -> Row:
    strategies = read(dataset, "zero_shot").set_index("strategy")
    chosen = strategies["chosen"].idxmax()
    scores, gains = strategies["macro_f1"], read(dataset, "scorecard").set_index("strategy")
    unaided = read(dataset, "fewshot").set_index(["method", "n"])["macro_f1"]
    return {
        "chosen": chosen,
        "its score": scores[chosen],
        "over argmax": gains["real_gain"][chosen],
        "under the best": scores.max() - scores[chosen],
        f"{method}, n=0": unaided[method].get(0),
    }


def audit(dataset: str) -> Row:
    table = read(dataset, "source_cv").set_index("scheme")
    return table["macro_f1"].to_dict() | {"range (m)": f"{table['range_m'].iloc[0]:,.0f}"}


def show(title: str, datasets: list[str], row: Callable[[str], Row]) -> None:
    table = pd.DataFrame(map(row, datasets), index=datasets)
    table.loc["mean"] = table.mean(numeric_only=True)
    text = table.map(lambda value: f"{value:.3f}" if isinstance(value, float) else value)
    rows = [[name, *cells] for name, cells in text.replace("nan", "").iterrows()]
    print(f"\n## {title}\n\n{markdown_table(['data set', *table], rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--configfile", nargs=1, action="extend", default=[])
    parser.add_argument("--method", default="cityshift")
    parser.add_argument("--baseline", default="ensemble")
    parser.add_argument("--cores", default=str(os.cpu_count()))
    given = parser.parse_args()

    for dataset in given.datasets:
        command = [sys.executable, "-m", "cityshift", "run", "summary", "--cores", given.cores]
        command += ["--quiet", "rules", "progress", "--config", f"dataset={dataset}"]
        command += ["--configfile", *given.configfile] if given.configfile else []
        subprocess.run(command, check=True, stdout=sys.stderr)

    for split in read(given.datasets[0], "methods")["split"].unique():
        show(
            f"{split.capitalize()} split: {given.method} against {given.baseline}",
            given.datasets,
            lambda dataset, split=split: paired(dataset, split, given.method, given.baseline),
        )
    show("Without shots", given.datasets, lambda dataset: zero_shot(dataset, given.method))
    show("Leakage audit", given.datasets, audit)


if __name__ == "__main__":
    main()
