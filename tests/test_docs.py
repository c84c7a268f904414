"""The examples in the docs, run as they are written, with smaller settings laid under them."""

import re
import shlex
import subprocess

import pandas as pd
import pytest
import yaml

import cities
from project import ROOT, SHIPPED, TINY, Project

TARGET = cities.city(1, shift=0.5)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def write_cities(folder):
    (folder / "data").mkdir(exist_ok=True)
    cities.city(0).assign(year=1990).to_parquet(folder / "data/source.parquet")
    TARGET.assign(year=1990).to_csv(folder / "data/target.csv", index=False)
    TARGET.drop(columns="label").to_csv(folder / "data/unlabelled.csv", index=False)


def test_the_python_example(tmp_path, monkeypatch):
    write_cities(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(blocks("python.md", "python")[0], names := {})
    assert names["scores"]["n"].tolist() == [5, 25] and names["scores"]["macro_f1"].min() > 0.6


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A folder with every file of the how-tos, and a way to run their commands by number."""
    project = Project.create(tmp_path_factory.mktemp("docs") / "project")
    write_cities(project.folder)
    for text in blocks("how-to.md", "yaml") + blocks("how-to.md", "python"):
        (project.folder / text.splitlines()[0].removeprefix("# ")).write_text(text)
    methods = dict.fromkeys(set(SHIPPED["methods"]) - {"cityshift"})
    (project.folder / "mine.yaml").write_text(
        yaml.safe_dump(TINY | {"dataset": "mine", "methods": methods})
    )

    def run(number):
        words = shlex.split(blocks("how-to.md", "sh")[number])
        words.insert(words.index("--configfile") + 1, "mine.yaml")
        command = [*project.command()[:3], *words[1:], "--quiet", "rules"]
        before = project.times()
        done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
        assert not done.returncode, done.stderr[-3000:]
        return {path for path, time in project.times().items() if before.get(path) != time}

    run(0)
    return project, run


def test_my_own_cities(reader):
    project, _ = reader
    assert "cityshift" in project.read("results/mine/report.html")
    assert project.table("methods")["macro_f1"].item() > 0.6


def test_my_own_strategy(reader):
    project, run = reader
    run(1)
    assert "cautious" in set(project.table("harness")["strategy"])
    project.edit("cautious.py", "+= margin", "-= margin")
    changed = {path for path in run(1) if not path.startswith("summary/")}
    assert len(changed) == 3 and all("cautious" in path for path in changed)


def test_my_own_model(reader):
    project, run = reader
    assert all("my_model" in path or path.startswith("summary/") for path in run(2))
    assert project.table("methods").set_index("method")["macro_f1"]["my_model"] > 0.5
    run(3)
    assert project.read("results/mine/model/source.txt").startswith("RandomForestClassifier(")


def test_map_an_unlabelled_city(reader):
    project, run = reader
    run(4)
    asked = pd.read_csv(project.results / "suggest/next.csv")
    truth = TARGET.set_index("id")["label"]
    asked.assign(label=truth[asked["id"]].to_numpy()).to_csv(
        project.folder / "data/round1.csv", index=False
    )
    assert all(path.startswith(("predict/", "suggest/", "summary/", "report")) for path in run(5))
    mapped = pd.read_csv(project.results / "predict/target.csv").set_index("id")["label"]
    assert (mapped == truth).mean() > 0.75
    assert set(pd.read_csv(project.results / "suggest/next.csv")["id"]).isdisjoint(asked["id"])
    assert "Estimated macro F1" in project.read("results/mine/predict/quality.md")
