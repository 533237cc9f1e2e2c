import json
import math
import random
import shutil
from dataclasses import replace

import numpy as np
import peft
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM

import harness
from harness.finetuning import job, loop
from harness.finetuning.job import finetune
from harness.finetuning.pointing import twin_loss
from harness.finetuning.recipe import Epoch, PointerRecipe
from harness.leaderboard.tracks import track_of
from harness.methods import pointer_files
from harness.methods.pointer import Pointer
from harness.models.declaration import declared_training
from harness.models.opening import Runtime, open_model
from harness.report import write_study
from harness.results.labels import credited_model
from harness.run import study
from harness.run.settings import Settings
from harness.splits import fingerprint
from tests import tiny
from tests.methods.test_contract import check_contract
from tests.run.test_distributed import launch

THINGS = ["box", "bag", "table", "door", "wall", "car", "water", "glass", "paper", "rope", "room"]
SENTENCE = "The box hit the wall because [it] was too old."


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """After "too" the pronoun is the first thing, and after "not" the second."""
    pairs = [(one, two) for one in THINGS for two in THINGS if one != two]
    lines = ["sentence\toption1\toption2\tanswer\tgroup\tlang"]
    for n, (one, two) in enumerate(random.Random(0).sample(pairs, 100)):
        for cue, answer in (("too", 1), ("not", 2)):
            text = f"The {one} and the {two} because _ was {cue} so."
            options, answer = ((one, two), answer) if n % 2 else ((two, one), 3 - answer)
            lines.append("\t".join([text, *options, str(answer), f"g{n}", "en"]))
    path = tmp_path_factory.mktemp("planted") / "planted.tsv"
    path.write_text("\n".join(lines))
    task = harness.load_task(path)
    return replace(task, items=tuple(replace(i, family=i.group) for i in task.items))


@pytest.fixture(scope="module")
def pointer(tmp_path_factory, tiny_folder):
    folder = tmp_path_factory.mktemp("pointer") / "tuned"
    recipe, task = PointerRecipe(epochs=1, learning_rate=1e-2), harness.load_task("wino6")
    finetune(
        str(tiny_folder("xlm-roberta")), task, folder, recipe, Settings(), Runtime(cache=False)
    )
    return folder


@pytest.fixture
def published(pointer, tmp_path, monkeypatch):
    """The pointer, as if it came with the package."""
    shutil.copytree(pointer, tmp_path / "probes" / "tiny-pointer")
    monkeypatch.setattr(pointer_files, "bundled", lambda name: tmp_path / name)


def tune(cli, model, output, *more):
    fixed = "--method", "pointer", "--task", "wino6"
    return cli("finetune", "--model", model, "--output", output, *fixed, *more)


def scores(result):
    return np.array([row.scores for row in result.run.rows])


def test_a_tiny_model_learns_a_planted_rule(planted, tmp_path):
    base = str(tiny.save(tmp_path / "base", *tiny.build("bert", initializer_range=0.1)))
    accuracy = {}
    for name, rate, epochs in (("frozen", 1e-12, 1), ("tuned", 1e-2, 20)):
        recipe = PointerRecipe(epochs, rate, batch_size=16, layers="0-2")
        finetune(base, planted, tmp_path / name, recipe, Settings(), Runtime())
        held_out = harness.evaluate(tmp_path / name, planted, variants=False).score("pointer")
        assert held_out.n == 40
        accuracy[name] = held_out.accuracy
    assert accuracy["frozen"] < 0.75
    assert accuracy["tuned"] > 0.95

    heads = study.heads(tmp_path / "tuned", planted, method="pointer")
    assert heads.details["items"] == 40
    assert np.max(heads.details["before"]) < 0.8
    assert np.abs(np.array(heads.details["after"]) - 0.5).max() > 0.45
    write_study(heads.summary(), tmp_path / "heads")
    assert {"heads.png", "tuning.md"} <= {path.name for path in (tmp_path / "heads").iterdir()}


