"""In 16 bits, the scored logits are float32 all the same."""

from contextlib import nullcontext
from functools import partial

import pytest
import torch

from harness.methods.causal import Suffix
from harness.models import local, matmul, precision
from harness.models.forward import logits_at
from harness.models.queries import ScoreQuery
from harness.schema import Span
from tests import tiny
from tests.models.test_agreement import opened, queries
from tests.models.test_matmul import allow_bfloat16

ROUTINES = [nullcontext, matmul.WidenedProducts, partial(matmul.WidenedProducts, matmul._onednn)]
IDS = torch.arange(10, 30)[None]


def share_rounded(values, dtype=torch.bfloat16):
    return (values.to(dtype).float() == values).float().mean()


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_rounding_makes_no_ties(dtype):
    module, tokenizer = tiny.build("bert")
    # Trained models have large logits, where 16-bit numbers lie far apart.
    module.cls.predictions.bias.data += 60
    words = [word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha()]
    asked = [ScoreQuery(f"{word} fell.", Span(0, len(word)), "masked") for word in sorted(words)]
    totals = [
        scores.total for scores in opened(module, tokenizer, dtype=dtype).log_probs(asked[:80])
    ]
    assert len(set(totals)) == 80


@pytest.mark.parametrize("routine", ROUTINES)
@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        *((name, {}) for name in ("xlm-roberta", "albert", "modernbert", "gpt2", "bloom", "t5")),
        ("deberta-v2", {"legacy": False}),
    ],
)
def test_every_kind_of_head_is_float32(architecture, changes, routine, monkeypatch):
    monkeypatch.setattr(precision, "_PIECE", 1000)
    module = tiny.build(architecture, initializer_range=0.1, **changes)[0].bfloat16()
    inputs = {"input_ids": IDS} | ({"decoder_input_ids": IDS} if architecture == "t5" else {})
    with torch.no_grad():
        expected = module(**inputs).logits[0].float()
        with routine():
            logits = logits_at(module, inputs, torch.arange(20), module.get_output_embeddings())
    assert share_rounded(logits) < 0.01
    assert (logits - expected).abs().mean() < 0.05 * expected.std()


def test_gradients_flow_through_the_pieces(monkeypatch):
    monkeypatch.setattr(precision, "_PIECE", 1000)
    gradients = []
    for dtype in (torch.float32, torch.bfloat16):
        module = tiny.build("bert", initializer_range=0.1)[0].to(dtype)
        logits = logits_at(module, {"input_ids": IDS}, torch.tensor([3]), None)
        logits.log_softmax(-1)[0, 7].backward()
        gradients.append(module.get_output_embeddings().weight.grad.float().flatten())
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


def test_training_under_autocast_gets_float32_logits():
    module, _ = tiny.build("bert")
    with torch.autocast("cpu", torch.bfloat16):
        logits = logits_at(module, {"input_ids": IDS}, torch.tensor([3]), None)
    assert share_rounded(logits) < 0.01


def test_an_adapter_on_the_head_is_not_rounded():
    module = tiny.build("llama")[0].bfloat16()
    module = tiny.adapt(module, target_modules=["lm_head"]).get_base_model()
    logits = logits_at(module, {"input_ids": IDS}, torch.tensor([3]), module.lm_head)
    assert share_rounded(logits) < 0.01


def test_near_certainties_do_not_tie():
    module, tokenizer = tiny.build("bert", initializer_range=0.1)
    module.cls.predictions.bias.data[tokenizer.convert_tokens_to_ids("a")] = 40
    asked = [ScoreQuery(text, Span(0, 1), "masked") for text in ("a cat", "a dog")]
    one, two = (scores.total for scores in opened(module, tokenizer).log_probs(asked))
    assert -1e-9 < min(one, two) < max(one, two) < 0


@pytest.mark.parametrize("routine", ROUTINES[1:])
@pytest.mark.parametrize("shape", [(2, 9, 64), (0, 64), (64,)])
def test_widened_products_round_once(routine, shape, monkeypatch):
    monkeypatch.setattr(precision, "_PIECE", 1000)
    torch.manual_seed(0)
    # Sums of small whole numbers are exact in float32, in any order.
    operands = [torch.randint(-99, 99, size).bfloat16() for size in (shape, (64, 50), (50,))]
    operands[1] = operands[1].T
    exact = torch.nn.functional.linear(*(each.double() for each in operands))
    with routine():
        assert torch.equal(torch.nn.functional.linear(*operands), exact.bfloat16())


@pytest.mark.parametrize("routine", [*ROUTINES, matmul.OneDnnLinear])
@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_bfloat16_scores_are_near_float32s(architecture, routine, monkeypatch):
    monkeypatch.setattr(local, "fastest_linear", lambda module: routine())
    if routine is matmul.OneDnnLinear:
        allow_bfloat16(monkeypatch)
    built = tiny.build(architecture, initializer_range=0.1)
    exact, rough = opened(*built), opened(*built, dtype="bfloat16")
    asked = queries(Suffix(exact))
    for one, two in zip(exact.log_probs(asked), rough.log_probs(asked), strict=True):
        assert two.log_probs == pytest.approx(one.log_probs, abs=0.1)
    assert rough.identity.dtype == "bfloat16"
