"""The tuned paths give what plain transformers gives, whatever the batch."""

import random

import numpy as np
import pytest
import torch
from torch.nn.functional import embedding, linear
from torch.overrides import TorchFunctionMode

from harness.methods.attention import attention_query
from harness.methods.causal import Sentence, Suffix
from harness.methods.likelihood import CandidateLikelihood, PseudoLikelihood
from harness.models import local, matmul
from harness.models.opening import Runtime, open_model
from harness.models.queries import ScoreQuery
from harness.schema import Span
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


def record_inputs(layer, monkeypatch):
    """Watches from outside the model, because a hook in it would turn the shortcuts off."""
    seen = []

    class Watch(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            if func in (embedding, linear) and args[1] is layer.weight:
                seen.append(args[0].numel())
            return func(*args, **(kwargs or {}))

    monkeypatch.setattr(local, "fastest_linear", lambda module: Watch())
    return seen


def test_a_shared_prefix_is_computed_once(monkeypatch):
    module, tokenizer = tiny.build("llama")
    fed, model = record_inputs(module.model.embed_tokens, monkeypatch), opened(module, tokenizer)
    asked = queries(Suffix(model))
    model.log_probs(asked)
    sequences = [tuple(tokenizer.encode(query.text)) for query in asked]
    assert sum(fed) == len({ids[:length] for ids in sequences for length in range(len(ids))})


def test_attention_runs_no_padding_no_repeat_and_no_needless_layer(monkeypatch):
    module, tokenizer = tiny.build("bert")
    fed = record_inputs(module.get_input_embeddings(), monkeypatch)
    turned = [query._replace(candidates=query.candidates[::-1]) for query in ATTENTION]
    opened(module, tokenizer).attention(ATTENTION + turned, depth=2)
    assert sum(fed) == sum(len(tokenizer.encode(query.text)) for query in ATTENTION)
    reached = record_inputs(module.bert.encoder.layer[1].intermediate.dense, monkeypatch)
    opened(module, tokenizer).attention(ATTENTION, depth=2)
    assert not reached


def test_a_hook_sees_the_usual_layout():
    module, tokenizer = tiny.build("llama")

    def steer_the_second_token(_, __, states):
        states[:, 1] += 1

    module.model.layers[0].mlp.register_forward_hook(steer_the_second_token)
    module.lm_head.register_forward_hook(steer_the_second_token)
    model = opened(module, tokenizer)
    assert_scores_agree(module, tokenizer, model, queries(Suffix(model)))


@pytest.mark.parametrize(
    ("architecture", "scheme"),
    [("llama", "causal"), *(("bert", scheme) for scheme in ("masked", "pll", "pll-word"))],
)
def test_a_span_in_the_middle(architecture, scheme):
    module, tokenizer = tiny.build(architecture)
    asked = [ScoreQuery("The zebra quizzed a yak today.", Span(4, 17), scheme)]
    assert_scores_agree(module, tokenizer, opened(module, tokenizer), asked)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("Invalid buffer size: 18.00 GB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes."),
        RuntimeError("UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"),
    ],
)
def test_running_out_of_memory_shrinks_the_batch(error):
    module, tokenizer = tiny.build("bert")
    expected = opened(module, tokenizer).attention(ATTENTION)

    def small_memory(_, arguments):
        if arguments[0].numel() > 100:
            raise error

    module.get_input_embeddings().register_forward_pre_hook(small_memory)
    np.testing.assert_allclose(opened(module, tokenizer).attention(ATTENTION), expected, atol=1e-4)
