"""Runs many sequences as one flat row of tokens, with no padding in any matrix product.

Only attention needs to know where a sequence begins and ends, so it alone gathers the tokens
back into sequences. An encoder's batch is a `Pack`; `sharing` has a causal model's.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from harness.models.tokenising import Ids

ATTENTION = "harness_packed"

# Packing is silently wrong wherever order enters other than through `position_ids` and the
# attention function, so only the architectures that the tests cover take this path.
_FROM_ZERO = ("bert", "electra")
_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")
_CAUSAL = ("gpt2", "gpt_neox", "llama", "mistral", "qwen2", "qwen3", "gemma", "olmo2")
# Layers that treat each token on its own, unless they are one of those architectures' attention.
_LAYERS = ("transformers.", "torch.", "bitsandbytes.", "kernels.")
_ADAPTER_LAYERS = ("peft.tuners.lora.", "peft.tuners.ia3.", "peft.utils.")


def can_pack(module: Any, causal: bool, longest: int) -> bool:
    config = module.config
    # Remote code may reuse a built-in model type, and a spread model has several devices.
    known = all(type(p).__module__.startswith(_LAYERS + _ADAPTER_LAYERS) for p in module.modules())
    if not known or len(set(getattr(module, "hf_device_map", {}).values())) > 1:
        return False
    # A layer that runs twice would be taken for the last one, and its keys for another's.
    if len(list(module.named_modules(remove_duplicate=False))) > len(list(module.modules())):
        return False
    if not causal:
        return config.model_type in _FROM_ZERO + _AFTER_PADDING and not config.is_decoder
    window = getattr(config, "sliding_window", None)
    return config.model_type in _CAUSAL and (window is None or longest <= window)


def first_position(config: Any) -> int:
    return int(config.pad_token_id) + 1 if config.model_type in _AFTER_PADDING else 0


def shared_length(one: Ids, two: Ids) -> int:
    """How many tokens two sequences have in common at the start."""
    pairs = enumerate(zip(one, two, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(two)))


def flat_inputs(
    ids: Sequence[int], positions: Sequence[int], device: torch.device
) -> dict[str, Tensor]:
    ids_and_positions = torch.tensor([[ids], [positions]], device=device)
    return dict(zip(("input_ids", "position_ids"), ids_and_positions, strict=True))


def by_token(flat: Tensor) -> Tensor:
    """From attention's `[1, head, token, size]` to `[token, head, size]`."""
    return flat[0].transpose(0, 1)


def gathered(tokens: Tensor, slots: Tensor) -> Tensor:
    """The `tokens` at `[group, place]`, as `[group, head, place, size]`."""
    return torch.unflatten(tokens.index_select(0, slots.ravel()), 0, slots.shape).transpose(1, 2)


class Pack:
    """A batch in flat form. `slots[s, i]` is where token `i` of sequence `s` lies in the row."""

    def __init__(self, sequences: Sequence[Ids], config: Any, device: torch.device) -> None:
        lengths = np.array([len(sequence) for sequence in sequences])
        real = np.arange(lengths.max()) < lengths[:, None]
        self.slots = real.cumsum().reshape(real.shape) - 1
        positions = np.nonzero(real)[1] + first_position(config)
        self.inputs = flat_inputs(list(chain(*sequences)), positions.tolist(), device)
        self.observe: Callable[[Tensor], None] | None = None
        """Is given each layer's attention weights, as `[sequence, head, from, to]`."""
        self._slots = torch.tensor(self.slots, device=device)
        self._places = torch.tensor(np.flatnonzero(real), device=device)
        mask = np.where(real, 0, -np.inf)[:, None, None]
        self._mask = torch.tensor(mask, dtype=torch.float32, device=device)

    def attend(
        self, _: nn.Module, query: Tensor, key: Tensor, value: Tensor, **options: Any
    ) -> Tensor:
        query, key, value = (self._as_sequences(by_token(each)) for each in (query, key, value))
        if self.observe:
            weights = self._mask.add(query @ key.mT, alpha=options["scale"]).softmax(-1)
            self.observe(weights)
            mixed = weights.to(value.dtype) @ value
        else:
            mask = self._mask.to(query.dtype) if self._is_padded else None
            mixed = scaled_dot_product_attention(query, key, value, mask, **options)
        tokens = mixed.transpose(1, 2).flatten(0, 1)
        return (tokens.index_select(0, self._places) if self._is_padded else tokens)[None]

    @property
    def _is_padded(self) -> bool:
        return bool(len(self._places) < self.slots.size)

    def _as_sequences(self, tokens: Tensor) -> Tensor:
        if self._is_padded:
            return gathered(tokens, self._slots)
        return torch.unflatten(tokens, 0, self.slots.shape).transpose(1, 2)


def _packed_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    pack: Any,
    scaling: float | None = None,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    scale = scaling or query.shape[-1] ** -0.5
    return pack.attend(module, query, key, value, scale=scale, dropout_p=dropout), None


# No mask function is registered under this name: the pack does the masking.
AttentionInterface.register(ATTENTION, _packed_attention)
