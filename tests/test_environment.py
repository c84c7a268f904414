"""The conda environment offers the jobs what pyproject.toml does."""

import tomllib

import yaml

from project import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ENVIRONMENT = yaml.safe_load((ROOT / "envs/cityshift.yaml").read_text())


def test_the_environment_names_each_dependency_of_the_jobs_with_the_same_bounds():
    # Snakemake lends itself to its jobs, and conda-forge's plain `matplotlib` would bring Qt.
    needed = [need for need in PROJECT["dependencies"] if not need.startswith("snakemake")]
    needed = [need.replace("matplotlib", "matplotlib-base") for need in needed]
    *from_conda, last = ENVIRONMENT["dependencies"]
    offered = [offer.replace(" ", "") for offer in [*from_conda, *last["pip"]]]
    assert sorted(offered) == sorted([f"python{PROJECT['requires-python']}", "pip", *needed])


def test_conda_forge_is_the_only_channel():
    assert ENVIRONMENT["channels"] == ["conda-forge"]
