"""Packs a causal model's sequences so that no token is computed twice.

Sequences that begin alike share those tokens, within a batch (`Tree`), with the batch before
(`Memory`), and from one step of generation to the next (`Branches`).
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from harness.models.packing import by_token, flat_inputs, gathered, shared_length
from harness.models.tokenising import Ids

KeysAndValues = dict[nn.Module, list[Tensor]]
"""Those of each attention layer."""

_SMALLEST_BLOCK = 32
# Each block copies the keys that lead up to it, so longer sequences get larger blocks.
_BLOCKS_PER_SEQUENCE = 4
_SPARE_COLUMNS = 16
# torch's softmax is slow on the keys that do not fill a vector of this many.
_LANES = 16


@dataclass
class Memory:
    """The last sequence that was run, with its keys and values as `[token, head, size]`."""

    ids: Ids = ()
    layers: KeysAndValues = field(default_factory=dict)


class Tree:
    """A batch in flat form. `slots[s, i]` is where token `i` of sequence `s` lies in the row.

    A sequence adds only the tokens in which it differs from the one before. The first goes on
    from at most `reusable` tokens of `memory`, whose slots are negative.

    Attention takes the row in equal blocks. All that a block's tokens can see lies in the block
    or before its first token in that token's own sequence, and so these are the block's keys.
    """

    def __init__(
        self, sequences: Sequence[Ids], device: torch.device, memory: Memory, reusable: int
    ) -> None:
        self._memory, self._newest = memory, Memory(sequences[-1])
        self._reused = reused = shared_length(memory.ids[:reusable], sequences[0])
        self.branches: Branches | None = None
        """Is given each sequence's keys and values."""

        # Here the reused tokens come first. A token is seen from its own slot up to its `end`.
        slots = np.zeros((len(sequences), max(map(len, sequences))), dtype=np.int64)
        ends = np.zeros(sum(map(len, sequences)), dtype=np.int64)
        rows, columns, ids = list[int](), list[int](), list[int]()
        before, path = memory.ids[:reused], list(range(reused))
        for row, sequence in enumerate(sequences):
            shared, first = shared_length(before, sequence), reused + len(ids)
            path[shared:] = range(first, first + len(sequence) - shared)
            rows += [row] * (len(sequence) - shared)
            columns += range(shared, len(sequence))
            ids += sequence[shared:]
            slots[row, : len(path)], ends[path], before = path, reused + len(ids), sequence
        self.slots, self.inputs = slots - reused, flat_inputs(ids, columns, device)
        self._last_path = torch.tensor(path, device=device)
        self._paths = pad(torch.tensor(slots, device=device), (0, _SPARE_COLUMNS))

        size = min(len(ids), max(_SMALLEST_BLOCK, slots.shape[1] // _BLOCKS_PER_SEQUENCE))
        depths = np.array(columns[::size])[:, None]
        blocks = np.arange(len(depths) * size).reshape(-1, size)
        real = np.hstack([np.arange(depths.max()) < depths, blocks < len(ids)])
        blocks = blocks.clip(max=len(ids) - 1)
        keys = np.hstack([slots[rows[::size], : depths.max()], reused + blocks])
        keys, real = (np.pad(each, [(0, 0), (0, -each.shape[1] % _LANES)]) for each in (keys, real))
        self._blocks, self._keys, until = (
            torch.tensor(each, device=device) for each in (blocks, keys, ends[keys] * real)
        )
        seer = reused + self._blocks[:, :, None]
        self._mask = (self._keys[:, None] <= seer) & (seer < until[:, None])

    def attend(
        self, layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, **options: Any
    ) -> Tensor:
        both = [by_token(key), by_token(value)]
        if self._reused:
            pairs = zip(self._memory.layers[layer], both, strict=True)
            both = [torch.cat([old[: self._reused], new]) for old, new in pairs]
        self._newest.layers[layer] = [each[self._last_path] for each in both]
        if self.branches:
            self.branches.layers[layer] = [gathered(each, self._paths) for each in both]
        if self._mask.dtype == torch.bool:
            # Once for all the layers.
            repeated = self._mask.repeat(1, query.shape[1] // key.shape[1], 1)
            self._mask = torch.where(repeated, 0, -torch.inf).to(query.dtype)[:, None]
        key, value = (gathered(each, self._keys) for each in both)
        queries = gathered(by_token(query), self._blocks)
        return _attention(queries, key, value, self._mask, **options)[:, : query.shape[2]]

    def remember(self) -> None:
        """After a whole pass, so that a batch that fails leaves the memory as it was."""
        self._memory.ids, self._memory.layers = self._newest.ids, self._newest.layers


class Branches:
    """The key-value cache of a tree's sequences, which then grow by one token at each step."""

    def __init__(self, sequences: Sequence[Ids], device: torch.device) -> None:
        self.layers: KeysAndValues = {}
        """As `[row, head, column, size]`. New tokens follow the longest sequence."""
        self.inputs: dict[str, Tensor] = {}
        self._order = list(range(len(sequences)))
        lengths = torch.tensor([len(sequence) for sequence in sequences], device=device)
        self._real = torch.arange(max(map(len, sequences)), device=device) < lengths[:, None]

    def grow(self, tokens: Mapping[int, int]) -> list[int]:
        """Takes the next token of each sequence that goes on, and gives each one's slot."""
        if len(tokens) < len(self._order):
            self._keep(tokens)
        positions = self._real.sum(1).tolist()
        self.inputs = flat_inputs([tokens[n] for n in self._order], positions, self._real.device)
        self._real = pad(self._real, (0, 1), value=True)
        slots = {n: row for row, n in enumerate(self._order)}
        return [slots[n] for n in tokens]

    def _keep(self, going: Collection[int]) -> None:
        """The last rows move into the places of those that ended, so little is copied."""
        count, rows = len(going), list(enumerate(self._order))
        holes = [row for row, n in rows[:count] if n not in going]
        movers = [row for row, n in rows[count:] if n in going]

        def closed(whole: Tensor) -> Tensor:
            whole[holes] = whole[movers]
            return whole[:count]

        self._order, self._real = closed(torch.tensor(self._order)).tolist(), closed(self._real)
        self.layers = {layer: list(map(closed, both)) for layer, both in self.layers.items()}

    def attend(
        self, layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, **options: Any
    ) -> Tensor:
        both, width = self.layers[layer], self._real.shape[1]
        if both[0].shape[2] < width:
            both[:] = (pad(each, (0, 0, 0, _SPARE_COLUMNS)) for each in both)
        for cached, new in zip(both, (key, value), strict=True):
            cached[:, :, width - 1] = by_token(new)
        key, value = (each[:, :, :width] for each in both)
        queries = by_token(query)[:, :, None]
        return _attention(queries, key, value, self._real[:, None, None], **options)


def bytes_per_token(module: Any) -> int:
    """What a token's keys and values take, in all the layers."""
    config, heads = module.config, module.config.num_attention_heads
    size = getattr(config, "head_dim", None) or config.hidden_size // heads
    width = size * (getattr(config, "num_key_value_heads", None) or heads)
    return int(2 * config.num_hidden_layers * width * module.dtype.itemsize)


def _attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **options: Any) -> Tensor:
    """From `[group, head, token, size]` to the flat row. Heads that share keys go as one."""
    folded = query.reshape(*key.shape[:2], -1, query.shape[-1])
    mixed = scaled_dot_product_attention(folded, key, value, mask, **options)
    by_head = torch.unflatten(mixed, 2, (-1, query.shape[2]))
    return by_head.permute(0, 3, 1, 2, 4).reshape(1, -1, query.shape[1], value.shape[-1])
