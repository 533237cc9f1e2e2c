import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import harness
from harness.results.store import save_run
from harness.scoring.paired import holm
from tests import tiny
from tests.results.synthetic import make_run, row, simulated_rows


def result(model, rows, **benchmark):
    return harness.Result(make_run(rows, model=model, **benchmark))


def right_on(count, of=40):
    return [row(f"i{number}", number < count) for number in range(of)]


def csv_rows(table):
    return list(csv.DictReader(io.StringIO(table.render("csv"))))


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([]) == []


def test_columns_are_languages_for_one_task_and_tasks_for_several():
    rows = list(simulated_rows({"m": 0.8}))
    one, other = result("a", rows), result("a", rows, task="other")
    assert harness.table(one).columns == ["en", "fr", "all"]
    [line] = csv_rows(harness.table([one, other]))
    assert line["toy (test)"] == line["other (test)"] == f"{100 * one.score('m').accuracy:.1f}"


def test_a_lead_is_marked_only_if_it_survives_the_correction():
    # Six discordant items give p = 0.031 alone.
    runs = [result(name, right_on(count)) for name, count in (("base", 20), ("near", 26))]
    assert [r["p"] for r in harness.table(runs, baseline="base").records()] == [
        None,
        pytest.approx(2 / 64),
    ]
    runs += [result("same", right_on(21)), result("far", right_on(38))]
    made = harness.table(runs, baseline="base")
    assert [cells[2] for cells in made.marked().rows] == ["†50.0", "†65.0", "†52.5", "*95.0"]
    assert "Holm-corrected for 3 tests" in made.render("tex")


def test_a_partial_run_is_marked_and_tested_on_the_common_items():
    runs = [result("base", right_on(0)), result("part", right_on(8, of=8), limit=8)]
    assert harness.table(runs, baseline="base").records()[-1]["p"] == pytest.approx(2 / 2**8)


def test_runs_on_other_data_are_neither_merged_nor_tested():
    runs = [result("base", right_on(0)), result("new", right_on(40), data="ffff", version="2")]
    made = harness.table(runs, baseline="base")
    assert made.columns == ["toy (test) v1 0123", "toy (test) v2 ffff"]
    assert {record["p"] for record in made.records()} == {None}
    assert "Not tested" in made.render()


@pytest.mark.parametrize("form", ["md", "tex", "csv"])
def test_every_format_keeps_the_caveats(form):
    rows = [*right_on(20, of=30), *(row(f"x{n}", None) for n in range(10))]
    text = harness.table(result("a", rows, limit=40)).render(form)
    assert all(words in text for words in ("limit 40", "overage 75.0", "interval includes"))


def test_robust_accuracy_comes_with_its_floor():
    made = harness.table(result("a", simulated_rows({"m": 0.9})), metric="robust_accuracy")
    assert "Taking the first name scores 50.0" in made.render()


def test_checkpoints_are_told_apart_by_their_labels():
    module, tokenizer = tiny.build("bert")
    runs = []
    for step in np.arange(3):
        module.bert.embeddings.LayerNorm.bias.data += 0.1
        options = {"name": "mine", "metadata": {"step": step, "loss": torch.tensor(0.5)}}
        runs.append(
            harness.evaluate(module, methods="mas", tokenizer=tokenizer, limit=2, **options)
        )
    assert [r["system"] for r in csv_rows(harness.table(runs))] == [
        f"mine (step {n})" for n in range(3)
    ]
    for number, each in enumerate(runs):
        record = each.run.record.model_copy(update={"name": None, "metadata": {}})
        runs[number] = replace(each, run=replace(each.run, record=record))
    assert len({r["system"] for r in csv_rows(harness.table(runs))}) == 3


def test_command(cli, tmp_path):
    for name, count in (("=a", 20), ("b_&", 38)):
        save_run(make_run(right_on(count), model=name), tmp_path / "runs" / name, [])
    runs = tmp_path / "runs"
    assert "*95.0" in cli("table", runs, "--baseline", "=a").out
    assert "'=a" in cli("table", runs, "--format", "csv").out
    assert len(json.loads(cli("table", runs, "--json").out)["results"]) == 2
    assert cli("table", runs, "-o", tmp_path / "t.tex").status == 0
    assert all(part in (tmp_path / "t.tex").read_text() for part in (r"b\_\&", r"\linewidth"))
    for options, message in (
        (("-o", tmp_path / "t.tex"), "already exists"),
        (("--baseline", "m"), "fits several rows"),
        (("--format", "docx"), "Unknown format"),
        (("--method", "n"), "Unknown method"),
    ):
        assert message in cli("table", runs, *options).err


def test_a_rerun_that_found_a_leak_is_not_taken_for_a_repeat():
    leaky = [replace(each, seen=True) for each in right_on(30)]
    made = harness.table([result("a", right_on(30)), result("a", leaky)])
    assert (made.columns, len(made.lines)) == (["en"], 2)
    assert "40 items seen in training" in made.render()
