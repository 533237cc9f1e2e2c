"""Chooses the routine for matrix products that is fastest on this processor."""

import math
import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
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
    """Inside this context, `linear` uses prepacked weights. The model itself is untouched."""

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[Tensor, Tensor] = {}

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is linear and not kwargs and isinstance(args[1], torch.nn.Parameter):
            return self.linear(*args)
        return func(*args, **(kwargs or {}))

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        # These are the operators that torch.compile emits. The public `to_mkldnn` route copies
        # every activation twice, which loses what prepacking gains.
        if weight not in self._packed:
            self._packed[weight] = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), 1024)
        return _onednn(inputs, self._packed[weight], bias)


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
        if func is linear and not kwargs:
            return float32_linear(*args, routine=self._routine).to(args[0].dtype)  # type: ignore[misc]
        if func in _OTHER_PRODUCTS and args and "out" not in kwargs:
            return call_widened(func, args, kwargs).to(args[0].dtype)
        return func(*args, **kwargs)


def fastest_linear(module: Any) -> AbstractContextManager[Any]:
    """The context in which to run `module`, on a CPU."""
    # Prepacking keeps a second copy of the weights: too much for a large or an offloaded model.
    offloaded = any(weight.is_meta for weight in module.parameters())
    may_copy = module.num_parameters() <= FLOAT32_UP_TO and not offloaded
    return _winner(module.dtype, may_copy)()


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
    inputs = torch.ones(512, 768, dtype=dtype)
    weight = torch.nn.Parameter(torch.ones(768, 768, dtype=dtype), requires_grad=False)

    def lap(context: AbstractContextManager[Any]) -> float:
        try:
            with context:
                return timeit.timeit(partial(linear, inputs, weight), number=1)
        except (AttributeError, RuntimeError):
            return math.inf  # This build of torch, or this processor, lacks the routine.

    contexts = [entrant() for entrant in entrants]
    laps = [list(map(lap, contexts)) for _ in range(7)]
    best = [min(times) for times in zip(*laps, strict=True)]
    best[0] /= _WORTHWHILE_GAIN
    return entrants[best.index(min(best))]
