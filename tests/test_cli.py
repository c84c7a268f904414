import re
import subprocess
import sys

import pytest
import yaml

from cityshift import cli
from project import ROOT, SHIPPED


def cityshift(*arguments, cwd):
    command = [sys.executable, "-m", "cityshift", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_init_writes_every_default_as_a_comment_and_never_overwrites(tmp_path):
    assert not cityshift("init", "new", cwd=tmp_path).returncode
    text = (tmp_path / "new/config.yaml").read_text()
    assert yaml.safe_load(text) == {"dataset": None}
    assert yaml.safe_load(re.sub("(?m)^# ", "", text[text.index("dataset: null") :])) == SHIPPED

    (tmp_path / "new/config.yaml").write_text("mine")
    assert "already exists" in cityshift("init", "new", cwd=tmp_path).stderr
    assert (tmp_path / "new/config.yaml").read_text() == "mine"


@pytest.mark.workflow
def test_run_reads_the_folders_config_and_says_that_the_default_is_simulated(tmp_path):
    (tmp_path / "config.yaml").write_text("protocol: {shots: [7], repeats: 1}")
    done = cityshift("run", "--dry-run", "--cores", "1", cwd=tmp_path)
    plan = done.stdout + done.stderr
    assert not done.returncode and "SIMULATED" in plan
    assert "results/simulated/fewshot/cityshift/split=district/n=7/repeat=0.parquet" in plan
    assert "n=25" not in plan


def test_help_names_the_targets_and_version_works(tmp_path):
    for words in (["--help"], ["run", "--help"]):
        assert {"summary", "predict", "suggest"} < set(
            cityshift(*words, cwd=tmp_path).stdout.split()
        )
    assert re.fullmatch(r"cityshift \d+\.\d+\S*\n", cityshift("--version", cwd=tmp_path).stdout)


def test_a_shipped_profile_never_replaces_the_users_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    assert cli.profile_named("slurm") == str(ROOT / "profiles/slurm")
    assert cli.profile_named("profils/slurm") == "profils/slurm"
    (tmp_path / "home/snakemake/slurm").mkdir(parents=True)
    (tmp_path / "home/snakemake/slurm/config.yaml").touch()
    assert cli.profile_named("slurm") == "slurm"


def test_native_windows_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "argv", ["cityshift", "run"])
    with pytest.raises(SystemExit, match="WSL"):
        cli.main()
