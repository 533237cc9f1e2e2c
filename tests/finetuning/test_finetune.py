import json

import pytest
import torch
from accelerate import Accelerator
from transformers import AutoModelForMaskedLM

import harness
from harness.finetuning import loop
from harness.finetuning.margin import MarginObjective, candidate_losses, margin_loss
from harness.finetuning.recipe import Recipe
from harness.models.opening import Runtime, open_model
from harness.models.queries import ScoreQuery
from harness.models.tokenising import Tokeniser
from tests import tiny
from tests.models import plain


def finetune(cli, model, output, *more):
    fixed = "--task", "wino6", "--learning-rate", "1e-3", "--epochs", 2, "--batch-size", 32
    return cli("finetune", "--model", model, "--output", output, *fixed, *more)


def test_the_loss_is_kocijans():
    module, tokenizer = tiny.build("xlm-roberta")
    asked = [
        ScoreQuery(
            f"The jar hit the floor and {name} broke.", harness.Span(26, 26 + len(name)), "masked"
        )
        for name in ("the jar", "the kitchen floor")
    ]
    right, wrong = (-torch.tensor(plain.log_probs(module, tokenizer, q)).mean() for q in asked)
    example = tuple(plan.reads[0] for plan in Tokeniser(tokenizer).scores(asked))
    losses = margin_loss(candidate_losses(module, [example, example[::-1]]), alpha=20, beta=0.2)
    expected = [a + 20 * max(0, 0.2 + a - b) for a, b in ((right, wrong), (wrong, right))]
    assert losses.tolist() == pytest.approx(list(map(float, expected)), abs=1e-3)


@pytest.mark.parametrize("architecture", tiny.ENCODERS)
def test_a_step_moves_the_weights_as_plain_torch_does(architecture, tmp_path):
    dropouts = {k: 0.0 for k in tiny.build(architecture)[0].config.to_dict() if "dropout" in k}
    module, tokenizer = tiny.build(architecture, **dropouts)
    base = open_model(tiny.save(tmp_path, module, tokenizer), Runtime())
    recipe, items = Recipe(learning_rate=1e-3), harness.load_task("wino6").items[:6]
    objective = MarginObjective(base, recipe, alone=True)
    examples = objective.examples(items, training=True)
    trainer = loop.Trainer(Accelerator(cpu=True), objective, recipe, seed=0)
    trainer._step(examples, 0)

    def loss(read):
        logits = module(torch.tensor([read.input.ids])).logits[0, list(read.positions)]
        return torch.nn.functional.cross_entropy(logits, torch.tensor(read.targets))

    losses = torch.stack([torch.stack(list(map(loss, example))) for example in examples])
    margin_loss(losses, 20, 0.2).mean().backward()
    assert torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0) > 1
    for name, weight in objective.model.named_parameters():
        if (gradient := module.get_parameter(name).grad) is not None:
            moment = trainer._optimizer.state[weight]["exp_avg"]
            torch.testing.assert_close(moment, 0.1 * gradient, atol=2e-6, rtol=1e-3)


def test_the_result_is_an_ordinary_model_that_declares_its_training(cli, tmp_path):
    # With small weights, ten steps are enough to learn something.
    base = tiny.save(tmp_path / "base", *tiny.build("bert", initializer_range=0.02))
    outcome = finetune(cli, base, tmp_path / "tuned", "--json")
    assert len(json.loads(outcome.out)["history"]) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"base", "tuned"}

    result = harness.evaluate(tmp_path / "tuned", methods="mlm", variants=False)
    assert result.score("mlm", "seen-in-training").n == 960
    assert result.score("mlm").n == 240
    before = harness.evaluate(base, methods="mlm", variants=False).run.rows
    gains = [
        new.scores[new.answer - 1] - old.scores[old.answer - 1]
        for new, old in zip(result.run.rows, before, strict=True)
        if new.seen and new.lang == "en"
    ]
    assert sum(gain > 0 for gain in gains) > 0.8 * len(gains)
    assert result.run.record.system.methods["mlm"].track == "trained"
    assert finetune(cli, base, tmp_path / "tuned").status == 2


def test_a_resumed_job_ends_like_an_unbroken_one(cli, tiny_folder, tmp_path, monkeypatch):
    finetune(cli, tiny_folder("bert"), tmp_path / "unbroken")
    monkeypatch.setattr(loop, "STEPS_PER_CHECKPOINT", 2)
    real, steps = loop.Trainer._step, []

    def interrupted(self, batch, step):
        steps.append(step)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return real(self, batch, step)

    monkeypatch.setattr(loop.Trainer, "_step", interrupted)
    assert finetune(cli, tiny_folder("bert"), tmp_path / "broken").status == 130
    assert (
        "another --output"
        in finetune(cli, tiny_folder("bert"), tmp_path / "broken", "--beta", 1).err
    )
    assert finetune(cli, tiny_folder("bert"), tmp_path / "broken").status == 0
    assert steps == [*range(8), *range(6, 10)]
    one, two = (AutoModelForMaskedLM.from_pretrained(tmp_path / n) for n in ("unbroken", "broken"))
    torch.testing.assert_close(one.state_dict(), two.state_dict())


def test_it_stops_when_the_loss_no_longer_falls(cli, tiny_folder, tmp_path, monkeypatch):
    losses = iter([3.0, 2.0, 2.5, 2.4, 1.0])
    monkeypatch.setattr(
        loop.Trainer, "_measure", lambda *_: loop.Epoch(loss=next(losses), accuracy=0)
    )
    outcome = finetune(cli, tiny_folder("bert"), tmp_path / "tuned", "--epochs", 9, "--json")
    report = json.loads(outcome.out)
    assert (report["kept_epoch"], len(report["history"])) == (2, 4)
