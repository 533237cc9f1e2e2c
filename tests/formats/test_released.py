"""Files written by released versions still open, whole. Add samples here; never rewrite one."""

import json
from pathlib import Path

import pytest

import harness
from harness.methods.probe_files import load_probe

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RUNS = sorted(HERE.glob("run-*"))
PROBES = [*HERE.glob("probe-*.json"), *(ROOT / "probes").glob("*.json")]


@pytest.mark.parametrize("folder", RUNS, ids=lambda path: path.name)
def test_a_stored_run_gives_the_scores_that_it_was_written_with(folder):
    stored, result = json.loads((folder / "run.json").read_bytes()), harness.load_result(folder)
    assert len(result.run.rows) == stored["rows"]
    for written in stored["summary"]:
        score = result.score(written["method"], written["lang"])
        for figure in ("n", "accuracy", "pair_accuracy", "robust_accuracy"):
            assert getattr(score, figure) == pytest.approx(written[figure])


@pytest.mark.parametrize("path", PROBES, ids=lambda path: path.stem)
def test_a_saved_probe_keeps_its_weights(path):
    stored, weights = json.loads(path.read_bytes()), load_probe(path).head_weights()
    assert (weights != 0).sum() == len(stored["weights"])
    assert all(weights[layer, head] == weight for layer, head, weight in stored["weights"])


def test_a_run_on_an_earlier_version_of_a_task_still_lists_its_errors_and_items(cli):
    errors = cli("show", HERE / "run-1-filed", "--errors")
    assert (errors.status, "items missed" in errors.out) == (0, True)
    assert "scored version 1 of wino6" in errors.err
    assert "en-001b, its twin" in cli("show", HERE / "run-1-filed", "--item", "en-001a").out
