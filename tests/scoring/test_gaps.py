import json

import pytest

import harness
from harness.results.format import MethodRecord
from harness.results.store import save_run
from harness.scoring.gaps import score_gaps
from harness.scoring.paired import difference_interval
from tests.results.synthetic import make_run, row


def gendered(outcomes, **fields):
    """A family for each (female right, male right)."""
    return [
        row(f"{n}-{tag}", right, family=str(n), tags=(tag,), **fields)
        for n, pair in enumerate(outcomes)
        for tag, right in zip(("female", "male"), pair, strict=True)
    ]


ROWS = gendered([(True, True)] * 20 + [(False, False)] * 12 + [(False, True)] * 7 + [(None, True)])


def test_a_gap_is_paired_by_family():
    [gap] = score_gaps(make_run(ROWS))
    assert (gap.tag, gap.against, gap.n, gap.families) == ("female", "male", 40, 40)
    assert (gap.accuracy, gap.against_accuracy, gap.gap) == (0.5, 0.7, -0.2)
    assert gap.ci95 == pytest.approx(difference_interval([0] * 32 + [-1] * 8, [1] * 40))
    # Taken as two samples of 40, these figures would not differ significantly.
    assert gap.ci95[1] < 0
    assert gap.p == pytest.approx(2 / 2**8)


def test_items_with_no_counterpart_or_seen_in_training_count_for_no_gap():
    lone = row("lone", False, tags=("female",))
    seen = [
        row(tag, tag == "male", family="x", tags=(tag,), seen=True) for tag in ("female", "male")
    ]
    assert score_gaps(make_run([*ROWS, lone, *seen])) == score_gaps(make_run(ROWS))
    assert score_gaps(make_run([lone, row("other", tags=("male",))])) == []


def test_a_stored_run_shows_its_gaps(cli, tmp_path):
    filling = MethodRecord(track="zero-shot", fills="0123")
    save_run(make_run(ROWS, {"m": filling}), tmp_path / "run", [])
    save_run(make_run([row("a")]), tmp_path / "plain", [])
    shown = cli("show", tmp_path / "run").out
    assert "50.0 − 70.0" in shown
    assert "No test of bias for m" in shown
    [gap] = json.loads(cli("show", tmp_path / "run", "--json").out)["gaps"]
    assert gap["gap"] == harness.load_result(tmp_path / "run").gaps[0].gap == -0.2
    assert "gaps" not in json.loads(cli("show", tmp_path / "plain", "--json").out)
