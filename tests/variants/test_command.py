import json

import pytest

from harness.schema import CONTROLS, ORIGINAL, RENAMES, SWITCH
from harness.tasks import load_task


@pytest.fixture
def task(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "id,sentence,option1,option2,answer\n"
        "a,Tom paid Bob as [he] was rich.,Tom,Bob,1\n"
        "b,The cup hit the jar and _ broke.,the cup,the jar,2\n"
    )
    return path


def test_json_lines_hold_every_item_and_its_variants(cli, task):
    status, out, _ = cli("variants", "--task", task, "--json")
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [(row["item"], row["variant"], row["reason"]) for row in rows] == [
        *(("a", variant, None) for variant in (ORIGINAL, SWITCH, *RENAMES)),
        ("b", ORIGINAL, "not-names"),
    ]
    switch = [rows[1][key] for key in ("sentence", "option1", "option2", "answer")]
    assert switch == ["Bob paid Tom as [he] was rich.", "Bob", "Tom", 1]


def test_the_table_shows_examples_and_counts_reasons(cli, task):
    out = cli("variants", "--task", task, "--controls").out
    assert "switch Bob paid Tom as [he] was rich. Bob" in " ".join(out.split())
    assert all(control in out for control in CONTROLS)
    assert ["none:", "not-names", "1"] in [line.split() for line in out.splitlines()]


def test_an_export_is_a_task_and_is_never_overwritten(cli, task, tmp_path):
    export = tmp_path / "variants.jsonl"
    assert cli("variants", "--task", task, "--output", export).status == 0
    assert load_task(export).items == load_task(task).items
    before = export.read_bytes()
    again = cli("variants", "--task", task, "--seed", 1, "--output", export)
    assert (again.status, export.read_bytes()) == (2, before)
    assert "already exists" in again.err


@pytest.mark.parametrize(
    ("option", "value", "remedy"), [("--lang", "fr", "Choose from: en"), ("-o", "v.csv", ".jsonl")]
)
def test_a_mistake_names_its_remedy(cli, task, option, value, remedy):
    status, _, err = cli("variants", "--task", task, option, value)
    assert status == 2
    assert remedy in err
