import pytest

from harness.tasks import load_task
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
