import json

import pytest

from harness.tasks import load_task
from tests.leaderboard import sample_site
from tests.leaderboard.simulation import Simulator, store


@pytest.fixture(scope="session")
def wino6():
    return Simulator(load_task("wino6"), variants=False)


@pytest.fixture(scope="session")
def own_file(tmp_path_factory):
    lines = ["sentence,option1,option2,answer,group"]
    for number in range(30):
        for answer, word in enumerate(("faster", "slower"), 1):
            text = f"Tom beat Paul in race {number} because [he] was {word}."
            lines.append(f"{text},Tom,Paul,{answer},race-{number}")
    path = tmp_path_factory.mktemp("task") / "races.csv"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="session")
def races(own_file):
    return Simulator(load_task(own_file))


@pytest.fixture
def runs(tmp_path):
    """Stores a run in the folder `runs`."""
    return lambda name, run: store(run, tmp_path / "runs" / name)


@pytest.fixture
def build(cli, tmp_path, own_file):
    """Builds the folder `site` from the folder `runs`."""

    def run(*options, task=own_file):
        options += ("--task", task) if task else ()
        done = cli("leaderboard", "build", tmp_path / "runs", "-o", tmp_path / "site", *options)
        index = tmp_path / "site" / "leaderboard.json"
        return done, json.loads(index.read_text()) if index.exists() else None

    return run


@pytest.fixture(scope="session")
def sample(tmp_path_factory, wino6):
    """One built site, with every kind of entry, for all the tests that only read it."""
    return sample_site.build(tmp_path_factory.mktemp("sample"), wino6)
