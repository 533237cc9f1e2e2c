import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from harness.content.downloads import downloads_allowed
from harness.content.paths import bundled
from harness.results.format import MethodRecord
from harness.scoring import score_run
from harness.tasks import load_task
from tests.leaderboard.simulation import Simulator, trained_on
from tests.results.synthetic import ZERO_SHOT, make_run, row


def task_page(tmp_path):
    [page] = (tmp_path / "site" / "pages").glob("task-*.html")
    return page.read_text()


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
    own = races.benchmark["task"]
    examples = trained_on(own, "en", settings={"shots": 5})
    methods = {"mlm": ZERO_SHOT, "choice": ZERO_SHOT, "suffix": examples}
    methods |= {"probe": trained_on(own, "en"), "probe-top5": trained_on(own, "fr")}
    methods |= {"pointer": trained_on("winogrande", "en")}
    methods |= {"kb": MethodRecord(track="knowledge"), "first": MethodRecord(track="control")}
    for model in "ab":
        run = races.run(model, dict.fromkeys(methods, 0.7), methods)
        runs(model, replace(run, record=run.record.model_copy(update={"name": f"my {model}"})))
    [board] = build()[1]["boards"]
    assert {(e["method"], e["track"]) for e in board["entries"]} == {
        ("mlm", "zero-shot"),
        ("choice", "prompted"),
        ("suffix", "prompted"),
        ("probe", "english"),
        ("probe-top5", "in-language"),
        ("pointer", "other-task"),
        ("kb", "knowledge"),
        ("first", "control"),
    }
    firsts = {entry["track"]: entry["rank"] for entry in reversed(board["entries"])}
    assert firsts == dict.fromkeys(firsts, 1) | {"control": None}
    model_free = [e for e in board["entries"] if e["method"] in ("kb", "first")]
    assert [(e["model"], e["name"], "model:" in e["signature"]) for e in model_free] == [
        (None, None, False)
    ] * 2


def test_entries_of_one_name_show_what_differs(runs, build, races, tmp_path):
    for limit in (8, 64):
        record = MethodRecord(track="zero-shot", settings={"max_tokens": limit, "filler": "rules"})
        runs(str(limit), races.run("model", {"generate": 0.7}, {"generate": record}))
    build()
    page = task_page(tmp_path)
    assert [note in page for note in ("tokens 8", "tokens 64", "filler")] == [True, True, False]


def test_an_entry_trained_on_test_items_is_marked_and_unranked(runs, build, races, tmp_path):
    def leak(rows):
        return [replace(each, seen=each.item == rows[0].item) for each in rows]

    runs("leaky", races.run("leaky", {"probe": 1}, {"probe": trained_on("toy", "en")}, edit=leak))
    runs("fair", races.run("fair", {"probe": 0.6}, {"probe": trained_on("toy", "en")}))
    [board] = build()[1]["boards"]
    assert ranks(board) == {("fair", "probe"): 1, ("leaky", "probe"): None}
    assert "trained on 1 of the test items" in task_page(tmp_path)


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


def test_runs_with_any_variants_or_none_share_a_table(runs, build, races, own_file, tmp_path):
    runs("plain", Simulator(load_task(own_file), variants=False).run("plain", {"mlm": 0.95}))
    runs("seeded", Simulator(load_task(own_file), seed=3).run("seeded", {"mlm": 0.75}))
    runs("released", races.run("released", {"mlm": 0.7}, variants="1"))
    runs("usual", races.run("usual", {"mlm": 0.5}, controls="0123456789ab"))
    [board] = build("--strict")[1]["boards"]
    assert board["benchmark"]["variants"] == races.benchmark["variants"]
    assert all(entry["rank"] for entry in board["entries"])
    assert [(e["model"], e["same_variants"]) for e in board["entries"]] == [
        ("plain", None),
        ("seeded", False),
        ("released", False),
        ("usual", True),
    ]
    lines = (tmp_path / "site" / "tables" / f"{board['id']}.md").read_text().splitlines()
    robust = [line.split("|")[-2].strip() for line in lines if "Zero-shot" in line]
    assert [cell.strip("0123456789.") for cell in robust] == ["–", "‡", "‡", ""]


