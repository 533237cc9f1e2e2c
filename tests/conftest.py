import os
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")

# Tests change folder, and a relative path would then point nowhere.
if os.environ.get("HARNESS_DATA"):
    os.environ["HARNESS_DATA"] = str(Path(os.environ["HARNESS_DATA"]).resolve())


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("HARNESS_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("HARNESS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets: set HARNESS_DATA (see docs/tasks.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """Gives the folder of a tiny random model of an architecture in tests/tiny.py."""
    from tests import tiny

    @cache
    def folder(architecture):
        return tiny.save(tmp_path_factory.mktemp(architecture), *tiny.build(architecture))

    return folder


@pytest.fixture(scope="session")
def hub_model():
    """Gives the folder of a real model, downloaded once."""
    from harness.errors import HarnessError
    from harness.models.source import Source

    def folder(name):
        try:
            return Source(name).weights[0].parent
        except HarnessError as error:
            pytest.skip(f"needs {name} from the Hugging Face Hub: {error}")

    return folder


@pytest.fixture(scope="session")
def solver_inputs(public_data):
    """The sentiment lexicon and a Stanza model, which the solver needs on raw text."""
    if not os.environ.get("STANZA_RESOURCES_DIR"):
        pytest.skip("needs an English Stanza model: set STANZA_RESOURCES_DIR")


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    """Works in an empty folder, where `eval` may store its runs."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs `harness ARGS...` in this process."""
    from harness.cli.app import main

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["harness", *map(str, args)])
        monkeypatch.setenv("COLUMNS", "200")
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


def pytest_sessionfinish(session):
    """CI sets HARNESS_TEST_NO_SKIPS when everything that the tests need is there."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("HARNESS_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
