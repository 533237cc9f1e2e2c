"""oneDNN's private operators are used only where they work, and give what torch gives."""

from contextlib import nullcontext

import pytest
import torch
from torch.nn.functional import linear

from harness.models import matmul
from harness.models.matmul import OneDnnLinear
from tests import tiny

PRODUCT, PREPACK = torch.ops.mkldnn._linear_pointwise, torch.ops.mkldnn._reorder_linear_weight


@pytest.fixture
def race(monkeypatch):
    """Runs the race afresh, with torch's own routine so far behind that any sound one wins."""
    monkeypatch.setattr(matmul, "_WORTHWHILE_GAIN", 1e-9)
    return lambda: matmul._winner.__wrapped__(torch.float32, may_copy=True)


def missing(*_):
    raise AttributeError("'_OpNamespace' 'mkldnn' object has no such attribute")


def test_a_sound_routine_can_win(race):
    assert race() is OneDnnLinear


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("_linear_pointwise", missing),
        ("_reorder_linear_weight", missing),
        ("_linear_pointwise", lambda inputs, weight: PRODUCT(inputs, weight)),
        (
            "_linear_pointwise",
            lambda inputs, weight, _, *rest: PRODUCT(inputs, weight, None, *rest),
        ),
        ("_linear_pointwise", lambda *given: (PRODUCT(*given), None)),
        (
            "_linear_pointwise",
            lambda x, *rest: PRODUCT(x.as_strided(x.shape, (x.shape[1], 1)), *rest),
        ),
        ("_reorder_linear_weight", lambda weight, size: PREPACK(weight.T.contiguous(), size)),
    ],
    ids=["no product", "no prepacking", "arguments", "no bias", "result", "strides", "layout"],
)
def test_a_changed_operator_loses_the_race(name, changed, race, monkeypatch):
    monkeypatch.setattr(torch.ops.mkldnn, name, changed)
    assert race() is nullcontext


@pytest.mark.parametrize("architecture", ["bert", "gpt2"])
def test_gradients_flow_through_frozen_layers(architecture):
    def gradients(context):
        settings = {"target_modules": "all-linear", "fan_in_fan_out": architecture == "gpt2"}
        module = tiny.adapt(tiny.build(architecture)[0], **settings)
        with context:
            module(torch.arange(10, 30)[None]).logits.square().mean().backward()
        return [weight.grad for weight in module.parameters() if weight.requires_grad]

    route = OneDnnLinear()
    torch.testing.assert_close(gradients(route), gradients(nullcontext()), atol=1e-4, rtol=1e-3)
    assert route._packed


@pytest.mark.parametrize("architecture", ["bert", "gpt2"])
def test_trained_layers_get_torchs_gradients(architecture, monkeypatch):
    def gradients(context):
        module = tiny.build(architecture)[0]
        with context:
            module(torch.arange(10, 30).view(2, -1)).logits.square().mean().backward()
        return [weight.grad for weight in module.parameters()]

    products = []
    monkeypatch.setattr(
        torch.ops.mkldnn, "_linear_pointwise", lambda *given: products.append(1) or PRODUCT(*given)
    )
    route = OneDnnLinear()
    torch.testing.assert_close(gradients(route), gradients(nullcontext()), atol=1e-4, rtol=1e-3)
    assert products
    assert not route._packed


@pytest.mark.parametrize("fused", [False, True])
def test_a_weight_that_is_trained_is_never_stale(fused):
    layer, inputs, route = torch.nn.Linear(8, 8), torch.randn(3, 8), OneDnnLinear()
    optimizer = torch.optim.AdamW(layer.parameters(), 0.1, fused=fused)
    for _ in range(2):
        with route:
            layer(inputs).sum().backward()
            optimizer.step()
            with torch.no_grad():
                checked = layer(inputs)
        torch.testing.assert_close(checked, linear(inputs, layer.weight, layer.bias))


def test_autocast_keeps_its_precision():
    layer = torch.nn.Linear(8, 8)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16), OneDnnLinear():
        assert layer(torch.randn(3, 8)).dtype == torch.bfloat16


def allow_bfloat16(monkeypatch):
    """Without the instructions, all but the operator itself can be tested."""
    if not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        monkeypatch.setattr(torch.ops.mkldnn, "_reorder_linear_weight", lambda weight, _: weight)
        monkeypatch.setattr(matmul, "_onednn", linear)


def test_float32_adapters_learn_over_bfloat16_weights(monkeypatch):
    allow_bfloat16(monkeypatch)

    def gradient(context):
        base = tiny.build("bert", initializer_range=0.1)[0].bfloat16()
        module = tiny.adapt(base, target_modules="all-linear")
        with context, torch.autocast("cpu", torch.bfloat16):
            logits = module(torch.arange(10, 30)[None]).logits
        logits.float().square().mean().backward()
        return torch.cat([w.grad.ravel() for w in module.parameters() if w.requires_grad])

    route = OneDnnLinear()
    ours, plain = gradient(route), gradient(nullcontext())
    assert (ours - plain).norm() < 0.05 * plain.norm()
    assert route._packed
