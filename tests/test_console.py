"""What a run prints."""

import os
import pty
import subprocess
import termios

import pytest

from project import Project


def test_a_piped_run_prints_a_line_per_stage_and_ends_with_the_answer_and_its_path(finished):
    progress = finished.console.splitlines()
    assert len(progress) + len(finished.output.splitlines()) < 50
    assert sum("Fitting the source model" in line for line in progress) == 1
    assert finished.output.endswith("To open:\n  results/tiny/summary/summary.md\n")
    (log,) = finished.folder.glob(".snakemake/log/*.log")
    assert "rule fit_fold:" in log.read_text() and "rule fit_fold:" not in finished.console


def test_a_terminal_gets_a_bar_with_the_time_left_and_verbose_gets_snakemakes_output(project):
    project.set("strategies", "logit_adj_tau0.5", "tau", 0.6)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    subprocess.run(project.command("summary"), cwd=project.folder, stderr=terminal, check=True)
    assert "so far" in (shown := os.read(screen, 2**16).decode()) and " left" in shown

    project.set("strategies", "logit_adj_tau0.5", "tau", 0.7)
    cells = "results/tiny/harness/strategies/logit_adj_tau0.5/cells.npz"
    assert "rule score_harness:" in project.run(cells, "--verbose").stderr


@pytest.mark.workflow
def test_storage_without_a_shared_folder_is_refused_in_words(tmp_path):
    fresh = Project.create(tmp_path / "fresh")
    console = fresh.run("--shared-fs-usage", "persistence", "--dry-run", fails=True)
    assert "storage" in (console.stdout + console.stderr).lower()
    assert "KeyError" not in console.stderr