def test_a_resumed_job_ends_like_an_unbroken_one(cli, tiny_folder, tmp_path, monkeypatch):
    more = "--epochs", 3, "--task", "everyday", "--batch-size", 44
    tune(cli, tiny_folder("bert"), tmp_path / "unbroken", *more)
    monkeypatch.setattr(loop, "STEPS_PER_CHECKPOINT", 2)
    real, steps = loop.Trainer._step, []

    def interrupted(self, batch, step):
        steps.append(step)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return real(self, batch, step)

    monkeypatch.setattr(loop.Trainer, "_step", interrupted)
    assert tune(cli, tiny_folder("bert"), tmp_path / "broken", *more).status == 130
    assert tune(cli, tiny_folder("bert"), tmp_path / "broken", *more).status == 0
    assert steps == [*range(8), *range(6, 11)]
    for file in (tmp_path / "unbroken").iterdir():
        assert (tmp_path / "broken" / file.name).read_bytes() == file.read_bytes(), file.name


def test_a_later_epoch_shows_the_hardest_examples(planted, tiny_folder, tmp_path, monkeypatch):
    real, epochs = loop.Trainer._step, []

    def watched(self, batch, step):
        losses = real(self, batch, step)
        pairs = [tuple(twin[0].input.ids for twin in example) for example in batch]
        epochs.append(dict(zip(pairs, losses.tolist(), strict=True)))
        return losses

    monkeypatch.setattr(loop.Trainer, "_step", watched)
    recipe = PointerRecipe(epochs=2, batch_size=1000)
    finetune(str(tiny_folder("bert")), planted, tmp_path / "p", recipe, Settings(), Runtime())
    first, second = epochs
    assert len(second) == math.ceil(0.6 * len(first))
    easy = first.keys() - second.keys()
    assert max(map(first.get, easy)) < min(map(first.get, second))


def test_the_last_epoch_is_kept_though_its_loss_is_higher(cli, tiny_folder, tmp_path, monkeypatch):
    readouts = []

    def worse(self, _):
        readouts.append(self._objective.readout[-1].tolist())
        return Epoch(loss=len(readouts), accuracy=0.5)

    monkeypatch.setattr(loop.Trainer, "_measure", worse)
    outcome = tune(cli, tiny_folder("bert"), tmp_path / "p", "--epochs", 4, "--json")
    assert json.loads(outcome.out)["kept_epoch"] == 4
    kept = json.loads((tmp_path / "p/pointer.json").read_text())["weights"][-1]
    assert kept == readouts[3] != readouts[0]


def test_two_processes_tune_the_pointer_that_one_does(cli, tiny_folder, tmp_path):
    # The last batch holds one pair, which leaves a process with no share of it.
    options = "--method", "pointer", "--task", "wino6", "--model", tiny_folder("bert")
    options += "--batch-size", 142, "--epochs", 2, "--device", "cpu", "--dtype", "float32"
    assert cli("finetune", *options, "--output", tmp_path / "one").status == 0
    done = launch(2, "-m", "harness", "finetune", *options, "--output", tmp_path / "two")
    assert done.returncode == 0, done.stderr
    one, two = (load_file(tmp_path / n / "adapter_model.safetensors") for n in ("one", "two"))
    torch.testing.assert_close(one, two, atol=2e-4, rtol=0)


def test_the_scores_are_those_of_peft_and_the_readout(pointer, tiny_folder):
    base = AutoModelForMaskedLM.from_pretrained(
        tiny_folder("xlm-roberta"), attn_implementation="eager"
    )
    module, tokenizer = peft.PeftModel.from_pretrained(base, pointer), tiny.unigram()
    assert all(w.any() for n, w in module.named_parameters() if "query.lora_B" in n)
    text = SENTENCE.replace("[it]", "<mask>")
    encoding = tokenizer(text, return_tensors="pt")
    weights = torch.tensor(json.loads((pointer / "pointer.json").read_text())["weights"])
    layers = torch.cat(module(**encoding, output_attentions=True).attentions)[: len(weights)]
    from_mask = layers[:, :, encoding.char_to_token(text.index("<mask>"))]
    expected = []
    for word in ("box", "wall"):
        places = {encoding.char_to_token(text.index(word) + at) for at in range(len(word))}
        expected.append(
            (weights * (from_mask[..., list(places)].sum(-1) + 1e-8).log()).sum().item()
        )

    problem = harness.problem_from_text(SENTENCE, "box", "wall", "en")
    task = harness.Task("one", "1", "all", (harness.Item("1", problem, 1, "1", "1"),))
    [found] = scores(harness.evaluate(pointer, task, variants=False))
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("architecture", tiny.ENCODERS)
def test_scoring_gives_the_loss_that_training_measured(architecture, tiny_folder, tmp_path):
    task, recipe = harness.load_task("wino6"), PointerRecipe(1, learning_rate=1e-2, batch_size=64)
    base, settings = str(tiny_folder(architecture)), Settings()
    [epoch] = finetune(base, task, tmp_path / "p", recipe, settings, Runtime()).epochs
    assert any(
        w.any()
        for n, w in load_file(tmp_path / "p/adapter_model.safetensors").items()
        if "lora_B" in n
    )

    _, stopping = job._set_aside(job._chosen_items(task, recipe, settings)[1], recipe, 0)
    found = scores(harness.evaluate(tmp_path / "p", replace(task, items=stopping), variants=False))
    leads = torch.tensor(
        [(a - b) * (3 - 2 * i.answer) for (a, b), i in zip(found, stopping, strict=True)]
    )
    loss = torch.stack([twin_loss(pair) for pair in leads.view(-1, 2)]).mean()
    assert loss.item() == pytest.approx(epoch.loss, abs=0.01)


