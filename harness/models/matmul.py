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
    """Inside this context, linear layers use oneDNN, and so do their gradients.

    The model itself is untouched. A weight is prepacked unless it is trained inside the context.
    No other weight may change, because its packed copy would not.
    """

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[object, Tensor] = {}
        self._trained: set[Tensor] = set()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if kwargs or not (operands := _as_linear(func, args)):
            return func(*args, **(kwargs or {}))
        needs = [torch.is_grad_enabled() and getattr(o, "requires_grad", False) for o in operands]
        if needs[1] and isinstance(whole := _whole(operands[1]), nn.Parameter):
            self._trained.add(whole)
        if not _suits_onednn(*operands):
            return func(*args)
        if any(needs):
            return _Differentiable.apply(self.linear, *operands)
        return self.linear(*operands)

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if not isinstance(whole := _whole(weight), nn.Parameter) or whole in self._trained:
            return _onednn(inputs, weight, bias)
        key = whole, weight.storage_offset(), weight.shape, weight.stride()
        if key not in self._packed:
            # These are the operators that torch.compile emits. The public `to_mkldnn` route copies
            # every activation twice, which loses what prepacking gains.
            plain = weight.detach().contiguous()
            self._packed[key] = torch.ops.mkldnn._reorder_linear_weight(plain, 1024)
        return _onednn(inputs, self._packed[key], bias)


class _Differentiable(torch.autograd.Function):
    """oneDNN's operator has no gradient. Those of its input and weight are two more products."""

    @staticmethod
    def forward(
        ctx: Any, routine: Linear, inputs: Tensor, weight: Tensor, bias: Tensor | None
    ) -> Tensor:
        ctx.routine = routine
        ctx.save_for_backward(inputs if weight.requires_grad else None, weight)
        return routine(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), (_, of_inputs, of_weight, of_bias) = (
            ctx.saved_tensors,
            ctx.needs_input_grad,
        )
        rows = gradient.reshape(-1, len(weight))
        return (
            None,
            ctx.routine(gradient, weight.T, None) if of_inputs else None,
            _onednn(rows.T, inputs.reshape(len(rows), -1).T, None) if of_weight else None,
            rows.sum(0) if of_bias else None,
        )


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


def _suits_onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> bool:
    # Autocast knows nothing of the operator.
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else inputs.dtype
    is_plain = type(weight) in (Tensor, nn.Parameter) and weight.dim() == 2
    return is_plain and all(each is None or each.dtype == dtype for each in (inputs, weight, bias))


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
                # A backward pass multiplies matrices that are stored transposed.
                turned = linear(inputs[:8].T.contiguous().T, weight[:8].T.contiguous().T, bias[:8])
            found = body.float(), head, turned.float()
            is_right = all(map(torch.equal, found, (expected, expected[:128], expected[:8, :8])))
        except Exception:  # The operators are private: they can be missing, or change in any way.
            return math.inf
        return seconds if is_right else math.inf

    contexts = [entrant() for entrant in entrants]
    laps = [list(map(lap, contexts)) for _ in range(7)]
    best = [min(times) for times in zip(*laps, strict=True)]
    best[0] /= _WORTHWHILE_GAIN
    return entrants[best.index(min(best))]
