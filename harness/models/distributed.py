"""Shares work between the processes that `accelerate launch` or `torchrun` starts."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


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
    """Every process works on its own run of `keys`, and gets the results of all."""
    if not is_distributed():
        return work(keys)
    from accelerate.utils import gather_object

    rank, size = _state().process_index, _state().num_processes
    # Neighbours stay together, because they are the inputs that share tokens.
    own = work(keys[len(keys) * rank // size : len(keys) * (rank + 1) // size])
    return dict(gather_object(list(own.items())))


def _state() -> Any:
    import torch
    from accelerate import PartialState

    return PartialState(cpu=not torch.accelerator.is_available())
