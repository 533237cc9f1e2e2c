"""What a method met before the test is scored apart, whatever the way in which it met it."""

import json
from dataclasses import replace

import pytest

import harness
from harness.content.hashing import digest
from harness.content.paths import bundled
from harness.methods.probe_files import load_probe
from harness.reasoning.domain import WRITTEN_FROM
from harness.results.format import MethodRecord
from harness.results.store import save_run
from harness.run.study import heads
from harness.splits import fingerprint, overlapping_families
from tests.leaderboard.simulation import Simulator, store
from tests.reasoning.declare import FITTED, declaration
from tests.results.synthetic import make_run, row


def item(sentence, one, two, lang):
    return harness.Item("1", harness.problem_from_text(sentence, one, two, lang), 1, "g", "f")


@pytest.fixture
def silent_solver(monkeypatch, solver_inputs):
    """Spares the parser: what is seen does not depend on the answers."""
    abstain = lambda self, problems: [harness.Prediction(None)] * len(problems)  # noqa: E731
    monkeypatch.setattr("harness.methods.knowledge.Knowledge.predict", abstain)


@pytest.mark.parametrize("domain", FITTED)
def test_the_rules_declare_their_development_sentences(domain, public_data):
    assert bundled("kb", domain, WRITTEN_FROM).read_text() == declaration(domain)


@pytest.mark.parametrize(
    ("task", "split", "blind", "seen"),
    [
        ("thanking", None, 40, 0),
        ("thanking", "dev", 0, 111),
        ("thanking", "ex1", 20, 20),
        ("lending", None, 124, 0),
        ("lending", "dev", 0, 127),
    ],
)
def test_the_solver_is_scored_on_blind_sentences(task, split, blind, seen, silent_solver):
    result = harness.evaluate(None, task, "kb,kb+first", split=split, variants=False)
    for method in ("kb", "kb+first"):
        counts = {score.lang: score.n for score in result.scores if score.method == method}
        assert (counts["all"], counts.get("seen-in-training", 0)) == (blind, seen)


def test_experiment_1_trains_on_twins_and_says_so(public_data, tiny_folder):
    result = harness.evaluate(tiny_folder("bert"), "thanking", "probe", split="ex1", variants=False)
    assert result.run.record.system.methods["probe"].training[0].items == 40
    assert (result.score("probe").n, result.score("probe", "seen-in-training").n) == (0, 40)


def test_a_released_probe_knows_its_sentences_under_another_pronoun(public_data):
    items = harness.load_task("wsc273").items
    seen = overlapping_families(items, set(load_probe("mbert").fingerprints))
    assert {"124", "125", "160", "161", "252", "253", "254"} <= {
        each.id for each in items if each.family in seen
    }


@pytest.mark.parametrize(
    ("trained", "tested", "options", "lang"),
    [
        (
            "Al met Bo, and [he] said he won.",
            "Al met Bo, and he said [he] won.",
            ("Al", "Bo"),
            "en",
        ),
        ("Al met Bo, and _ said he won.", "AL met Bo and he said [he] won", ("Al", "Bo"), "en"),
        (
            "ケンはボブに[彼]の本を彼の家で見せた。",
            "ケンはボブに彼の本を[彼]の家で見せた。",
            ("ケン", "ボブ"),
            "ja",
        ),
    ],
)
def test_the_marked_pronoun_does_not_hide_a_sentence(trained, tested, options, lang):
    marks = {fingerprint(item(trained, *options, lang).problem)}
    assert overlapping_families([item(tested, *options, lang)], marks) == {"f"}
    assert not overlapping_families([item(f"{tested} 2", *options, lang)], marks)


def test_vowel_signs_tell_sentences_apart_and_released_fingerprints_still_match():
    one, other = (item(f"राम श्याम से _ {word}", "राम", "श्याम", "hi") for word in ("मिला", "मिले"))
    assert not overlapping_families([other], {fingerprint(one.problem)})
    assert overlapping_families([one], {digest("रमशयमसमल", length=12)}) == {"f"}


@pytest.mark.parametrize(
    ("model", "task", "is_known"),
    [
        ("google/flan-t5-large", "wsc273", True),
        ("./models/Flan-UL2", "lending", True),
        ("google/flan-t5-base", "wino6", False),
        ("google-t5/t5-base", "wsc273", False),
    ],
)
def test_a_model_tuned_on_the_task_is_not_called_zero_shot(cli, tmp_path, model, task, is_known):
    save_run(make_run([row("a")], model=model, task=task), tmp_path / "run", [])
    shown = cli("show", tmp_path / "run").out
    assert ("Flan collection" in shown, "Not trained" in shown) == (is_known, not is_known)
    [score, _] = json.loads(cli("show", tmp_path / "run", "--json").out)["results"]
    assert bool(score["known_training"]) == is_known
    assert ("Flan collection" in harness.table(tmp_path / "run").render("csv")) == is_known


def test_such_a_model_has_no_rank(cli, tmp_path, public_data):
    simulator = Simulator(harness.load_task("wsc273"), variants=False)
    for name in ("flan-t5-base", "t5-base"):
        store(simulator.run(name, {"span-fill": 0.7}), tmp_path / "runs" / name)
    cli("leaderboard", "build", tmp_path / "runs", "-o", tmp_path / "site")
    [board] = json.loads((tmp_path / "site" / "leaderboard.json").read_text())["boards"]
    assert {e["model"]: (e["track"], e["rank"]) for e in board["entries"]} == {
        "t5-base": ("zero-shot", 1),
        "flan-t5-base": ("other-task", None),
    }


def test_heads_refuses_too_few_usable_items_as_eval_does(tiny_folder):
    task = harness.load_task("wino6")
    absent = (harness.Candidate("nobody", None), harness.Candidate("no one", None))
    english = [each for each in task.items if each.problem.lang == "en"]
    unusable = [replace(e, problem=replace(e.problem, candidates=absent)) for e in english[6:]]
    task = replace(task, items=(*english[:6], *unusable))
    for study in (heads, lambda *given: harness.evaluate(*given, "probe")):
        with pytest.raises(harness.HarnessError, match="needs 20 usable items"):
            study(tiny_folder("bert"), task)


@pytest.mark.parametrize(("split", "is_marked"), [("dev", True), ("ex2", False)])
def test_a_released_run_of_the_solver_on_its_own_sentences_is_marked(split, is_marked):
    run = make_run(
        [row("a", method="kb")],
        {"kb": MethodRecord(track="knowledge")},
        task="thanking",
        split=split,
    )
    released = replace(run, record=run.record.model_copy(update={"format_version": 1}))
    assert ("rules were written" in harness.table(harness.Result(released)).render()) == is_marked
