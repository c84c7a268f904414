import json
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

import cities
from project import Project

threadpool_limits(1)


@pytest.fixture(scope="session")
def golden():
    return json.loads((Path(__file__).parent / "golden.json").read_text())


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A tiny project after one whole run. Tests that change it take `project` instead."""
    built = Project.create(tmp_path_factory.mktemp("finished") / "mi ciudad ñ")
    done = built.run("summary", cores=16)
    built.output, built.console = done.stdout, done.stderr
    return built


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "mi ciudad ñ")


@pytest.fixture(scope="session")
def study():
    return cities.study()


def pytest_collection_modifyitems(items):
    for item in items:
        if "finished" in item.fixturenames:
            item.add_marker(pytest.mark.workflow)
