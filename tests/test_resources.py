"""What jobs ask of a cluster or a laptop, and how the generic profile reads their state."""

import os
import subprocess

import pytest
import yaml

from cityshift import InputError
from cityshift.workflow import resources
from cityshift.workflow.support import check_support
from project import ROOT


def test_a_folder_counts_for_what_it_holds_and_a_retry_doubles_the_request(tmp_path):
    (tmp_path / "year=1").mkdir()
    (tmp_path / "year=1/part.parquet").write_bytes(bytes(3 * 2**20))
    inputs = [str(tmp_path), "not made yet"]
    assert [resources.request(500, 20, inputs, attempt) for attempt in (1, 2)] == [560, 1120]


@pytest.mark.parametrize(
    ("processors", "memory_mb", "at_once"), [(4, 64_000, 4), (16, 2_500, 4), (32, 64_000, 16)]
)
def test_sixteen_cores_run_only_the_jobs_that_fit(monkeypatch, processors, memory_mb, at_once):
    monkeypatch.setattr(resources, "_machine", lambda: (processors, memory_mb))
    assert 16 // resources.cores_to_claim(16, []) == at_once


def test_a_storage_provider_is_refused_with_a_remedy():
    with pytest.raises(InputError, match="Remove --default-storage-provider"):
        check_support(shared_folder=False)


@pytest.mark.parametrize(
    ("squeue", "status"),
    [
        ("echo COMPLETED", "success"),
        ("echo RUNNING", "running"),
        ("echo OUT_OF_MEMORY", "failed"),
        ("true", "failed"),
        ("echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1", "failed"),
        ("echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1", "running"),
        ("exit 1", "running"),
    ],
)
def test_a_scheduler_that_does_not_answer_fails_no_job(tmp_path, squeue, status):
    (tmp_path / "squeue").write_text(f"#!/bin/sh\n{squeue}\n")
    (tmp_path / "squeue").chmod(0o755)
    profile = yaml.safe_load((ROOT / "profiles/cluster/config.yaml").read_text())
    command = f"{profile['cluster-generic-status-cmd']} 12"
    assert len(command) < 255  # Snakemake first tries it as a file name
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert subprocess.check_output(command, shell=True, text=True, env=path).strip() == status
