"""Time every feature through Snakemake and the Python API, beside baselines from the same run.

    python benchmarks/speed.py [--sizes 0.1 1] [--only run edits variants mapping api cores]

The cities are simulated, from a seed that nothing was tuned on. Size 1 is that of the real files.
Run it on an otherwise idle machine.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

import cityshift
from cityshift.api.settings import configured
from cityshift.report.markdown import markdown_table
from plain_loop import plain_loop
from timing import Cost, cpu_of, import_seconds, longest_chain, measure, reference_fit, run

Rows = Iterator[tuple[str, str, str]]
"""What was measured, the figure, and the figure against its baseline."""
SEED = 2027
DEFAULTS = configured()
PLAIN_REPEATS = 2
"""The plain loop runs this many repeats of each n, and its time is scaled to all of them."""


@dataclass(frozen=True)
class Bench:
    """A folder after one whole run, and what that run cost."""

    folder: Path
    config: dict[str, Any]
    whole: Cost
    imports: float
    reference: float

    @property
    def results(self) -> Path:
        return self.folder / "results/simulated_bench"

    def run(self, *targets: str, cores: int = 2, **changes: Any) -> Cost:
        return run(self.folder, self.config | changes, *targets, cores=cores)

    def clear(self, *stages: str) -> None:
        for stage in stages:
            shutil.rmtree(self.results / stage, ignore_errors=True)


def start(folder: Path, size: float, reference: float) -> Bench:
    simulation = {"size": size, "seed": SEED}
    dataset = {"format": "landsat", "simulate": simulation, "block_m": 2000 if size > 0.5 else 1000}
    config = {"dataset": "simulated_bench", "datasets": {"simulated_bench": dataset}}
    folder.mkdir(parents=True)
    run(folder, config, *(f"results/simulated_bench/raw/{c}.parquet" for c in ("source", "target")))
    shutil.rmtree(folder / "logs")
    whole = run(folder, config, env={"PYTHONPROFILEIMPORTTIME": "1"})
    return Bench(folder, config, whole, import_seconds(folder), reference)


def whole_run(bench: Bench) -> Rows:
    whole, (chain, work) = bench.whole, longest_chain(bench.folder)
    stored = sum(path.stat().st_size for path in bench.results.rglob("*") if path.is_file())
    yield (
        "whole run, raw files to report",
        f"{whole.cpu:.0f} s",
        f"{whole.cpu / bench.reference:.0f} reference fits",
    )
    yield "- wall time on 2 cores", f"{whole.wall:.0f} s", f"{whole.cpu / whole.wall / 2:.0%} busy"
    yield (
        "- start-up and imports",
        f"{bench.imports:.0f} s",
        f"{bench.imports / whole.cpu:.0%} of the CPU",
    )
    yield "- longest chain of jobs", f"{chain:.0f} s", f"1/{work / chain:.1f} of the work"
    yield "- memory", f"{whole.peak_gb:.1f} GB", f"largest job {whole.job_gb:.1f} GB"
    yield "- results on disk", f"{stored / 1e9:.2f} GB", ""


def edits(bench: Bench) -> Rows:
    empty = bench.folder / "empty"
    empty.mkdir()
    (empty / "Snakefile").write_text("rule all:\n    input: []\n")
    bare = min(measure([sys.executable, "-m", "snakemake", "-c1"], empty).cpu for _ in range(3))
    idle = min(bench.run().cpu for _ in range(3))
    yield "nothing to do", f"{idle:.1f} s", f"{idle / bare:.1f} × an empty workflow"
    edit = bench.run("summary", strategies={"tau0.5_then_plugin": {"tau": 0.6}}).cpu
    yield (
        "edit a strategy, make summary",
        f"{edit:.1f} s",
        f"{edit / bench.whole.cpu:.1%} of the run",
    )
    bench.run("summary")


def variants(bench: Bench) -> Rows:
    """Five n and twenty repeats on the official split, smoothed, from a fitted source model."""
    protocol, plain = DEFAULTS.protocol, {}
    for adapter in ("recalibrate", "ensemble"):
        once = cpu_of(plain_loop, bench.results, adapter, protocol.shots[:1], 1)[0]
        more, score = cpu_of(plain_loop, bench.results, adapter, protocol.shots, PLAIN_REPEATS)
        each = (more - once) / (len(protocol.shots) * PLAIN_REPEATS - 1)
        plain[adapter] = once + each * (len(protocol.shots) * protocol.repeats - 1)
        yield f"{adapter}, plain loop", f"{plain[adapter]:.0f} s", f"macro F1 {score:.3f}"

    def through_python(adapter: str) -> float:
        study, labels = cityshift.load_study(bench.results)
        table = cityshift.evaluate_protocol(study, labels, adapter, smoothing={}, progress=False)
        return table["macro_f1"][table["n"] > 0].mean()

    for adapter, baseline in (("recalibrate", "recalibrate"), ("cityshift", "ensemble")):
        against = f"× faster than plain {baseline}"
        cpu, score = cpu_of(through_python, adapter)
        yield (
            f"{adapter}, Python API",
            f"{cpu:.1f} s",
            f"{plain[baseline] / cpu:.0f} {against}; macro F1 {score:.3f}",
        )
        methods = dict.fromkeys(DEFAULTS.methods) | {adapter: {"adapter": adapter, "smoothing": {}}}
        for case, shared in ((", Snakemake", ["draws"]), (", Snakemake, draws at hand", [])):
            bench.clear(*shared, f"contexts/{adapter}", f"fewshot/{adapter}", f"scores/{adapter}")
            cpu = bench.run("summary", methods=methods, protocol={"splits": ["official"]}).cpu
            yield adapter + case, f"{cpu:.1f} s", f"{plain[baseline] / cpu:.1f} {against}"


def mapping(bench: Bench) -> Rows:
    study, labels = cityshift.load_study(bench.results)
    table = pd.DataFrame({"id": study.transfer.target.ids, "label": labels})
    table.sample(200, random_state=SEED).to_csv(bench.folder / "labels.csv", index=False)
    datasets = {name: d | {"labels": "labels.csv"} for name, d in bench.config["datasets"].items()}
    for target in ("predict", "suggest"):
        yield f"{target} from 200 labels", f"{bench.run(target, datasets=datasets).cpu:.1f} s", ""
    yield "crops", f"{bench.run('crops').cpu:.1f} s", ""


def api(bench: Bench) -> Rows:
    transfer = cityshift.load_study(bench.results)[0].transfer
    source, target = transfer.source, transfer.target
    cities = source.features, transfer.source_labels, source.xy, target.features, target.xy
    plain = {"alignment": {"neighbours": []}}
    cpu, study = cpu_of(cityshift.fit_study, *cities, config=plain, progress=False)
    yield "fit_study", f"{cpu:.1f} s", f"{cpu / bench.reference:.1f} reference fits"
    yield "shift_harness", f"{cpu_of(cityshift.shift_harness, study, progress=False)[0]:.1f} s", ""


def cores(bench: Bench) -> Rows:
    bench.clear(*(path.name for path in bench.results.iterdir() if path.name != "raw"))
    many = bench.run(cores=16)
    yield (
        "whole run, --cores 16",
        f"{many.wall:.0f} s wall",
        f"{many.wall / bench.whole.wall:.2f} × --cores 2; {many.peak_gb:.1f} GB",
    )


PARTS = {
    "run": whole_run,
    "edits": edits,
    "mapping": mapping,
    "api": api,
    "variants": variants,
    "cores": cores,
}


@threadpool_limits.wrap(1)
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=float, default=[0.1, 1.0])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--folder", type=Path, help="keep the runs here")
    given = parser.parse_args()
    reference = reference_fit()
    print(f"Simulated data. CPU seconds unless marked; a reference fit takes {reference:.1f} s.")
    with tempfile.TemporaryDirectory() as scratch:
        for size in given.sizes:
            bench = start(
                (given.folder or Path(scratch)).resolve() / f"size{size:g}", size, reference
            )
            rows = [
                row for name, part in PARTS.items() if name in given.only for row in part(bench)
            ]
            print(f"\n{markdown_table([f'size {size:g}', 'figure', 'against'], rows)}", flush=True)


if __name__ == "__main__":
    main()
