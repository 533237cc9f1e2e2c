"""What every registered method must do."""

from dataclasses import replace
from functools import cache, partial

import pytest

import harness
from harness.methods.base import Context
from harness.methods.catalogue import SUMMARIES
from harness.methods.registry import build_method
from harness.models.opening import Runtime, open_model
from harness.splits import limit_items
from tests import tiny

ITEMS = harness.load_task("wino6").items
TRAIN = ITEMS[100:160]
PROBLEMS = [
    *(item.problem for item in limit_items(ITEMS, 2)),
    harness.problem_from_text("Ada thanked Eve because _ had fixed the gate.", "Ada", "Eve", "en"),
    harness.problem_from_text("Ada waved until [she] was out of sight.", "Ada", "the guest", "en"),
    harness.problem_from_text("Ada looked for Eve and found [her]", "Ada", "Eve", "en"),
]
ARCHITECTURES = {"encoder": "xlm-roberta", "causal": "llama", "encoder-decoder": "t5"}
KINDS = {name: kind for name, (kind, _) in SUMMARIES.items()} | {"kb+mlm": "encoder"}
KINDS |= {"kb-blend+mlm": "encoder", "kb-blend+probe": "encoder", "kb-blend+suffix": "causal"}
del KINDS["generate"]  # A random model writes no answer. tests/chat covers it.
del KINDS["pointer"]  # It has to be tuned first. tests/finetuning holds it to this contract.
built = cache(tiny.build)


def predictor(name, batch_size=None):
    model = None
    if kind := KINDS[name]:
        module, tokenizer = built(ARCHITECTURES[kind], max_position_embeddings=400)
        model = open_model(module, Runtime(cache=False, batch_size=batch_size), tokenizer)
    return build_method(name, Context(model)).fit(TRAIN)


@pytest.mark.parametrize("name", KINDS)
def test_contract(name, request):
    if name.startswith("kb"):
        request.getfixturevalue("solver_inputs")
    check_contract(partial(predictor, name))


def check_contract(predictor):
    fitted = predictor()
    answers = fitted.predict(PROBLEMS)
    assert len(answers) == len(PROBLEMS)
    assert any(answer.choice for answer in answers)
    assert all(answer.choice or answer.reason for answer in answers)
    assert fitted.predict([]) == []

    backwards = predictor(batch_size=3).predict(PROBLEMS[::-1])[::-1]
    turned = fitted.predict([replace(p, candidates=p.candidates[::-1]) for p in PROBLEMS])
    for answer, again, other_way in zip(answers, backwards, turned, strict=True):
        assert again.choice == answer.choice
        assert again.scores == pytest.approx(answer.scores, abs=1e-3)
        assert other_way.choice == (answer.choice and 3 - answer.choice)
