"""The tuned paths give what plain transformers gives, whatever the batch."""

import random

import numpy as np
import pytest
import torch

from harness.methods.attention import attention_query
from harness.methods.causal import Sentence, Suffix
from harness.methods.likelihood import CandidateLikelihood, PseudoLikelihood
from harness.models import local, matmul
from harness.models.opening import Runtime, open_model
from harness.splits import limit_items
from harness.tasks import load_task
from tests import tiny
from tests.models import plain

PROBLEMS = [item.problem for item in limit_items(load_task("wino6").items, 2)]
ATTENTION = [attention_query(problem, problem.slot) for problem in PROBLEMS]


def opened(module, tokenizer, **runtime):
    return open_model(module, Runtime(cache=False, **runtime), tokenizer)


def queries(method, problems=PROBLEMS):
    return [method.option(problem, index).query for problem in problems for index in (0, 1)]


def assert_scores_agree(module, tokenizer, model, asked):
    for query, scores in zip(asked, model.log_probs(asked), strict=True):
        assert scores.log_probs == pytest.approx(
            plain.log_probs(module, tokenizer, query), abs=2e-4
        )


@pytest.mark.parametrize("architecture", tiny.ENCODERS)
def test_attention(architecture):
    module, tokenizer = tiny.build(architecture)
    expected = np.array([plain.attention(module, tokenizer, query) for query in ATTENTION])
    np.testing.assert_allclose(opened(module, tokenizer).attention(ATTENTION), expected, atol=1e-4)
    shallow = opened(module, tokenizer).attention(ATTENTION, depth=2)
    np.testing.assert_allclose(shallow, expected[..., :2, :], atol=1e-4)


@pytest.mark.parametrize("architecture", tiny.ENCODERS)
def test_masked_scores(architecture):
    module, tokenizer = tiny.build(architecture)
    model = opened(module, tokenizer)
    asked = queries(CandidateLikelihood(model))
    for scheme in ("pll", "pll-word"):
        asked += queries(PseudoLikelihood(model, scheme), PROBLEMS[:1])
    assert_scores_agree(module, tokenizer, model, asked)


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [*((name, {}) for name in tiny.CAUSAL), ("mistral", {"sliding_window": 6})],
)
def test_causal_scores(architecture, changes):
    module, tokenizer = tiny.build(architecture, **changes)
    model = opened(module, tokenizer)
    assert_scores_agree(module, tokenizer, model, queries(Suffix(model)) + queries(Sentence(model)))


@pytest.mark.parametrize("architecture", tiny.SPAN_FILLERS)
def test_span_filling(architecture):
    module, tokenizer = tiny.build(architecture)
    model = opened(module, tokenizer)
    assert_scores_agree(module, tokenizer, model, queries(CandidateLikelihood(model, "span-fill")))


@pytest.mark.parametrize("architecture", ["xlm-roberta", "distilbert", "llama"])
@pytest.mark.parametrize("batch_size", [1, 5, 32])
def test_batch_size_and_order_change_nothing(architecture, batch_size):
    module, tokenizer = tiny.build(architecture)
    model = opened(module, tokenizer)
    asked = queries(Suffix(model) if architecture == "llama" else CandidateLikelihood(model))
    expected = dict(zip(asked, model.log_probs(asked), strict=True))
    random.Random(0).shuffle(asked)
    again = opened(module, tokenizer, batch_size=batch_size).log_probs(asked)
    for query, scores in zip(asked, again, strict=True):
        assert scores.total == pytest.approx(expected[query].total, abs=1e-4)


@pytest.mark.parametrize("architecture", ["bert", "llama"])
def test_onednn_route(architecture, monkeypatch):
    route = matmul.OneDnnLinear()
    monkeypatch.setattr(local, "fastest_linear", lambda module: route)
    module, tokenizer = tiny.build(architecture)
    model = opened(module, tokenizer)
    method = Suffix(model) if architecture == "llama" else CandidateLikelihood(model)
    assert_scores_agree(module, tokenizer, model, queries(method))
    assert route._packed


def test_low_precision_keeps_float32_log_softmax():
    model = opened(*tiny.build("llama"), dtype="bfloat16")
    values = torch.tensor([v for s in model.log_probs(queries(Suffix(model))) for v in s.log_probs])
    assert model.identity.dtype == "bfloat16"
    assert (values.bfloat16().float() != values).float().mean() > 0.9


def count_tokens_fed(module):
    fed = []
    module.get_input_embeddings().register_forward_pre_hook(lambda _, a: fed.append(a[0].numel()))
    return fed


def test_a_shared_prefix_is_computed_once():
    module, tokenizer = tiny.build("llama")
    fed, model = count_tokens_fed(module), opened(module, tokenizer)
    asked = queries(Suffix(model))
    model.log_probs(asked)
    sequences = [tuple(tokenizer.encode(query.text)) for query in asked]
    assert sum(fed) == len({ids[:length] for ids in sequences for length in range(len(ids))})


def test_attention_runs_no_padding_no_repeat_and_no_needless_layer():
    module, tokenizer = tiny.build("bert")
    fed, reached = count_tokens_fed(module), []
    module.bert.encoder.layer[1].intermediate.register_forward_hook(lambda *_: reached.append(1))
    turned = [query._replace(candidates=query.candidates[::-1]) for query in ATTENTION]
    opened(module, tokenizer).attention(ATTENTION + turned, depth=2)
    assert sum(fed) == sum(len(tokenizer.encode(query.text)) for query in ATTENTION)
    assert not reached


def test_running_out_of_memory_shrinks_the_batch():
    module, tokenizer = tiny.build("bert")
    expected = opened(module, tokenizer).attention(ATTENTION)

    def small_memory(_, arguments):
        if arguments[0].numel() > 100:
            raise torch.OutOfMemoryError

    module.get_input_embeddings().register_forward_pre_hook(small_memory)
    np.testing.assert_allclose(opened(module, tokenizer).attention(ATTENTION), expected, atol=1e-4)
