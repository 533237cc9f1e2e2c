"""Real models agree with the XWINO authors' code, minicons and lm-eval."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.methods.probe import probe_features
from harness.models.opening import Runtime, open_model

pytestmark = pytest.mark.usefixtures("public_data")


def reference(name):
    return json.loads((Path(__file__).parents[1] / "reference" / f"{name}.json").read_text())


def winogrande_scores(model, method, count):
    task = harness.load_task("winogrande")
    result = harness.evaluate(
        model, replace(task, items=task.items[:count]), method, variants=False
    )
    return [row.scores for row in result.run.rows]


def test_attention_features(hub_model):
    lines, items = reference("xwino_attention_mbert")["lines"], harness.load_task("xwino").items
    chosen = [items[int(line) - 1] for line in lines]
    model = open_model(hub_model("mbert"), Runtime())
    features = probe_features(model, [item.problem for item in chosen])
    for item, own, theirs in zip(chosen, features, lines.values(), strict=True):
        np.testing.assert_allclose(own[item.answer - 1], theirs["right"], atol=1e-4)
        np.testing.assert_allclose(own[2 - item.answer], theirs["wrong"], atol=1e-4)


@pytest.mark.parametrize("method", ["pll", "pll-word"])
def test_minicons(method, hub_model):
    scores = winogrande_scores(hub_model("mbert"), method, 8)
    np.testing.assert_allclose(scores, reference("minicons_mbert")[method][:8], atol=1e-2)


def test_lm_eval(hub_model):
    scores = winogrande_scores(hub_model("smollm2"), "suffix-lm-eval", 100)
    np.testing.assert_allclose(
        scores, reference("lm_eval_smollm2")["suffix-lm-eval"][:100], atol=1e-2
    )
