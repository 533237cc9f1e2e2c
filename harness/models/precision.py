"""Computes a model's head in float32, whatever the type of its weights.

A 16-bit logit has two or three digits, so two options' logits are often the same number. The
hidden states may stay in 16 bits: two of them give one logit only if all their entries are equal.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, linear, rms_norm
from torch.overrides import TorchFunctionMode

SIXTEEN_BITS = (torch.bfloat16, torch.float16)
MATRIX_PRODUCTS = (torch.matmul, Tensor.matmul, Tensor.__matmul__)
# The most weights that are held in float32 at once: 16 MB, where a head can take gigabytes.
_PIECE = 2**22

Linear = Callable[[Tensor, Tensor, Tensor | None], Tensor]


def widened(value: Any) -> Any:
    return value.float() if isinstance(value, Tensor) and value.dtype in SIXTEEN_BITS else value


def call_widened(func: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return func(*map(widened, args), **{name: widened(value) for name, value in kwargs.items()})


def float32_linear(
    inputs: Tensor, weight: Tensor, bias: Tensor | None = None, routine: Linear = linear
) -> Tensor:
    """`linear` in float32, with 16-bit weights converted a piece at a time."""
    inputs, bias = widened(inputs), widened(bias)
    if weight.dtype not in SIXTEEN_BITS or weight.numel() <= _PIECE:
        return routine(inputs, widened(weight), bias)
    result: Tensor = inputs.new_empty(*inputs.shape[:-1], len(weight))
    step = max(1, _PIECE // weight.shape[1])
    for start in range(0, len(weight), step):
        rows = slice(start, start + step)
        piece_bias = None if bias is None else bias[rows]
        result[..., rows] = routine(inputs, weight[rows].float(), piece_bias)
    return result


class _Float32Head(TorchFunctionMode):
    """Works on functions, not layers: some heads multiply by the embeddings with no layer at all,
    and an adapter or accelerate may stand between a layer and its weights.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if not (args and func in (linear, layer_norm, rms_norm, *MATRIX_PRODUCTS)):
            return func(*args, **kwargs)
        with torch.autocast(args[0].device.type, enabled=False):
            if func is linear:
                return float32_linear(*args, **kwargs)
            if func in MATRIX_PRODUCTS and args[1].dim() == 2:
                return float32_linear(args[0], args[1].T)
            return call_widened(func, args, kwargs)


@contextmanager
def float32_head(module: Any) -> Iterator[None]:
    """For one forward pass, all that follows the model's body is float32. Gradients flow."""
    with ExitStack() as stack:
        # The mode slows every operation a little, so it begins only where the body ends.
        begin = cache(lambda: stack.enter_context(_Float32Head()))

        def reach(*_: Any) -> None:
            begin()

        if module.base_model is not module:
            stack.enter_context(module.base_model.register_forward_hook(reach))
        if (head := module.get_output_embeddings()) is not None:
            stack.enter_context(head.register_forward_pre_hook(reach))
        yield