def test_a_system_appears_once_and_its_luckiest_run_is_not_picked(
    runs, build, races, own_file, tmp_path
):
    runs("plain", Simulator(load_task(own_file), variants=False).run("a", {"mlm": 0.8}))
    runs("lucky", Simulator(load_task(own_file), seed=3).run("a", {"mlm": 1}))
    runs("usual", usual := races.run("a", {"mlm": 0.6}))
    [entry] = build()[1]["boards"][0]["entries"]
    assert entry["results"][0]["robust_accuracy"] == score_run(usual)[-1].robust_accuracy
    assert "100.0% at" in (tmp_path / "site" / "entries" / f"{entry['id']}.html").read_text()


def test_runs_on_other_items_share_the_table_without_a_rank(runs, build, wino6, tmp_path):
    def french(rows):
        return [each for each in rows if each.lang == "fr"]

    runs("whole", wino6.run("whole", {"mlm": 0.6}))
    runs("french", wino6.run("french", {"mlm": 0.9}, edit=french, langs=("fr",)))
    released = Path(__file__).parents[1] / "formats" / "run-1-filed-probes"
    [board] = build(released, "--strict", task=None)[1]["boards"]
    assert [(e["rank"], e["same_items"]) for e in board["entries"]] == [
        (1, True),
        *[(None, False)] * 5,
    ]
    assert all(note in task_page(tmp_path) for note in ("only fr", "version 1 of the task"))
    in_french = (tmp_path / "site" / "pages" / "language-fr.html").read_text()
    ranked = re.findall(r'data-search="(\w+)[^>]*>\s*<td class="rank" data-value="(\d)', in_french)
    assert ranked == [("french", "1"), ("whole", "2")]


def test_without_their_task_runs_are_labelled_and_held_against_each_other(runs, build, races):
    for model in "ab":
        runs(model, races.run(model, {"mlm": 0.6}))
    runs("cut", races.run("cut", {"mlm": 0.9}, edit=lambda rows: rows[5:]))
    assert build("--strict", task=None)[0].status == 2
    done, site = build(task=None)
    [board] = site["boards"]
    assert ranks(board) == {("a", "mlm"): 1, ("b", "mlm"): 1, ("cut", "mlm"): None}
    assert all(entry["unchecked"] for entry in board["entries"])
    assert "--task" in done.err


def test_without_the_data_a_site_is_built_and_marked(runs, build, wino6, tmp_path, monkeypatch):
    monkeypatch.delenv("HARNESS_DATA", raising=False)
    released = Path(__file__).parents[1] / "formats" / "run-1-filed-solver"
    runs("embedded", wino6.run("a", {"mlm": 0.6}))
    runs("unrecorded", make_run([row("x")], task="swewinograd", split="all"))
    with downloads_allowed(False):
        assert "wsc273" in build(released, "--strict")[0].err
        done, site = build(released)
    assert done.status == 0
    checked = {b["benchmark"]["task"]: b["checked_against_task"] for b in site["boards"]}
    assert checked == {"wino6": True, "wsc273": False, "swewinograd": False}
    for page, marks in (("index", 2), ("pages/task-wsc273", 1), ("pages/task-wino6", 0)):
        text = (tmp_path / "site" / f"{page}.html").read_text()
        assert len(re.findall("(unchecked|could not be held) against the task", text)) == marks


def test_the_filed_results_build_without_the_data(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("HARNESS_DATA", raising=False)
    with downloads_allowed(False):
        done = cli("leaderboard", "build", bundled("leaderboard", "results"), "-o", tmp_path / "s")
    assert (done.status, "Not ranked" in done.err) == (0, False)


def test_the_suite_chooses_the_matrix_and_the_order(runs, build, races, wino6, tmp_path):
    runs("a", races.run("a", {"mlm": 0.6}))
    runs("b", wino6.run("a", {"mlm": 0.6}))
    suite, own = tmp_path / "suite.toml", races.benchmark["task"]
    suite.write_text('tasks = [{ tsak = "wino6" }]')
    assert "Cannot read the suite" in build("--suite", suite)[0].err
    suite.write_text(f'tasks = [{{ task = "{own}" }}, {{ task = "xwino" }}]')
    boards = build("--suite", suite)[1]["boards"]
    assert [board["benchmark"]["task"] for board in boards] == [own, "wino6"]
    front = (tmp_path / "site" / "index.html").read_text()
    assert re.findall('data-sort="on-(.*?)"', front) == [boards[0]["id"]]


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "https://me:token@example.org/a/b", "https://a.org/b; ls"]
)
def test_an_address_that_is_not_fit_to_publish_is_refused(build, address):
    done, site = build("--repository", address)
    assert (site, "--repository" in done.err, "token@" in done.err) == (None, True, False)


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
    assert "36 of 40" in task_page(tmp_path)