def test_it_declares_its_training_in_a_few_bytes_an_item(pointer):
    result = harness.evaluate(pointer, "wino6", variants=False)
    assert result.score("pointer", "seen-in-training").n == 960
    assert result.score("pointer").n == 240
    [training] = result.run.record.system.methods["pointer"].training
    assert (training.task, training.langs, training.items) == ("wino6", ("en",), 160)
    config = json.loads((pointer / "config.json").read_text())
    assert len(config["wino_harness_training"]["fingerprints"]) <= 8 * 960


def test_held_out_tasks_are_not_trained_on(cli, tiny_folder, tmp_path):
    english = [item for item in harness.load_task("wino6").items if item.problem.lang == "en"]
    rows = [
        [i.problem.marked_text, *(c.text for c in i.problem.candidates), str(i.answer)]
        for i in english[:80:2]
    ]
    lines = map("\t".join, [["sentence", "option1", "option2", "answer"], *rows])
    (tmp_path / "test.tsv").write_text("\n".join(lines))
    outcome = tune(cli, tiny_folder("bert"), tmp_path / "p", "--hold-out", tmp_path / "test.tsv")
    assert outcome.status == 0, outcome.err
    seen = declared_training(json.loads((tmp_path / "p/config.json").read_text())).fingerprints
    was_seen = [fingerprint(item.problem) in seen for item in english]
    assert not any(was_seen[:80])
    assert sum(was_seen[80:]) > 80


@pytest.mark.usefixtures("published")
def test_a_published_pointer_needs_no_training_and_is_the_default_of_resolve(
    cli, pointer, tiny_folder
):
    base = tiny_folder("xlm-roberta")
    result = harness.evaluate(base, "everyday", "pointer", limit=4)
    assert result.run.record.provenance.device == "cpu"
    assert result.run.record.system.model == str(base)
    assert result.run.record.system.methods["pointer"].training[0].task == "wino6"
    warm = harness.evaluate(base, "everyday", "pointer", limit=4).run.record
    assert (warm.provenance.device, warm.provenance.cached_from) == ("cache", "cpu")
    assert (track_of(warm, "pointer"), credited_model(warm, "pointer")) == ("other-task", str(base))
    own = harness.evaluate(pointer, "everyday", limit=4)
    np.testing.assert_allclose(scores(result), scores(own), atol=1e-5)

    outcome = cli("resolve", SENTENCE, "--options", "box", "wall", "--model", base, "--json")
    [answer] = json.loads(outcome.out)["results"]
    assert (answer["method"], len(answer["explanation"])) == ("pointer", 5)
    assert answer["texts"] == [SENTENCE.replace("[it]", "<mask>")]


def test_a_candidate_in_other_letters_is_answered_and_flagged(cli, pointer):
    def resolve(*options):
        words = "The boxes hit the wall because _ was old.", "--options", *options, "--lang", "en"
        outcome = cli("resolve", *words, "--model", pointer, "--method", "pointer", "--json")
        return json.loads(outcome.out)["results"][0]

    near, exact = resolve("box", "wall"), resolve("boxes", "wall")
    assert (near["flags"], exact["flags"]) == (["near-mention"], [])
    assert near["scores"] == exact["scores"]
    assert resolve("the guest", "wall")["reason"] == "candidate not in the text"


