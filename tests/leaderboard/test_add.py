import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from harness.results.format import MethodRecord
from harness.results.store import load_run
from harness.tasks import load_task
from tests.leaderboard.simulation import Simulator, store, with_provenance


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


def test_a_filed_run_is_replaced_only_when_asked(add, runs, wino6, tmp_path):
    first = runs("first", wino6.run("model", {"mlm": 0.7}))
    assert "Filed" in add(first).out
    assert "Already filed" in add(first).out
    second = runs("second", wino6.run("model", {"mlm": 0.9}))
    refused = add(second)
    assert refused.status == 2
    assert "other predictions" in refused.err
    assert add(first, second, "--replace").status == 2
    assert "Replaced" in add(second, "--replace").out
    [filed] = (tmp_path / "results" / "wino6").iterdir()
    assert load_run(filed) == load_run(second)


def test_an_earlier_run_goes_once_all_of_it_is_run_again(add, runs, wino6, tmp_path):
    shelf, released = tmp_path / "results" / "wino6", Path(__file__).parents[1] / "formats"
    old = shutil.copytree(released / "run-1-filed", shelf / "controls")
    other = shutil.copytree(released / "run-1-filed-probes", shelf / "probes")

    def rerun(method, name, **benchmark):
        run = wino6.run(None, {method: 0.5}, {method: MethodRecord(track="control")}, **benchmark)
        return runs(name, with_provenance(run, created="2099-01-01T00:00:00+00:00"))

    assert "as nothing replaces its nearest" in add(rerun("first", "a"), "--replace").out
    french = rerun("nearest", "b", langs=("fr",), edit=lambda rs: [r for r in rs if r.lang == "fr"])
    assert add(french, "--replace").status == 0
    assert add(whole := rerun("nearest", "d")).status == 0
    assert old.exists()
    assert f"Removed: {old}" in add(whole, "--replace").out
    assert (old.exists(), other.exists()) == (False, True)


def test_a_run_without_variants_does_not_replace_one_with_them(add, runs, races, own_file):
    add(runs("a", races.run("a", {"mlm": 0.7})), "--task", own_file)
    plain = Simulator(load_task(own_file), variants=False).run("a", {"mlm": 0.7})
    done = add(runs("b", plain), "--task", own_file, "--replace")
    assert ("Filed" in done.out, "Removed" in done.out) == (True, False)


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
