import json
import shutil
from dataclasses import replace

import pytest

from harness.results.store import load_run
from harness.tasks import load_task
from tests.leaderboard.simulation import Simulator, store


@pytest.fixture
def add(cli, tmp_path):
    return lambda *runs: cli("leaderboard", "add", *runs, "--to", tmp_path / "results")


def size(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def test_a_filed_run_is_small_and_gives_the_same_site(add, cli, runs, wino6, tmp_path):
    def scored(rows):
        return [replace(row, scores=(number, 0.5)) for number, row in enumerate(rows)]

    run = wino6.run("../org/model", {"mlm": 0.7, "mas": 0.5})
    folder = runs("a", replace(run, rows=tuple(scored(run.rows))))
    assert add(folder).status == 0
    [filed] = (tmp_path / "results" / "wino6").iterdir()
    assert size(filed) < size(folder) / 20
    assert load_run(filed) == run != load_run(folder)
    sites = []
    for source in ("runs", "results"):
        cli("leaderboard", "build", tmp_path / source, "--output", tmp_path / f"{source}-site")
        sites.append(json.loads((tmp_path / f"{source}-site" / "leaderboard.json").read_text()))
    assert sites[0] == sites[1]


def test_a_filed_run_is_never_replaced(add, runs, wino6):
    first = runs("first", wino6.run("model", {"mlm": 0.7}))
    assert "Filed" in add(first).out
    assert "Already filed" in add(first).out
    refused = add(runs("second", wino6.run("model", {"mlm": 0.9})))
    assert refused.status == 2
    assert "other predictions" in refused.err


def test_one_refusal_files_nothing(add, runs, wino6, tmp_path):
    good = runs("good", wino6.run("good", {"mlm": 0.7}))
    done = add(good, runs("cut", wino6.run("cut", {"mlm": 0.7}, edit=lambda rows: rows[1:])))
    assert done.status == 2
    assert "missing rows" in done.err
    assert not (tmp_path / "results").exists()


def test_a_users_own_task_must_be_given(add, runs, races, own_file):
    folder = runs("a", races.run("a", {"mlm": 0.7}))
    assert "--task" in add(folder).err
    assert add(folder, "--task", own_file).status == 0


def test_a_filed_run_stays_checked_against_its_own_version(add, cli, runs, own_file, tmp_path):
    path = shutil.copy(own_file, tmp_path / "races.csv")
    races = Simulator(load_task(path))
    assert add(runs("a", races.run("a", {"mlm": 0.7})), "--task", path).status == 0
    path.write_text(path.read_text().replace("faster", "quicker"))

    def build(site):
        arguments = tmp_path / "results", "--task", path, "--strict", "-o", tmp_path / site
        return cli("leaderboard", "build", *arguments)

    assert build("site").status == 0
    cut = races.run("cut", {"mlm": 0.9}, edit=lambda rows: rows[10:])
    store(cut, tmp_path / "results" / "races-csv" / "cut", packed=True)
    assert "not those of its version" in build("again").err
