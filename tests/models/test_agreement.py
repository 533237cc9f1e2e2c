"""The tuned paths give what plain transformers gives, whatever the batch."""

import random
from itertools import count

import numpy as np
import pytest
import torch
from torch.nn.functional import embedding, linear
from torch.overrides import TorchFunctionMode

from harness.methods.attention import attention_query
from harness.methods.causal import Sentence, Suffix
from harness.methods.likelihood import CandidateLikelihood, PseudoLikelihood
from harness.models import head, local, matmul, packing, sharing, streamlining
from harness.models.fingerprint import fingerprint
from harness.models.forward import read_packed_log_probs
from harness.models.opening import Runtime, open_model
from harness.models.queries import ScoreQuery
from harness.models.tokenising import Input, TokenRead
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
    # These start as ones and zeros, which would hide their being left out.
    for weight in module.parameters():
        if weight.dim() == 1:
            weight.data += 0.1 * torch.randn_like(weight)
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


@pytest.mark.parametrize("architecture", ["bert", "llama", "gpt2"])
def test_every_product_can_go_through_onednn(architecture, monkeypatch):
    monkeypatch.setattr(local, "fastest_linear", lambda module: matmul.OneDnnLinear())
    module, tokenizer = tiny.build(architecture)
    model = opened(module, tokenizer)
    asked = queries(CandidateLikelihood(model) if architecture == "bert" else Suffix(model))
    with Calls() as calls:
        model.log_probs(asked)
    assert "_linear_pointwise" in calls.names
    assert not calls.names & {"linear", "addmm"}
    assert_scores_agree(module, tokenizer, model, asked)


class Calls(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.names.add(func.__name__)
        return func(*args, **(kwargs or {}))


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


@pytest.mark.parametrize("architecture", packing._CAUSAL)
def test_a_shared_prefix_is_computed_once(architecture, monkeypatch):
    monkeypatch.setattr(local, "_CPU_TOKENS", 10_000)
    module, tokenizer = tiny.build(architecture)
    fed = record_inputs(module.get_input_embeddings(), monkeypatch)
    model = opened(module, tokenizer)
    asked = queries(Suffix(model))
    model.log_probs(asked)
    sequences = [tuple(tokenizer.encode(query.text)) for query in asked]
    assert sum(fed) == len({ids[:length] for ids in sequences for length in range(len(ids))})


def few_shot(model):
    return queries(Suffix(model, shots=2).fit(load_task("wino6").items[20:30]), PROBLEMS[:2])


def test_examples_are_computed_once_for_all_batches(monkeypatch):
    module, tokenizer = tiny.build("llama")
    fed = record_inputs(module.get_input_embeddings(), monkeypatch)
    model = opened(module, tokenizer, batch_size=1)
    asked = few_shot(model)
    model.log_probs(asked)
    examples = len(tokenizer.encode(asked[0].text.rpartition("\n\n")[0]))
    assert len(fed) == len(asked)
    assert sum(fed) <= sum(len(tokenizer.encode(q.text)) - examples for q in asked) + examples
    assert_scores_agree(module, tokenizer, model, asked)


def test_a_batch_that_fails_half_way_spoils_no_later_one(monkeypatch):
    attend, calls = sharing.Tree.attend, count()

    def failing(*given, **options):
        if next(calls) == 4:
            raise torch.OutOfMemoryError
        return attend(*given, **options)

    monkeypatch.setattr(sharing.Tree, "attend", failing)
    module, tokenizer = tiny.build("llama")
    model = opened(module, tokenizer, batch_size=2)
    assert_scores_agree(module, tokenizer, model, few_shot(model))
    assert next(calls) > 4


@pytest.mark.parametrize("seed", range(10))
def test_any_sequences_share_tokens_rightly(seed, monkeypatch):
    """From three tokens, so that sequences branch at every depth, and some begin others."""
    chance = random.Random(seed)
    monkeypatch.setattr(sharing, "_SMALLEST_BLOCK", chance.choice([1, 3, 32]))
    module, memory = tiny.build("llama")[0], sharing.Memory()
    sequences = [(5, 5, *chance.choices([5, 6, 7], k=chance.randrange(9))) for _ in range(24)]
    if seed % 2:
        sequences.sort()
    reads = [TokenRead(Input(ids), (len(ids) - 1,), (9,)) for ids in sequences]
    with torch.no_grad():
        batches = [
            read_packed_log_probs(module, reads[at : at + 6], memory) for at in (0, 6, 12, 18)
        ]
        expected = [module(torch.tensor([s])).logits[0, -1].log_softmax(-1)[9] for s in sequences]
    np.testing.assert_allclose(np.ravel(batches), expected, atol=2e-4)


@pytest.mark.parametrize("architecture", ["bert", "gpt2"])
@pytest.mark.parametrize("piece", [1, 100])
def test_the_size_of_the_heads_pieces_changes_nothing(architecture, piece, monkeypatch):
    monkeypatch.setattr(head, "_CPU_PIECE", piece)
    module, tokenizer = tiny.build(architecture)
    module.get_output_embeddings().bias = torch.nn.Parameter(torch.randn(len(tokenizer)))
    model = opened(module, tokenizer)
    method = CandidateLikelihood(model) if architecture == "bert" else Suffix(model)
    assert_scores_agree(module, tokenizer, model, queries(method, PROBLEMS[:2]))


def test_the_last_feed_forward_layer_runs_only_at_scored_tokens(monkeypatch):
    module, tokenizer = tiny.build("llama")
    fed = record_inputs(module.model.layers[-1].mlp.up_proj, monkeypatch)
    model = opened(module, tokenizer)
    [scores] = model.log_probs(queries(Suffix(model))[:1])
    assert sum(fed) == len(scores.tokens) * module.config.hidden_size


def test_a_layer_that_runs_twice():
    module, tokenizer = tiny.build("llama", use_cache=False)
    module.model.layers[0] = module.model.layers[-1]
    model = opened(module, tokenizer)
    assert_scores_agree(module, tokenizer, model, queries(Suffix(model), PROBLEMS[:2]))


def test_a_model_is_given_back_as_it_was():
    module, tokenizer = tiny.build("llama")
    before = fingerprint(module, tokenizer)
    model = opened(module, tokenizer)
    model.log_probs(queries(Suffix(model), PROBLEMS[:1]))
    assert before is not None
    assert fingerprint(module, tokenizer) == before


def test_every_cheaper_layer_is_in_a_tested_architecture():
    met = {
        type(part).__name__ for name in packing._CAUSAL for part in tiny.build(name)[0].modules()
    }
    assert streamlining._CHEAPER.keys() <= met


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
