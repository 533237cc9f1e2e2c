import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness

pytestmark = pytest.mark.usefixtures("in_scratch")

ITEMS = [item for item in harness.load_task("wino6").items if item.problem.lang == "en"]


def sample(item, number, reverse=False):
    """As lm-eval logs it: a blank for the pronoun, numbers as text, and the right option ahead."""
    problem, order = item.problem, (1, 0) if reverse else (0, 1)
    blanked = problem.text[: problem.slot.start] + "_" + problem.text[problem.slot.end :]
    options = {f"option{n}": problem.candidates[side].text for n, side in enumerate(order, 1)}
    scores = [["-1.5" if side + 1 == item.answer else "-2e1", "False"] for side in order]
    return {"doc_id": number, "doc": {"sentence": blanked, **options}, "filtered_resps": scores}


def write_samples(path, samples):
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in samples))
    return path


@given(st.integers(0, 999))
def test_samples_are_matched_by_text_in_any_order_of_rows_and_options(tmp_path_factory, seed):
    chance = random.Random(seed)
    items = chance.sample(ITEMS[:12], 12)
    samples = [sample(item, n, chance.random() < 0.5) for n, item in enumerate(items)]
    path = write_samples(tmp_path_factory.mktemp("samples") / "samples.jsonl", samples)
    task = harness.Task("few", "1", "all", tuple(ITEMS[:12]))
    rows = harness.import_run(path, task, "theirs").run.rows
    assert [(row.item, row.choice) for row in rows] == [(i.id, i.answer) for i in ITEMS[:12]]


def test_every_command_takes_an_imported_run_and_marks_it(cli):
    write_samples("samples.jsonl", (sample(item, n) for n, item in enumerate(ITEMS)))
    done = cli("import", "samples.jsonl", "--task", "wino6", "--name", "theirs", "-o", "runs/a")
    assert all("Imported" in text for text in (done.out, cli("show", "runs/a").out))
    assert "(right)" in cli("show", "runs/a", "--item", "en-001a").out
    cli("eval", "--method", "first", "--lang", "en", "-o", "runs/b")
    assert "A is better" in cli("compare", "runs/a", "runs/b").out
    assert "Imported from another program" in cli("table", "runs", "--baseline", "first").out
    assert cli("leaderboard", "add", "runs/a", "--to", "filed").status == 0
    cli("leaderboard", "build", "filed", "--strict")
    [board] = json.loads(Path("site/leaderboard.json").read_text())["boards"]
    assert [(e["track"], e["model"], e["rank"]) for e in board["entries"]] == [
        ("imported", "theirs", 1)
    ]


def test_a_table_may_be_partial_and_saved_in_any_way(cli):
    text = ITEMS[1].problem.candidates[1].text
    lines = [
        "My answers",
        "",
        "ID;Answer;Prediction",
        "en-001a;2;A",
        f"en-001b;1;{text}",
        "en-002a;1;",
    ]
    Path("mine.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    result = harness.import_run("mine.csv", "wino6", "me", output="run")
    assert [row.choice for row in result.run.rows] == [1, 2, None]
    assert "answers to only 3 items" in harness.table(result).render()
    assert "partial run" in cli("leaderboard", "add", "run", "--to", "filed").err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,answer\nen-001a,1", "id and choice"),
        ("id,choice\nen-001a,0", "line 2: The choice '0'"),
        ("id,choice\nen-001a,1\nen-001a,2", "line 3: Item en-001a is answered twice"),
        ("id,choice\n7,1", "has the id '7'"),
        ("id,choice\nen-001a,", "makes no choice"),
        ("sentence,option1,option2,choice\nAl saw Bo as _ left.,Al,Bo,1", "this sentence"),
        (
            "id,sentence,option1,option2,choice\nen-001a,Al saw Bo as _ left.,Al,Bo,1",
            "and this sentence",
        ),
    ],
)
def test_a_bad_table_gets_one_message(cli, content, message):
    Path("mine.csv").write_text(content)
    done = cli("import", "mine.csv", "--task", "wino6", "--name", "me")
    assert (done.status, message in done.err, Path("runs").exists()) == (2, True, False)


@pytest.mark.parametrize("responses", [[["nan", "False"], ["-1", "False"]], [["-1"]] * 3, None])
def test_a_damaged_sample_is_never_scored(responses):
    samples = [sample(ITEMS[0], 0), sample(ITEMS[1], 1) | {"filtered_resps": responses}]
    with pytest.raises(harness.HarnessError, match="line 2: filtered_resps holds neither"):
        harness.import_run(write_samples("samples.jsonl", samples), "wino6", "theirs")


def test_items_that_differ_only_in_their_pronoun_get_their_own_answers():
    sentences = [f"The nurse told the guest that [{p}] could go." for p in ("he", "she")]
    problems = (harness.problem_from_text(s, "the nurse", "the guest", "en") for s in sentences)
    task = harness.Task(
        "t", "1", "all", tuple(harness.Item(p.pronoun, p, 2, "g", "f") for p in problems)
    )

    def imported(header, *lines):
        Path("mine.csv").write_text("\n".join([header, *lines]))
        return {row.item: row.choice for row in harness.import_run("mine.csv", task, "me").run.rows}

    header, options = "sentence,option1,option2,choice", "the nurse,the guest"
    lines = f"{sentences[1]},{options},1", f"{sentences[0]},{options},2"
    assert imported(header, *lines) == {"he": 2, "she": 1}
    with pytest.raises(harness.HarnessError, match="different items he and she"):
        imported(header, lines[0].replace("[she]", "_"))
    by_id = "id,option1,option2,choice,variant"
    assert imported(by_id, "he,the guest,the nurse,1,Base", "he,Al,Bo,1,switch") == {"he": 2}
    with pytest.raises(harness.HarnessError, match="options are 'the nurse' and 'the guest'"):
        imported(by_id, "he,guest,nurse,1,")