def test_asking_for_training_adjusts_the_readout_in_folds(pointer):
    options = {"lang": "en", "variants": False}
    tuned = harness.evaluate(pointer, "everyday", **options).run.record.system.methods["pointer"]
    result = harness.evaluate(pointer, "everyday", train_lang="fr", **options)
    refitted = result.run.record.system.methods["pointer"]
    assert [(t.task, t.langs) for t in refitted.training] == [
        ("wino6", ("en",)),
        ("everyday", ("fr",)),
    ]
    assert refitted.head_weights != tuned.head_weights


def test_a_pointer_refuses_a_base_that_has_changed(cli, tmp_path):
    base = tiny.save(tmp_path / "base", *tiny.build("bert"))
    assert tune(cli, base, tmp_path / "p", "--train-limit", 40).status == 0
    tiny.save(base, *tiny.build("bert", seed=1))
    with pytest.raises(harness.HarnessError, match="Restore that model"):
        harness.evaluate(tmp_path / "p", "wino6")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--alpha", 1), "--alpha is not an option of --method pointer"),
        (("--method", "mlm", "--rank", 4), "--rank is not an option of --method mlm"),
        (("--method", "probe"), "method to tune for"),
        (("--layers", "1-3"), "between 0 and 2"),
        (("--patience", 1), "--patience is not an option of --method pointer"),
        (("--rank", 0), "rank must be above 0"),
        (("--dtype", "float16"), "bfloat16 or float32"),
        (("--hold-out", "wino6"), "Too little is left"),
    ],
)
def test_a_bad_option_is_refused(options, message, cli, tiny_folder, tmp_path):
    outcome = tune(cli, tiny_folder("bert"), tmp_path / "p", *options)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert message in outcome.err


def test_a_model_without_a_pointer_is_told_how_to_get_one(cli, pointer, tiny_folder, tmp_path):
    with pytest.raises(harness.HarnessError, match="harness finetune --method pointer"):
        harness.evaluate(tiny_folder("bert"), "wino6", "pointer")
    assert "is one already" in tune(cli, pointer, tmp_path / "p").err
    assert "is for encoder models" in tune(cli, tiny_folder("gpt2"), tmp_path / "p").err


def test_the_frozen_weights_may_be_in_bfloat16(cli, tiny_folder, tmp_path):
    losses = []
    for dtype in ("float32", "bfloat16"):
        outcome = tune(cli, tiny_folder("bert"), tmp_path / dtype, "--dtype", dtype, "--json")
        losses.append(json.loads(outcome.out)["history"][0]["loss"])
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], abs=0.05)


def test_it_keeps_the_contract_of_a_method(pointer):
    def predictor(batch_size=None):
        return Pointer(open_model(pointer, Runtime(cache=False, batch_size=batch_size))).fit([])

    check_contract(predictor)


def test_transfer_has_a_row_for_the_pointer_as_tuned(cli, pointer, tmp_path):
    options = "--task", "everyday", "--lang", "en,fr", "--limit", 10, "--output", tmp_path / "out"
    outcome = cli("transfer", "--model", pointer, "--method", "pointer", *options, "--json")
    rows = {(r["train_lang"], r["lang"]): r for r in json.loads(outcome.out)["results"]}
    assert list(dict.fromkeys(name for name, _ in rows)) == ["none", "en", "fr", "all"]
    alone = harness.evaluate(pointer, "everyday", lang="en,fr", limit=10, variants=False)
    stored = harness.load_result(tmp_path / "out" / "runs" / "none")
    assert stored.run.rows == alone.run.rows
    assert rows["none", "fr"]["accuracy"] == alone.score("pointer", "fr").accuracy


@pytest.mark.usefixtures("published")
def test_the_view_of_a_sentence_shows_the_tuned_heads(tiny_folder):
    view = study.look(tiny_folder("xlm-roberta"), SENTENCE, ("box", "wall"), method="pointer")
    assert {"text": "<mask>", "role": "pronoun"} in view["pieces"]
    assert view["trained_on"].startswith("wino6 in en")
    base = open_model(tiny_folder("xlm-roberta"), Runtime())
    heaviest = np.abs(pointer_files.open_pointer(base).weights).max()
    assert abs(view["results"][0]["weight"]) == heaviest
