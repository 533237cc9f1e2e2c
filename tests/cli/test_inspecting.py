"""`resolve`, `show`, and saved probes."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.methods import probe_files
from harness.models.model import Model
from tests import tiny

pytestmark = pytest.mark.usefixtures("in_scratch")

SENTENCE = "The ice cracked under the sled because [it] was too thin."
OPTIONS = "--options", "the ice", "the sled"


@pytest.fixture
def saved(cli, tiny_folder):
    """A probe trained on the first 30 English families of wino6."""
    model = "--model", tiny_folder("bert"), "--method", "probe-top2", "--no-variants"
    cli("eval", *model, "--lang", "en", "--train-limit", 60, "--save-probe", "mine.json")
    return Path("mine.json")


@pytest.mark.parametrize(("architecture", "method"), [("bert", "mlm"), ("gpt2", "suffix")])
def test_resolve(cli, tiny_folder, architecture, method):
    arguments = "resolve", SENTENCE, *OPTIONS, "--model", tiny_folder(architecture)
    [answer] = json.loads(cli(*arguments, "--json").out)["results"]
    assert answer["referent"] == OPTIONS[1 + answer["scores"].index(max(answer["scores"]))]
    assert f"{method}: {answer['referent']}" in cli(*arguments).out


def test_resolve_needs_no_model_for_a_control_and_keeps_markup_as_text(cli):
    outcome = cli(
        "resolve",
        "A <b> hit a :bell: as _ fell.",
        "--options",
        "<b>",
        ":bell:",
        "--method",
        "nearest",
    )
    assert "nearest: :bell:" in outcome.out


def test_show_gives_errors_and_one_item_with_its_twin(cli, tiny_folder):
    cli("eval", "--model", tiny_folder("gpt2"), "--lang", "en", "--limit", 6, "--output", "run")
    score = harness.load_result("run").score("suffix")
    assert f"{round(6 * (1 - score.accuracy))} items missed" in cli("show", "run", "--errors").out
    one, twin = harness.load_task("wino6").items[:2]
    shown = cli("show", "run", "--item", one.id).out
    assert one.problem.marked_text in shown
    assert f"{twin.id}, its twin" in shown
    assert f"{one.problem.candidates[0].text}: Ġ" in shown
    assert "no item 'x'" in cli("show", "run", "--item", "x").err


def test_show_refuses_data_that_has_changed(cli):
    Path("my.csv").write_text("sentence,option1,option2,answer\nAl saw Bo as _ left.,Al,Bo,2\n")
    cli("eval", "--task", "my.csv", "--method", "first", "--output", "run")
    assert "Al saw Bo" in cli("show", "run", "--errors").out
    Path("my.csv").write_text("sentence,option1,option2,answer\nAl met Bo as _ left.,Al,Bo,2\n")
    assert "no longer holds" in cli("show", "run", "--errors").err


def test_a_saved_probe_scores_what_it_has_seen_apart(saved, tiny_folder):
    assert len(json.loads(saved.read_text())["weights"]) == 2
    result = harness.evaluate(tiny_folder("bert"), probe=saved, variants=False)
    assert result.score("probe-top2", "seen-in-training").n == 360
    assert result.score("probe-top2").n == 840


def test_a_saved_probe_refuses_another_model_damage_and_overwriting(cli, saved, tiny_folder):
    assert "another model" in cli("eval", "--model", tiny_folder("electra"), "--probe", saved).err
    assert "exists" in cli("eval", "--model", tiny_folder("bert"), "--save-probe", saved).err
    saved.write_text(saved.read_text().replace('"layers": 3', '"layers": 0'))
    assert "is not a probe" in cli("eval", "--model", tiny_folder("bert"), "--probe", saved).err


def test_a_probe_can_be_kept_in_its_runs_folder_or_its_models(cli, tiny_folder):
    shutil.copytree(tiny_folder("bert"), "model")
    arguments = "eval", "--model", "model", "--limit", 2, "--no-variants"
    assert cli(*arguments, "--output", "run", "--save-probe", "run/probe.json").status == 0
    assert harness.load_result("run").score("probe").n == 12
    shutil.copy("run/probe.json", "model")
    assert cli(*arguments, "--probe", "model/probe.json").status == 0


def test_a_published_probe_is_the_default_on_a_small_task(saved, tiny_folder, monkeypatch):
    monkeypatch.setattr(probe_files, "_published_files", lambda: {"tiny": saved})

    def protocol(**options):
        result = harness.evaluate(tiny_folder("bert"), methods="probe-top2", limit=2, **options)
        return result.run.record.system.methods["probe-top2"].training[0].protocol

    assert protocol() == "saved probe"
    assert protocol(train_lang="en") == "5 folds by family"


def test_errors_are_narrowed_by_language_and_tag(cli):
    cli("eval", "--method", "first", "--no-variants", "-o", "run")
    assert (
        "25 items missed" in cli("show", "run", "--errors", "--lang", "jp", "--tag", "social").out
    )
    assert "Did you mean 'social'" in cli("show", "run", "--errors", "--tag", "socal").err
    assert "Add --errors" in cli("show", "run", "--lang", "en").err


def test_resolve_prints_the_texts_that_were_scored(cli, tiny_folder):
    arguments = "resolve", SENTENCE, *OPTIONS, "--model", tiny_folder("gpt2")
    filled = [SENTENCE.replace("[it]", option) for option in OPTIONS[1:]]
    assert json.loads(cli(*arguments, "--json").out)["results"][0]["texts"] == filled
    assert all(f"scored: {text}" in cli(*arguments).out for text in filled)


@pytest.mark.parametrize("shots", [0, 2])
def test_show_prints_what_the_model_read_even_when_the_model_is_gone(cli, monkeypatch, shots):
    real, read = Model.log_probs, set()
    monkeypatch.setattr(
        Model, "log_probs", lambda m, qs: read.update(q.text for q in qs) or real(m, qs)
    )
    module, tokenizer = tiny.build("gpt2")
    harness.evaluate(module, tokenizer=tokenizer, lang="en", limit=2, shots=shots, output="run")
    shown = " ".join(cli("show", "run", "--item", "en-001a").out.split())
    # Of the item's five versions and the twin as written, each with either option.
    assert sum(f"scored: {' '.join(text.split())}" in shown for text in read) == 12


def test_show_prints_no_text_that_todays_rules_would_make_otherwise(cli, tiny_folder, monkeypatch):
    cli("eval", "--model", tiny_folder("gpt2"), "--lang", "en", "--limit", 2, "--output", "run")
    monkeypatch.setattr("harness.run.selection.fill", lambda problem, index: "another text")
    shown = cli("show", "run", "--item", "en-001a").out
    assert ("scored:" in shown, "rules of grammar have changed" in shown) == (False, True)


def test_a_files_own_column_names_serve_every_command(cli):
    Path("my.csv").write_text("text,a,b,label\nAl saw Bo as _ left.,Al,Bo,2\n")
    options = "--task", "my.csv", "--columns", "sentence=text,option1=a,option2=b,answer=label"
    assert cli("eval", *options, "--method", "first", "-o", "run").status == 0
    assert "Al saw Bo" in cli("show", "run", "--errors").out
    assert cli("leaderboard", "build", "run", *options, "--strict").status == 0
    assert cli("variants", *options).status == 0


def test_resolve_finds_the_sentences_language(cli, tiny_folder):
    sentence = "Marc a remercié Paul parce qu'[il] avait réparé le vélo."
    done = cli("resolve", sentence, "--options", "Marc", "Paul", "-m", tiny_folder("gpt2"))
    assert "parce que Marc avait" in done.out
