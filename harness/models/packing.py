"""Runs many sequences as one flat row of tokens, with no padding in any matrix product.

Only attention needs to know where a sequence begins and ends, so it alone gathers the tokens
back into sequences. In a causal model, sequences that begin alike share those tokens.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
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


class Pack:
    """A batch in flat form. `slots[s, i]` is where token `i` of sequence `s` lies in the row."""

    def __init__(
        self, sequences: Sequence[Ids], config: Any, causal: bool, device: torch.device
    ) -> None:
        width = max(map(len, sequences))
        self.slots = np.zeros((len(sequences), width), dtype=np.int64)
        owned = np.zeros_like(self.slots, dtype=bool)
        ids: list[int] = []
        for row, sequence in enumerate(sequences):
            shared = shared_length(sequences[row - 1], sequence) if causal and row else 0
            self.slots[row, :shared] = self.slots[row - 1, :shared]
            owned[row, shared : len(sequence)] = True
            self.slots[row, owned[row]] = range(len(ids), len(ids) + len(sequence) - shared)
            ids += sequence[shared:]

        self.causal = causal
        self.observe: Callable[[Tensor], None] | None = None
        """Is given each layer's attention weights, as `[sequence, head, from, to]`."""
        rows, columns = np.nonzero(owned)
        self.inputs = {
            "input_ids": torch.tensor([ids], device=device),
            "position_ids": torch.tensor(columns[None] + first_position(config), device=device),
        }
        self._gather = torch.tensor(self.slots.ravel(), device=device)
        self._owned = torch.tensor(rows, device=device), torch.tensor(columns, device=device)
        lengths = torch.tensor([len(sequence) for sequence in sequences], device=device)
        self._real = (torch.arange(width, device=device) < lengths[:, None])[:, None, None]

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scaling: float | None, dropout: float
    ) -> Tensor:
        query, key, value = map(self._as_sequences, (query, key, value))
        if self.observe:
            scores = (query @ key.mT).float().mul_(scaling or query.shape[-1] ** -0.5)
            weights = scores.masked_fill_(~self._real, -torch.inf).softmax(-1)
            self.observe(weights)
            mixed = weights.to(value.dtype) @ value
        else:
            # Padding comes last, so causal attention never reaches it.
            mixed = scaled_dot_product_attention(
                query,
                key,
                value,
                attn_mask=None if self.causal else self._real,
                dropout_p=dropout,
                is_causal=self.causal,
                scale=scaling,
                enable_gqa=query.shape[1] != key.shape[1],
            )
        return mixed.transpose(1, 2)[self._owned][None]

    def _as_sequences(self, flat: Tensor) -> Tensor:
        """From `[1, head, token, size]` to `[sequence, head, position, size]`."""
        tokens = flat[0].transpose(0, 1).index_select(0, self._gather)
        return tokens.view(*self.slots.shape, *tokens.shape[1:]).transpose(1, 2)


def _packed_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    pack: Pack,
    scaling: float | None = None,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    return pack.attend(query, key, value, scaling, dropout), None


# No mask function is registered under this name: the pack does the masking.
AttentionInterface.register(ATTENTION, _packed_attention)
