import csv
import json
from dataclasses import replace

import pytest

from harness.results.format import MethodRecord
from harness.scoring import score_run
from harness.tasks import load_task
from tests.leaderboard.simulation import Simulator
from tests.results.synthetic import ZERO_SHOT, make_run, row, trained


@pytest.fixture
def build(cli, tmp_path, own_file):
    def run(*options, task=own_file):
        options += ("--task", task) if task else ()
        done = cli("leaderboard", "build", tmp_path / "runs", "-o", tmp_path / "site", *options)
        index = tmp_path / "site" / "leaderboard.json"
        return done, json.loads(index.read_text()) if index.exists() else None

    return run


def ranks(board):
    return {(entry["model"], entry["method"]): entry["rank"] for entry in board["entries"]}


def test_figures_come_from_the_rows_and_ranks_from_the_paired_test(runs, build, wino6):
    best = wino6.run("best", {"mlm": 0.9})
    runs("best", best)
    runs("one", wino6.run("one", {"mlm": 0.6}))
    runs("near", wino6.run("near", {"mlm": 0.601}))
    done, site = build("--strict", task=None)
    assert done.status == 0
    [board] = site["boards"]
    assert ranks(board) == {("best", "mlm"): 1, ("one", "mlm"): 2, ("near", "mlm"): 2}
    results = {score["lang"]: score["accuracy"] for score in board["entries"][0]["results"]}
    assert results == {score.lang: score.accuracy for score in score_run(best)}
    assert [(r["name"], r["pooled"]["accuracy"]) for r in board["references"]] == [
        ("chance", 0.5),
        ("first", 0.5),
    ]


def test_row_order_does_not_change_a_rank(runs, build, races):
    runs("a", races.run("a", {"mlm": 0.8}))
    runs("b", races.run("b", {"mlm": 0.6}))
    runs("c", races.run("c", {"mlm": 0.6}, edit=reversed))
    assert list(ranks(build()[1]["boards"][0]).values()) == [1, 2, 2]


def test_tracks_are_ranked_apart_and_model_free_entries_appear_once(runs, build, races):
    methods = {"mlm": ZERO_SHOT, "probe": trained("en"), "probe-top5": trained("fr")}
    methods |= {"kb": MethodRecord(track="knowledge"), "first": MethodRecord(track="control")}
    for model in "ab":
        runs(model, races.run(model, dict.fromkeys(methods, 0.7), methods))
    [board] = build()[1]["boards"]
    assert [(entry["track"], entry["rank"]) for entry in board["entries"]] == [
        *[("zero-shot", 1)] * 2,
        *[("english", 1)] * 2,
        *[("in-language", 1)] * 2,
        ("knowledge", 1),
        ("control", None),
    ]


def test_entries_of_one_name_show_what_differs(runs, build, races, tmp_path):
    for shots in (0, 5):
        record = MethodRecord(track="zero-shot", settings={"shots": shots, "filler": "rules"})
        runs(str(shots), races.run("model", {"suffix": 0.7}, {"suffix": record}))
    build()
    page = (tmp_path / "site" / "index.html").read_text()
    assert [note in page for note in ("shots 0", "shots 5", "filler")] == [True, True, False]


def test_an_entry_trained_on_test_items_is_marked_and_unranked(runs, build, races, tmp_path):
    def leak(rows):
        return [replace(each, seen=each.item == rows[0].item) for each in rows]

    runs("leaky", races.run("leaky", {"probe": 1}, {"probe": trained("en")}, edit=leak))
    runs("fair", races.run("fair", {"probe": 0.6}, {"probe": trained("en")}))
    [board] = build()[1]["boards"]
    assert ranks(board) == {("fair", "probe"): 1, ("leaky", "probe"): None}
    assert "trained on 1 of the test items" in (tmp_path / "site" / "index.html").read_text()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"edit": lambda rows: rows[5:]}, "missing rows (5, such as item"),
        ({"edit": lambda rows: rows[:-1]}, "missing rows (1, such as item"),
        ({"edit": lambda rows: []}, "missing rows (300,"),
        ({"edit": lambda rows: [*rows, rows[0]]}, "repeated rows (1,"),
        ({"edit": lambda rows: [*rows, row("extra", method="mlm")]}, "the task does not have"),
        ({"edit": lambda rows: [replace(r, answer=r.choice) for r in rows]}, "answers that differ"),
        ({"edit": lambda rows: [replace(r, family=r.item) for r in rows]}, "relatives"),
        ({"limit": 10}, "--limit 10"),
    ],
)
def test_a_faulty_run_is_never_ranked(runs, build, races, options, reason):
    runs("good", races.run("good", {"mlm": 0.6}))
    runs("bad", races.run("bad", {"mlm": 0.9}, {"mlm": ZERO_SHOT}, **options))
    refused, site = build("--strict")
    assert (refused.status, site) == (2, None)
    done, site = build()
    assert done.status == 0
    assert [ranks(board) for board in site["boards"]] == [{("good", "mlm"): 1}]
    assert all(reason in text for text in (refused.err, done.err, site["unranked"][0]["reason"]))


