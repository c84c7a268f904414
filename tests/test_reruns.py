"""Which jobs run again, asked of the real workflow."""

import os
import shutil

import pytest

import cities
from project import outside_summary

PACKAGE = "workflow_scripts/cityshift"
TARGET = "data/target city.csv"
TILTED = "scores/tilted/split=official.npz"


def of_strategy(name):
    return {f"harness/strategies/{name}/cells.npz", f"zero_shot/{name}/confusion.npz"}


def shards(changed):
    return {path for path in changed if path.startswith("fewshot/")}


def shards_of(adapters, cells):
    return {
        f"fewshot/{adapter}/split=official/n={n}/repeat={repeat}.parquet"
        for adapter in adapters
        for n, repeat in cells
    }


def test_nothing_reruns_after_no_change_a_touch_or_the_loss_of_metadata(project):
    assert project.rerun() == set()
    (project.folder / TARGET).touch()
    (project.folder / PACKAGE / "core/metrics.py").touch()
    project.edit(f"{PACKAGE}/strategies/em.py", "argmax(axis=1)", "argmax(1)")  # not in use
    assert project.rerun() == set()
    shutil.rmtree(project.folder / ".snakemake")
    assert project.rerun() == set()


@pytest.mark.parametrize("metadata", ["kept", "deleted"])
def test_a_strategys_setting_reruns_its_scoring_alone(project, metadata):
    if metadata == "deleted":
        shutil.rmtree(project.folder / ".snakemake")
    before = project.table("harness").set_index("strategy")["label"]
    project.set("strategies", "logit_adj_tau0.5", "tau", 30)
    assert outside_summary(project.rerun()) == of_strategy("logit_adj_tau0.5")
    after = project.table("harness").set_index("strategy")["label"]
    assert after.index[after != before].tolist() == ["logit_adj_tau0.5"]


def test_a_strategys_file_reruns_the_strategies_and_methods_that_use_it(project):
    project.edit(f"{PACKAGE}/strategies/logit_adjust.py", "argmax", "argmin")
    expected = of_strategy("logit_adj_tau0.5") | of_strategy("logit_adj_tau1.0") | {TILTED}
    assert outside_summary(project.rerun()) == expected
    assert project.table("methods").set_index("method")["macro_f1"]["tilted"] < 0.2


def test_two_settings_that_swap_values_rerun(project):
    project.set("methods", "tilted", "smoothing", {"spacings": 1, "n_iter": 2})
    project.run("summary")
    project.set("methods", "tilted", "smoothing", {"spacings": 2, "n_iter": 1})
    assert outside_summary(project.rerun()) == {TILTED}


@pytest.mark.parametrize("module", ["adapters/prototypes.py", "models/class_means.py"])
def test_an_adapter_or_a_module_that_it_imports_reruns_its_shards_and_what_follows(project, module):
    project.edit(f"{PACKAGE}/{module}", "import numpy as np", "import numpy as np  # edited")
    assert outside_summary(project.rerun()) == {
        "contexts/prototypes/context.npz",
        "scores/prototypes/split=official.npz",
        *shards_of(["prototypes"], [(0, 0), (5, 0), (5, 1)]),
    }


def test_more_repeats_or_another_n_make_only_new_shards_and_fewer_count_for_less(project):
    before, adapters = project.table("fewshot"), ["prototypes", "source_only"]
    project.set("protocol", "repeats", 3)
    project.set("protocol", "shots", [5, 8])
    changed = project.rerun()
    assert shards(changed) == shards_of(adapters, [(5, 2), (8, 0), (8, 1), (8, 2)])
    assert {path.split("/")[0] for path in changed} == {"draws", "fewshot", "scores", "summary"}

    project.set("protocol", "repeats", 2)
    project.set("protocol", "shots", [5])
    project.set("methods", "tilted", None)
    assert shards(project.rerun()) == set()
    assert project.table("fewshot").equals(before[before["method"] == "prototypes"])


def test_an_input_replaced_by_an_older_file_reruns_all_that_depends_on_it(project):
    before = project.numbers()
    cities.city(2, shift=0.5).to_csv(project.folder / TARGET, index=False)
    os.utime(project.folder / TARGET, (1e9, 1e9))
    changed = project.rerun()
    assert changed >= {
        *before,
        "features/target.parquet",
        "model/target.npz",
        "harness/regimes.npz",
    }
    assert project.numbers()["summary/draws.csv"] != before["summary/draws.csv"]


def test_a_job_that_failed_once_leaves_no_stale_summary(project):
    (project.folder / "flaky.py").write_text(
        "from pathlib import Path\n"
        "def create(source, labels, target, shots, shot_labels):\n"
        "    assert not Path('outage').exists(), 'the licence server is down'\n"
        "    return lambda x: [[1.0, 0.0, 0.0]] * len(x)\n"
    )
    project.set("adapters", "prototypes", {"kind": "model_create", "function": "flaky.py:create"})
    (project.folder / "outage").touch()
    console = project.run("summary", fails=True).stderr
    ending = console[console.rindex("cityshift: ") :]
    assert "the licence server is down" in ending and "logs/tiny/adapt_draws/prototypes/" in ending

    (project.folder / "outage").unlink()
    project.run("summary")
    assert project.table("methods").set_index("method")["macro_f1"]["prototypes"] < 0.2


@pytest.mark.parametrize("damage", ["deleted", "truncated"])
def test_a_damaged_shard_is_made_again(project, damage):
    before = project.numbers()
    shard = project.results / "fewshot/prototypes/split=official/n=5/repeat=1.parquet"
    shard.unlink() if damage == "deleted" else os.truncate(shard, 200)
    assert shards(project.rerun()) == shards_of(["prototypes"], [(5, 0), (5, 1)])
    assert project.numbers() == before


def test_only_methods_that_ask_for_the_verdict_follow_it(project):
    method = {"adapter": "source_only", "strategy": "chosen", "smoothing": "chosen"}
    project.set("methods", "follower", method)
    follower = "scores/follower/split=official.npz"
    assert outside_summary(project.rerun()) == {follower}
    project.set("strategies", "logit_adj_tau0.5", "tau", 0.6)
    assert outside_summary(project.rerun()) == of_strategy("logit_adj_tau0.5") | {follower}
