"""`predict`, `suggest` and the challenge's submission, through the workflow."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import cities
import cityshift
from cityshift.adapters import Shots
from cityshift.api.labels import encode
from cityshift.config.landsat import Simulation
from cityshift.mapping.quality import estimate_quality
from cityshift.protocol.adapting import Adapter
from cityshift.report.contents import table_names
from cityshift.simulate.files import write_city
from project import Project

TARGET = cities.city(1, shift=0.5)


def test_predict_gives_a_draws_probabilities_whatever_other_labels_the_target_holds(project):
    project.set(
        "methods",
        dict.fromkeys(("source_only", "nearest_shot", "prototypes", "shots_only", "ensemble")),
    )
    project.run("summary")
    shard = pd.read_parquet(
        project.results / "fewshot/cityshift/split=official/n=5/repeat=1.parquet"
    )
    TARGET[shard["shot"]][::-1].to_csv(
        project.folder / "data/shots.csv", columns=["id", "label"], index=False
    )
    project.set("datasets", "tiny", "labels", "data/shots.csv")
    assert all(path.startswith("predict/") for path in project.rerun("predict"))
    mapped = pd.read_parquet(project.results / "predict/target.parquet")
    assert_frame_equal(mapped.filter(like="p_"), shard.filter(like="p_"), check_exact=True)

    TARGET.drop(columns="label").to_csv(project.folder / "data/target city.csv", index=False)
    printed = project.run().stdout
    assert_frame_equal(
        pd.read_parquet(project.results / "predict/target.parquet"), mapped, check_exact=True
    )
    assert "The target has no labels" in printed and (project.results / "report.html").exists()
    tables = {path.stem for path in project.results.glob("summary/*.csv")}
    assert tables == set(table_names(scorable=False))  # no score of the earlier target is left

    suggested = project.results / "suggest/next.csv"
    typed = suggested.read_text() + "r0000,0,0,old\n"
    suggested.write_text(typed)
    project.set("suggest", "count", 7)
    project.run("suggest")
    assert len(pd.read_csv(suggested)) == 7
    assert [path.read_text() for path in suggested.parent.glob("next.edited-*.csv")] == [typed]


def test_the_quality_estimate_is_near_the_maps_real_score(study):
    truth, adapter = encode(TARGET["label"]), Adapter.named({"kind": "shots_only"})
    context, rows = (
        adapter.prepare(study.transfer),
        TARGET.sample(150, random_state=0).index.to_numpy(),
    )
    shots = Shots(rows, truth.codes[rows], truth.classes)
    p = adapter.adapt(context, shots)
    score, low, high = estimate_quality(
        lambda given: adapter.adapt(context, given), lambda p: p.values.argmax(axis=1), shots, p
    )
    real = cityshift.macro_f1(truth.codes, p.values.argmax(axis=1))
    assert low < real < high and score == pytest.approx(real, abs=0.08) and high - low < 0.2


def test_hidden_test_pixels_get_a_submission_for_the_source_and_each_n(tmp_path):
    project, hidden = Project.create(tmp_path / "challenge"), {}
    for role in ("source", "target"):
        write_city(tmp_path / "whole.parquet", role, Simulation(size=0.02))
        whole = pd.read_parquet(tmp_path / "whole.parquet")
        part = (whole["px_key"] + whole["py_key"]) % 4
        whole[part < 3].to_parquet(project.folder / f"data/{role}.parquet")
        test = whole[part > 1].drop(columns=["weighted_mean_year", "coverage"])  # they overlap
        test.to_parquet(project.folder / f"data/{role}_test.parquet")
        hidden[role] = sorted(set(zip(test["px_key"], test["py_key"], strict=True)))
    files = {
        role: {"path": f"data/{role}.parquet", "test": f"data/{role}_test.parquet"}
        for role in hidden
    }
    project.set("datasets", "tiny", {"format": "landsat", "features": "starter", **files})
    project.set("predict", "method", "prototypes")
    project.set("datasets", "tiny", "cities", {"Amsterdam": {"edges": [1945]}})
    assert "same number of `edges`" in project.run("predict", fails=True).stderr
    project.set("datasets", "tiny", "cities", None)
    project.run("predict")
    for role, name in (("source", "source.csv"), ("target", "target_n=5.csv")):
        submission = pd.read_csv(project.results / "predict/submission" / name)
        assert list(submission) == ["px_key", "py_key", "pred_class"]
        assert list(zip(submission["px_key"], submission["py_key"], strict=True)) == hidden[role]
        assert (
            submission["pred_class"].nunique() > 1 and submission["pred_class"].between(1, 4).all()
        )
