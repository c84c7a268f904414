"""The examples in the docs, run as they are written, with smaller settings laid under them."""

import re
import shlex
import subprocess
import sys

import geopandas as gpd
import pandas as pd
import pytest
import shapely
import yaml

import cities
import cityshift
from project import ROOT, SHIPPED, TINY, Project

TARGET = cities.city(1, shift=0.5)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def write_cities(folder):
    (folder / "data").mkdir(exist_ok=True)
    cities.city(0).assign(year=1990).to_parquet(folder / "data/source.parquet")
    TARGET.assign(year=1990).to_csv(folder / "data/target.csv", index=False)


def test_the_python_example(tmp_path, monkeypatch):
    write_cities(tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(blocks("python.md", "python")[0], names := {})
    assert names["scores"]["n"].tolist() == [5, 25] and names["scores"]["macro_f1"].min() > 0.6


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A folder with every file of the recipes, and a way to run their commands by number."""
    project = Project.create(tmp_path_factory.mktemp("docs") / "project")
    write_cities(project.folder)
    for text in blocks("own-methods.md", "yaml") + blocks("own-methods.md", "python"):
        (project.folder / text.splitlines()[0].removeprefix("# ")).write_text(text)
    methods = dict.fromkeys(set(SHIPPED["methods"]) - {"cityshift"})
    (project.folder / "mine.yaml").write_text(
        yaml.safe_dump(TINY | {"dataset": "mine", "methods": methods})
    )

    def run(number):
        words = shlex.split(blocks("own-methods.md", "sh")[number])
        words.insert(words.index("--configfile") + 1, "mine.yaml")
        command = [*project.command()[:3], *words[1:], "--quiet", "rules"]
        before = project.times()
        done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
        assert not done.returncode, done.stderr[-3000:]
        return {path for path, time in project.times().items() if before.get(path) != time}

    run(0)
    return project, run


@pytest.mark.workflow
def test_my_own_cities(reader):
    project, _ = reader
    assert "cityshift" in project.read("results/mine/report.html")
    assert project.table("methods")["macro_f1"].item() > 0.6


@pytest.mark.workflow
def test_my_own_strategy(reader):
    project, run = reader
    run(1)
    assert "cautious" in set(project.table("harness")["strategy"])
    project.edit("cautious.py", "+= margin", "-= margin")
    changed = {path for path in run(1) if not path.startswith("summary/")}
    assert len(changed) == 3 and all("cautious" in path for path in changed)


@pytest.mark.workflow
def test_my_own_model(reader):
    project, run = reader
    assert all("my_model" in path or path.startswith("summary/") for path in run(2))
    assert project.table("methods").set_index("method")["macro_f1"]["my_model"] > 0.5
    run(3)
    assert project.read("results/mine/model/source.txt").startswith("RandomForestClassifier(")


def write_town(path, seed, dated):
    """Footprints whose size hints at their era. Returns each one's year."""
    table = cities.city(seed, classes=[1930, 1960, 1990, 2010])
    side = 8 + (table["label"] - 1930) / 10 + table["a"].fillna(0).clip(-2, 2)
    shapes = shapely.box(table["x"], table["y"], table["x"] + side, table["y"] + 9)
    town = gpd.GeoDataFrame({"id": table["id"], "year": table["label"]}, geometry=shapes, crs=25830)
    town.drop(columns=[] if dated else "year").to_file(path)
    return town.set_index("id")["year"]


@pytest.mark.workflow
def test_the_how_to_from_footprints_to_a_checked_map(tmp_path):
    (tmp_path / "data").mkdir()
    write_town(tmp_path / "data/dated_town.gpkg", 0, dated=True)
    years = write_town(tmp_path / "data/my_town.gpkg", 1, dated=False)
    results, config = tmp_path / "results/mine", tmp_path / "config.yaml"
    commands = [shlex.split(line) for line in blocks("how-to.md", "sh")]
    shown, one_round, _, checks, without_source = blocks("how-to.md", "yaml")

    def run(words):
        done = subprocess.run([sys.executable, "-m", *words], cwd=tmp_path, capture_output=True)
        assert not done.returncode, done.stderr.decode()[-3000:]

    def fill_in(form, copy):
        asked = pd.read_csv(results / "suggest" / form)
        asked.assign(label=years[asked["id"]].to_numpy()).to_csv(tmp_path / copy, index=False)
        return set(asked["id"])

    run(commands[0])
    written = config.read_text()
    assert yaml.safe_load(written) == yaml.safe_load(shown)
    assert yaml.safe_load(without_source)["datasets"]["mine"].items() < (
        yaml.safe_load(shown)["datasets"]["mine"].items()
    )
    config.write_text(written := yaml.safe_dump(cities.QUICK) + written)
    run(commands[1])
    assert "cannot be estimated yet" in (results / "report.html").read_text()

    labelled = fill_in("next.csv", "data/round1.csv")
    config.write_text(written + one_round)
    run(commands[2])
    assert "Estimated macro F1" in (results / "report.html").read_text()
    assert labelled.isdisjoint(fill_in("next.csv", "data/round2.csv"))

    fill_in("check.csv", "data/check.csv")
    config.write_text(written + one_round + checks)
    run(commands[3])
    page, mapped = (
        (results / "report.html").read_text(),
        gpd.read_file(results / "predict/target.gpkg", layer="target"),
    )
    assert "Checked macro F1" in page and "1946-1984" in page and "class 2" not in page
    assert set(mapped["id"][mapped["observed"]]) == labelled
    eras = years[mapped["id"]].rank(method="dense").to_numpy()
    claim = pd.read_csv(results / "predict/accuracy.csv").iloc[0]
    assert claim["basis"] == "checks"
    assert claim["estimate"] == pytest.approx(
        cityshift.macro_f1(eras, mapped["label"].astype(float)), abs=0.1
    )
