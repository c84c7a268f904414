"""Which edits change the fingerprint of a job's code."""

import os
import sys

import pytest

from cityshift.config.plugins import Reference
from cityshift.workflow import identity
from cityshift.workflow.checksums import Checksums
from cityshift.workflow.identity import SCRIPTS, code_hash, files_of_module


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return tmp_path


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def fingerprint(reference):
    return code_hash(files_of_module(reference), Checksums())


@pytest.mark.parametrize(
    ("reference", "files"),
    [
        ("own.py", {"own.py": "import os, helper as h", "helper.py": "K = 1"}),
        ("own.py", {"own.py": "def f():\n    x = 1; from helper import K", "helper.py": "K = 1"}),
        (
            "own.py",
            {"own.py": "from a import \\\n b", "a/b.py": "from .c import *", "a/c.py": "K = 1"},
        ),
        ("one.rule", {"one/rule.py": "from . import K", "one/__init__.py": "K = 1"}),
        ("two.rule", {"two/rule.py": "", "two/__init__.py": "K = 1"}),
        (
            "src/p/r.py",
            {"src/p/__init__.py": "", "src/p/r.py": "import p.k", "src/p/k.py": "K = 1"},
        ),
        ("own.py", {"own.py": "from lab.tools import K", "src/lab/tools.py": "K = 1"}),
    ],
)
def test_an_edit_of_anything_that_is_imported_is_seen_even_under_the_old_time(
    folder, reference, files
):
    write(folder, files)
    sys.path.append(str(folder / "src"))  # as an editable install does
    before, edited = fingerprint(reference), folder / list(files)[-1]
    times = edited.stat()
    edited.write_text("K = 2")
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert fingerprint(reference) != before


def test_what_is_not_imported_or_only_moved_changes_nothing(folder, monkeypatch):
    files = {
        "own.py": '"""\nimport notes\n"""\nimport helper, numpy',
        "helper.py": "",
        "notes.py": "",
    }
    write(folder / "a", files)
    write(folder / "b", files | {"notes.py": "K = 2"})
    assert fingerprint("a/own.py") == fingerprint("b/own.py")


def test_a_file_in_a_package_can_import_from_that_package(folder):
    write(folder, {"src/three/__init__.py": "K = 7", "src/three/rule.py": "from . import K"})
    assert Reference("src/three/rule.py").load().K == 7


def test_a_script_depends_on_our_modules_but_not_on_the_plumbing(monkeypatch):
    hashed, checksum = [], identity._checksum
    monkeypatch.setattr(identity, "_checksum", lambda f, c: hashed.append(f) or checksum(f, c))
    code_hash([SCRIPTS / "score_harness.py"], Checksums())
    names = {
        str(file.relative_to(SCRIPTS / "cityshift")) for file in hashed if file.parent != SCRIPTS
    }
    assert {"core/metrics.py", "strategies/__init__.py"} < names
    assert not [name for name in names if name.startswith(("workflow/", "core/errors"))]
