"""Lends layers a cheaper form of their own arithmetic, for inference on a CPU.

This is the only place where a model is rewritten, and every change is undone afterwards.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

_GELU_SLOPE = -math.sqrt(8 / math.pi) / math.log(2)


@contextmanager
def streamlined(module: nn.Module) -> Iterator[None]:
    """For a packed pass. The cheaper forms work in place, so no gradient flows through them."""
    with ExitStack() as stack:
        for part in module.modules():
            if (forward := _CHEAPER.get(type(part).__name__)) and is_replaceable(part):
                stack.enter_context(replaced(part, partial(forward, part)))
        yield


def is_replaceable(part: nn.Module) -> bool:
    """False if, say, accelerate has wrapped the layer to fetch its weights."""
    return "forward" not in vars(part)


@contextmanager
def replaced(part: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    vars(part)["forward"] = forward
    try:
        yield
    finally:
        del vars(part)["forward"]


def _tanh_gelu(_: Any, states: Tensor) -> Tensor:
    """`x (1 + tanh u) / 2` is `x / (1 + exp -2u)`. torch's exp2 is far faster than its tanh."""
    slope = states.new_tensor(_GELU_SLOPE)
    power = torch.addcmul(slope, states, states, value=0.044715 * _GELU_SLOPE).mul_(states)
    return states.div_(power.exp2_().add_(1))


def _rms_norm(layer: Any, states: Tensor) -> Any:
    length = torch.linalg.vector_norm(states, dim=-1, keepdim=True, dtype=torch.float32)
    scale = (length.square() / states.shape[-1] + layer.variance_epsilon).rsqrt()
    return (states * scale).to(torch.result_type(states, layer.weight)).mul_(layer.weight)


def _gated(layer: Any, states: Tensor) -> Any:
    return layer.down_proj(layer.act_fn(layer.gate_proj(states)).mul_(layer.up_proj(states)))


def _rotary_attention(
    layer: Any, hidden_states: Tensor, position_embeddings: Sequence[Tensor], pack: Any, **_: Any
) -> tuple[Any, None]:
    query, key, value = (
        projection(hidden_states).unflatten(-1, (-1, layer.head_dim)).transpose(1, 2)
        for projection in (layer.q_proj, layer.k_proj, layer.v_proj)
    )
    query, key = (_rotated(each, *position_embeddings) for each in (query, key))
    return layer.o_proj(pack.attend(layer, query, key, value, scale=layer.scaling).flatten(2)), None


def _rotated(states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    rotated = states * cos
    (first, second), sines = states.chunk(2, -1), sin.chunk(2, -1)
    rotated[..., : first.shape[-1]].addcmul_(second, sines[0], value=-1)
    rotated[..., first.shape[-1] :].addcmul_(first, sines[1])
    return rotated


# By the name of transformers' class. Each is tested against that class, in its architecture.
_CHEAPER: dict[str, Callable[..., Any]] = {
    "NewGELUActivation": _tanh_gelu,
    "GELUTanh": _tanh_gelu,
    "GELUActivation": lambda _, states: torch.ops.aten.gelu_(states),
    "SiLUActivation": lambda _, states: silu(states, inplace=True),
    **{f"{name}RMSNorm": _rms_norm for name in ("Llama", "Mistral", "Qwen2", "Qwen3")},
    **{f"{name}MLP": _gated for name in ("Llama", "Mistral", "Qwen2", "Qwen3", "Gemma", "Olmo2")},
    **{f"{name}Attention": _rotary_attention for name in ("Llama", "Mistral", "Qwen2", "Gemma")},
}