def test_a_fault_in_a_later_method_is_found(runs, build, races):
    runs("a", races.run("a", {"mlm": 0.6, "mas": 0.6}, edit=lambda rows: rows[:-1]))
    assert build()[1]["unranked"][0]["reason"].startswith("mas has missing rows (1,")


def test_each_signature_has_its_own_named_table(runs, build, races, own_file):
    runs("plain", Simulator(load_task(own_file), variants=False).run("plain", {"mlm": 0.9}))
    runs("seeded", Simulator(load_task(own_file), seed=3).run("seeded", {"mlm": 0.9}))
    runs("usual", races.run("usual", {"mlm": 0.6}))
    done, site = build()
    usual, seeded, plain = (board["title"] for board in site["boards"])
    assert (seeded, plain) == (f"{usual}, seed 3", f"{usual}, without variants")
    assert "seed: 3 against 0" in done.err


def test_without_their_task_runs_are_labelled_and_held_against_each_other(runs, build, races):
    for model in "ab":
        runs(model, races.run(model, {"mlm": 0.6}))
    runs("cut", races.run("cut", {"mlm": 0.9}, edit=lambda rows: rows[5:]))
    assert build("--strict", task=None)[0].status == 2
    done, site = build(task=None)
    assert [len(board["entries"]) for board in site["boards"]] == [2, 1]
    assert all("unchecked" in board["title"] for board in site["boards"])
    assert "--task" in done.err


def test_a_run_cannot_name_a_file_to_read(runs, build, races, own_file):
    runs("a", races.run("a", {"mlm": 0.6}, task=str(own_file)))
    assert not build(task=None)[1]["boards"][0]["checked_against_task"]


def test_a_run_without_answers_is_not_ranked(runs, build):
    runs("a", make_run([row("x", answer=None)]))
    assert build()[1]["unranked"][0]["reason"] == "its items have no answers"


@pytest.mark.parametrize(
    "edit",
    [
        lambda summary: summary[0].update(accuracy=0.99),
        lambda summary: summary[0].update(ci95=[0.5, 0.99]),
        lambda summary: summary[-1].update(robust_accuracy=0.99),
        lambda summary: summary.clear(),
    ],
)
def test_an_edited_summary_stops_the_build(runs, build, races, edit):
    path = runs("a", races.run("a", {"mlm": 0.6})) / "run.json"
    record = json.loads(path.read_text())
    edit(record["summary"])
    path.write_text(json.dumps(record))
    done, site = build()
    assert (done.status, site) == (2, None)
    assert "summary does not follow from its rows" in done.err


def test_cut_rows_stop_the_build(runs, build, races):
    path = runs("a", races.run("a", {"mlm": 0.6})) / "predictions.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-5]))
    done, site = build()
    assert (done.status, site) == (2, None)
    assert "295 rows where 300 were written" in done.err


def test_a_folder_without_runs_is_refused(build):
    assert "There is no stored run" in build()[0].err


def test_a_formula_stays_text_in_the_csv(runs, build, races, tmp_path):
    runs("a", races.run("=1+1", {"mlm": 0.6}))
    [board] = build()[1]["boards"]
    tables = tmp_path / "site" / "tables"
    assert {path.suffix for path in tables.iterdir()} == {".csv", ".json", ".md", ".tex"}
    with (tables / f"{board['id']}.csv").open(newline="") as file:
        assert {line["model"] for line in csv.DictReader(file)} == {"'=1+1"}


def test_published_figures_are_set_apart(runs, build, public_data, tmp_path):
    runs("a", Simulator(load_task("thanking", "ex1")).run("a", {"mlm": 0.6}))
    [board] = build("--strict")[1]["boards"]
    assert len(board["entries"]) == 1
    assert "36 of 40" in (tmp_path / "site" / "index.html").read_text()
