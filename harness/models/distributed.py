"""Shares work between the processes that `accelerate launch` or `torchrun` starts."""

import math
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_BLOCK = 64
# A process whose share was cached waits for the others. The launcher notices one that dies.
_LONGEST_WAIT = timedelta(days=7)


def is_distributed() -> bool:
    return int(os.environ.get("WORLD_SIZE", "1")) > 1 and "RANK" in os.environ


def is_main_process() -> bool:
    return not is_distributed() or os.environ["RANK"] == "0"


def process_device(device: Any) -> Any:
    """Each process takes its own accelerator."""
    return _state().device if is_distributed() and device.type != "cpu" else device


def shared_work(
    keys: Sequence[Key], work: Callable[[Sequence[Key]], dict[Key, Value]]
) -> dict[Key, Value]:
    """Every process works on its own share of `keys`, and gets the results of all."""
    if not is_distributed():
        return work(keys)
    from accelerate.utils import gather_object

    rank, size = _state().process_index, _state().num_processes
    # Dealt in blocks: neighbours share tokens, and far parts of a task differ in length.
    block = min(_BLOCK, math.ceil(len(keys) / size))
    own = work([key for place, key in enumerate(keys) if place // block % size == rank])
    return dict(gather_object(list(own.items())))


def _state() -> Any:
    import torch
    from accelerate import PartialState

    return PartialState(cpu=not torch.accelerator.is_available(), timeout=_LONGEST_WAIT)
