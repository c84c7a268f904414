"""Nothing that the user has put among the results is lost."""

from pathlib import Path

from cityshift.workflow.checksums import Checksums
from cityshift.workflow.safekeeping import replace_form

NEXT = "results/tiny/suggest/next.csv"


def snapshot(folder):
    caches = {"__pycache__", "iocache"}  # Python's and Snakemake's own
    files = (p for p in folder.rglob("*") if p.is_file() and caches.isdisjoint(p.parts))
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_a_form_is_kept_if_it_was_filled_in_at_any_time_before_its_replacement(tmp_path):
    form, draft, checksums = tmp_path / "next.csv", tmp_path / "draft", Checksums()
    form.write_text("first")
    written = checksums.of(str(form))
    draft.write_text("second")
    replace_form(draft, form, written, checksums)
    assert list(tmp_path.iterdir()) == [form]

    written = checksums.of(str(form))
    draft.write_text("third")
    form.write_text("typed while the job ran")
    replace_form(draft, form, written, checksums)
    assert sorted(map(Path.read_text, tmp_path.iterdir())) == ["third", "typed while the job ran"]
    assert form.read_text() == "third"


def test_a_dry_run_changes_nothing_and_a_run_deletes_only_its_own(project):
    own = [project.results / name for name in ("mine.parquet", "summary/notes.npz")]
    for path in own:
        path.write_text("no footer")
    table = project.results / "summary/fewshot.csv"
    table.write_text("with my remarks")
    before = snapshot(project.folder)
    assert "rule summarise_run" in project.dry_run("summary")
    assert snapshot(project.folder) == before

    assert "is kept as" in project.run("summary").stderr
    assert [path.read_text() for path in own] == ["no footer"] * 2
    assert [p.read_text() for p in table.parent.glob("fewshot.edited-*")] == ["with my remarks"]
    assert table.read_text().startswith("dataset,")


def test_typed_labels_outlive_the_deletion_of_all_output(project):
    project.run("suggest")
    typed = project.read(NEXT) + "r0000,0,0,old\n"
    (project.folder / NEXT).write_text(typed)
    project.run("suggest", "--delete-all-output")
    assert not list(project.results.glob("model/*.npz")) and project.read(NEXT) == typed
