"""Sends linear layers to oneDNN on the processors where it beats torch's default routine."""

import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

from harness.models.source import FLOAT32_UP_TO

_WORTHWHILE_GAIN = 1.15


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
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs, self._packed[weight], bias, "none", [], ""
        )
        return result


def fastest_linear(module: Any) -> AbstractContextManager[Any]:
    """The context in which to run `module`."""
    # Prepacking keeps a second copy of the weights, too much to ask of a large model.
    small = module.num_parameters() <= FLOAT32_UP_TO
    if module.device.type == "cpu" and small and _onednn_wins(module.dtype):
        return OneDnnLinear()
    return nullcontext()


@cache
def _onednn_wins(dtype: torch.dtype) -> bool:
    """Races the two: the winner differs between makers, and between one maker's generations."""
    inputs, weight = torch.ones(512, 768, dtype=dtype), torch.ones(768, 768, dtype=dtype)
    onednn = OneDnnLinear()
    try:
        onednn.linear(inputs, weight)
    except (AttributeError, RuntimeError):
        return False
    routines = partial(linear, inputs, weight), partial(onednn.linear, inputs, weight)
    laps = [[timeit.timeit(routine, number=1) for routine in routines] for _ in range(6)]
    default_time, onednn_time = map(min, zip(*laps, strict=True))
    return bool(default_time > _WORTHWHILE_GAIN * onednn_time)
