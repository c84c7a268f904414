"""What each setting of `alignment` does to the source model and to `cityshift`.

    python benchmarks/alignment.py results/NAME [results/NAME ...]

Each folder is a finished run, whose features are aligned and fitted again for every setting.
The fits see only the source's labelled rows.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import cityshift
from variants import print_table, summarise

VARIANTS: dict[str, dict[str, Any]] = {
    "scale: false": {"scale": False},
    "neighbours: []": {"neighbours": []},
    "coral_rounds: 2": {"coral_rounds": 2},
}


def measure(folder: Path, repeats: int, settings: list[str]) -> pd.DataFrame:
    finished, labels = cityshift.load_study(folder)
    given = finished.transfer
    source_labels = np.array(given.predicted.classes)[given.source_labels]
    # Landsat features bring their own neighbour means, and the workflow adds none.
    base = {"neighbours": []} if given.target_aligned.shape == given.target.features.shape else {}
    studies = {"default": finished}
    for name, variant in VARIANTS.items():
        if not variant.keys() & settings:
            continue
        if variant == base:
            studies[name] = finished
            continue
        refitted = cityshift.fit_study(
            given.source.features,
            source_labels,
            given.source.xy,
            given.target.features,
            given.target.xy,
            source_groups=given.source.groups,
            source_cities=given.source.cities,
            target_groups=given.target.groups,
            classes=given.predicted.classes,
            block_m=finished.setup.block_m,
            config={"alignment": base | variant},
            progress=False,
        )
        studies[name] = replace(finished, transfer=refitted.transfer)  # the same draws for all
    rows = {}
    for name, study in studies.items():
        alone = cityshift.decide(study.transfer.predicted, "logit_adj_tau1.0")
        rows[name] = {"source model alone": cityshift.macro_f1(labels, alone)}
        rows[name] |= summarise(study, labels, {"kind": "cityshift"}, "plugin", repeats)
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    every = [key for variant in VARIANTS.values() for key in variant]
    parser.add_argument("--settings", nargs="+", choices=every, default=every)
    args = parser.parse_args()
    scores = pd.concat(
        {folder.name: measure(folder, args.repeats, args.settings) for folder in args.folders}
    )
    for column in scores:
        table = scores[column].unstack(0, sort=False)
        print_table(f"{column}: macro F1", table.assign(mean=table.mean(axis=1)))


if __name__ == "__main__":
    main()
