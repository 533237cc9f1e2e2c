"""Chooses the routine for matrix products that is fastest on this processor."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

from harness.models.precision import (
    MATRIX_PRODUCTS,
    SIXTEEN_BITS,
    Linear,
    call_widened,
    float32_linear,
)
from harness.models.weights import FLOAT32_UP_TO

_WORTHWHILE_GAIN = 1.15
_OTHER_PRODUCTS = (
    *MATRIX_PRODUCTS,
    torch.addmm,
    torch.bmm,
    torch.baddbmm,
    Tensor.baddbmm,
    scaled_dot_product_attention,
)


class OneDnnLinear(TorchFunctionMode):
    """Inside this context, linear layers use oneDNN with prepacked weights.

    The model itself is untouched. Gradients flow, and a layer that is trained inside the context
    is left to torch. No other weight may change, because its packed copy would not.
    """

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[object, Tensor] = {}
        self._trained: set[Tensor] = set()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if kwargs or not (operands := _as_linear(func, args)) or not self._suits(*operands):
            return func(*args, **(kwargs or {}))
        if torch.is_grad_enabled() and operands[0].requires_grad:
            return _FrozenLinear.apply(self.linear, *operands)
        return self.linear(*operands)

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if not isinstance(whole := _whole(weight), nn.Parameter):
            return _onednn(inputs, weight, bias)
        key = whole, weight.storage_offset(), weight.shape, weight.stride()
        if key not in self._packed:
            # These are the operators that torch.compile emits. The public `to_mkldnn` route copies
            # every activation twice, which loses what prepacking gains.
            plain = weight.detach().contiguous()
            self._packed[key] = torch.ops.mkldnn._reorder_linear_weight(plain, 1024)
        return _onednn(inputs, self._packed[key], bias)

    def _suits(self, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> bool:
        own = [weight] if bias is None else [weight, bias]
        if torch.is_grad_enabled() and any(each.requires_grad for each in own):
            if isinstance(whole := _whole(weight), nn.Parameter):
                self._trained.add(whole)
            return False
        # Autocast knows nothing of the operator.
        is_cast = torch.is_autocast_enabled("cpu")
        dtype = torch.get_autocast_dtype("cpu") if is_cast else inputs.dtype
        is_plain = type(weight) in (Tensor, nn.Parameter) and weight.dim() == 2
        is_alike = all(each.dtype == dtype for each in (inputs, *own))
        return is_plain and is_alike and _whole(weight) not in self._trained


class _FrozenLinear(torch.autograd.Function):
    """oneDNN's operator has no gradient. That of its input is one more product."""

    @staticmethod
    def forward(
        ctx: Any, routine: Linear, inputs: Tensor, weight: Tensor, bias: Tensor | None = None
    ) -> Tensor:
        ctx.routine, ctx.weight = routine, weight
        return routine(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, ctx.routine(gradient, ctx.weight.T, None), None, None


class WidenedProducts(TorchFunctionMode):
    """Inside this context, 16-bit matrices are multiplied in float32 and the result is rounded.

    That is the arithmetic of 16-bit hardware, which also sums in float32. A processor without
    such instructions does it many times faster so.
    """

    def __init__(self, routine: Linear = linear) -> None:
        super().__init__()
        self._routine = routine

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if not kwargs and (operands := _as_linear(func, args)):
            # oneDNN's operator has no gradient.
            routine = linear if torch.is_grad_enabled() else self._routine
            return float32_linear(*operands, routine).to(operands[0].dtype)
        if func in _OTHER_PRODUCTS and args and "out" not in kwargs:
            return call_widened(func, args, kwargs).to(args[0].dtype)
        return func(*args, **kwargs)


def fastest_linear(module: Any) -> AbstractContextManager[Any]:
    """The context in which to run `module`, on a CPU."""
    # Prepacking keeps a second copy of the weights: too much for a large or an offloaded model.
    offloaded = any(weight.is_meta for weight in module.parameters())
    may_copy = module.num_parameters() <= FLOAT32_UP_TO and not offloaded
    return _winner(module.dtype, may_copy)()


def _as_linear(func: Callable[..., Any], args: Any) -> tuple[Tensor, Tensor, Tensor | None] | None:
    """The inputs, weight and bias, if the call is a linear layer's."""
    if func is linear:
        return args[0], args[1], args[2] if args[2:] else None
    # GPT-2's `Conv1D` keeps its weight transposed.
    if func is torch.addmm and len(args) == 3 and args[0].shape == args[2].shape[1:]:
        return args[1], args[2].T, args[0]
    return None


def _whole(weight: Tensor) -> Tensor:
    """What a piece or a transposed weight is a view of."""
    return weight if weight._base is None else weight._base


def _onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return result


@cache
def _winner(dtype: torch.dtype, may_copy: bool) -> Callable[[], AbstractContextManager[Any]]:
    """Races the routines: the winner differs between makers, and between a maker's generations."""
    entrants: list[Callable[[], AbstractContextManager[Any]]] = [nullcontext]
    if may_copy:
        entrants.append(OneDnnLinear)
    if dtype in SIXTEEN_BITS:
        entrants += [WidenedProducts, partial(WidenedProducts, _onednn)]
    # Sums of small whole numbers are exact, so a sound routine gives exactly `expected`.
    chance = torch.Generator().manual_seed(0)
    inputs, weight, bias = (
        nn.Parameter(torch.randint(-1, 2, shape, generator=chance, dtype=dtype), False)
        for shape in ((512, 768), (768, 768), (768,))
    )
    expected = linear(inputs.float(), weight.float(), bias.float())

    def lap(context: AbstractContextManager[Any]) -> float:
        try:
            with torch.no_grad(), torch.autocast("cpu", enabled=False), context:
                started = time.perf_counter()
                # A model's head is float32, whatever its other layers are.
                body, head = (
                    linear(inputs, weight, bias),
                    float32_linear(inputs[:128], weight, bias),
                )
                seconds = time.perf_counter() - started
            is_right = torch.equal(body.float(), expected) and torch.equal(head, expected[:128])
        except Exception:  # The operators are private: they can be missing, or change in any way.
            return math.inf
        return seconds if is_right else math.inf

    contexts = [entrant() for entrant in entrants]
    laps = [list(map(lap, contexts)) for _ in range(7)]
    best = [min(times) for times in zip(*laps, strict=True)]
    best[0] /= _WORTHWHILE_GAIN
    return entrants[best.index(min(best))]
