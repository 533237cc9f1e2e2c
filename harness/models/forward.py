"""One batch through a transformers model, reduced on the device to the values asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harness.errors import HarnessError
from harness.models import packing
from harness.models.packing import Pack
from harness.models.precision import float32_head
from harness.models.queries import Floats, Poolings
from harness.models.tokenising import AttentionRead, Ids, Input, TokenRead


class _DeepEnough(Exception):
    """Ends a forward pass at the last attention weights that are needed."""


def input_device(module: Any) -> torch.device:
    """Where a model computes. Its own `device` is "meta" if its first weights are offloaded."""
    hooks = (vars(part).get("_hf_hook") for part in module.modules())
    placed = (getattr(hook, "execution_device", None) for hook in hooks)
    for device in chain([module.device], placed):
        if device is not None and torch.device(device).type != "meta":
            return torch.device(device)
    raise HarnessError("The model is on the meta device, and has no weights. Load them first.")


def read_attention(
    module: Any, reads: Sequence[AttentionRead], depth: int, packed: bool, poolings: Poolings
) -> list[Floats]:
    return list(pooled_attention(module, reads, depth, packed, poolings).cpu().numpy())


def pooled_attention(
    module: Any, reads: Sequence[AttentionRead], depth: int, packed: bool, poolings: Poolings
) -> Tensor:
    """`[read, candidate, direction, pooling, layer, head]` in the first layers. Gradients flow."""
    rows, device = _rows(reads), input_device(module)
    cells = [
        (4 * number + 2 * side + direction, rows[read.input], *ends)
        for number, read in enumerate(reads)
        for side, candidate in enumerate(read.candidates)
        for pair in product(read.source, candidate)
        for direction, ends in enumerate((pair, pair[::-1]))
    ]
    pool, row, origin, destination = torch.tensor(cells, device=device).T
    layers: list[Tensor] = []

    def observe(weights: Tensor) -> None:
        layers.append(weights[row, :, origin, destination].float())
        if len(layers) == depth:
            raise _DeepEnough

    sequences = [sequence.ids for sequence in rows]
    with suppress(_DeepEnough):
        if packed:
            pack = Pack(sequences, module.config, causal=False, device=device)
            pack.observe = observe
            with attention_function(module, packing.ATTENTION):
                module.base_model(**pack.inputs, pack=pack)
        else:
            for weights in _plain_attention(module, padded_inputs(sequences, module)):
                observe(weights)

    values = torch.stack(layers, dim=1)
    empty = values.new_zeros(4 * len(reads), *values.shape[1:])
    index = pool[:, None, None].expand_as(values)
    pooled = [empty.scatter_reduce(0, index, values, how, include_self=False) for how in poolings]
    return torch.stack(pooled, dim=1).view(len(reads), 2, 2, len(poolings), *values.shape[1:])


def read_log_probs(
    module: Any, reads: Sequence[TokenRead], causal: bool, packed: bool, narrow: bool = True
) -> list[Floats]:
    """For each read, the float32 log-probabilities of its targets.

    With `narrow`, the head runs only on the tokens that are read.
    """
    rows, device = _rows(reads), input_device(module)
    cells = np.array([(rows[read.input], place) for read in reads for place in read.positions])
    if packed:
        pack = Pack([sequence.ids for sequence in rows], module.config, causal, device)
        inputs, slots = {**pack.inputs, "pack": pack}, pack.slots
    else:
        inputs, shape = _plain_inputs(list(rows), module)
        slots = np.arange(shape.numel()).reshape(shape)
    needed, which = np.unique(slots[cells[:, 0], cells[:, 1]], return_inverse=True)

    with ExitStack() as stack:
        if packed:
            stack.enter_context(attention_function(module, packing.ATTENTION))
        if causal:
            inputs["use_cache"] = False
        # After its last attention, a BERT-style model treats each token on its own.
        last_block = module.base_model.encoder.layer[-1] if packed and not causal else None
        narrow_at = last_block.attention.output if last_block else module.get_output_embeddings()
        places = torch.tensor(needed, device=device)
        logits = logits_at(module, inputs, places, narrow_at if narrow else None)

    targets = [target for read in reads for target in read.targets]
    values = _log_softmax_at(logits, which.tolist(), targets).cpu().numpy()
    return np.split(values, np.cumsum([len(read.targets) for read in reads])[:-1])


def check_causal(module: Any, ordinary: Sequence[int]) -> None:
    """Refuse a model that cannot run on text alone, or lets a token see those after it.

    `ordinary` is a few different token ids.
    """
    first, *rest = ordinary
    logits = []
    for ids in ((first, *rest), (first, *reversed(rest))):
        inputs, _ = _plain_inputs([Input(ids)], module)
        try:
            logits.append(logits_at(module, inputs, torch.tensor([0, len(rest)]), None))
        except (TypeError, ValueError, AttributeError) as error:
            raise HarnessError(
                f"A {module.config.model_type} model cannot score text alone ({error}). "
                "Save its language model on its own, and give that."
            ) from error
    at_start, at_end = (logits[0] - logits[1]).nan_to_num(0).abs().mean(-1)
    # Rounding can move the first token's logits a little, as when experts get other batches.
    if at_start > torch.finfo(module.dtype).eps ** 0.5 * at_end:
        raise HarnessError(
            f"This {module.config.model_type} model lets a token see those after it, so its "
            "left-to-right likelihoods would be meaningless. Give a causal or a masked model."
        )


def check_finite(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise HarnessError(
            "The model gave NaN or infinite values, which are never scored. "
            "Try --dtype float32; if that is the type in use, the weights are broken."
        )


def _rows(reads: Sequence[AttentionRead] | Sequence[TokenRead]) -> dict[Input, int]:
    return {key: row for row, key in enumerate(dict.fromkeys(read.input for read in reads))}


def logits_at(module: Any, inputs: dict[str, Any], needed: Tensor, narrow_at: Any) -> Tensor:
    """Float32 `[needed, vocabulary]`. From the layer `narrow_at` on, no other token is run."""
    narrowed = False

    def select(states: Tensor) -> Tensor:
        return states.flatten(0, -2)[needed.to(states.device)]

    def narrow(_: Any, arguments: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        nonlocal narrowed
        narrowed = True
        return tuple(select(states)[None] for states in arguments)

    # In training, `module` may be a data-parallel wrapper.
    with _before(narrow_at, narrow), float32_head(getattr(module, "module", module)):
        logits: Tensor = module(**inputs, return_dict=True).logits
    return (logits[0] if narrowed else select(logits)).float()


def _log_softmax_at(logits: Tensor, rows: list[int], targets: list[int]) -> Tensor:
    """Works in place, because the logits are by far the largest array of a batch."""
    top, likeliest = logits.max(-1, keepdim=True)
    chosen = logits.sub_(top)[rows, targets]
    # The likeliest token's 1 stays out of the sum, or all near certainties would round to 0.
    return chosen - logits.exp_().scatter_(-1, likeliest, 0).sum(-1).log1p()[rows]


def padded_inputs(sequences: Sequence[Ids], module: Any) -> dict[str, Tensor]:
    """Padding comes last and is masked, so any token serves."""
    width, device = max(map(len, sequences)), input_device(module)
    ids = [sequence + (0,) * (width - len(sequence)) for sequence in sequences]
    mask = [[int(place < len(sequence)) for place in range(width)] for sequence in sequences]
    return {
        "input_ids": torch.tensor(ids, device=device),
        "attention_mask": torch.tensor(mask, device=device),
    }


def _plain_inputs(sequences: Sequence[Input], module: Any) -> tuple[dict[str, Any], torch.Size]:
    inputs = padded_inputs([sequence.ids for sequence in sequences], module)
    ids = inputs["input_ids"]
    if not sequences[0].source:
        return inputs, ids.shape
    sources = torch.tensor([sequence.source for sequence in sequences], device=ids.device)
    unique, copies = sources.unique(dim=0, return_inverse=True)
    states = module.get_encoder()(input_ids=unique)[0][copies]
    return {"encoder_outputs": (states,), "decoder_input_ids": ids, "use_cache": False}, ids.shape


def _plain_attention(module: Any, inputs: dict[str, Tensor]) -> Sequence[Tensor]:
    with attention_function(module, "eager"):
        output = module.base_model(**inputs, output_attentions=True, return_dict=True)
    layers: Sequence[Any] = getattr(output, "attentions", None) or [None]
    width = inputs["input_ids"].shape[1]
    if any(layer is None or layer.shape[2:] != (width, width) for layer in layers):
        raise HarnessError(
            f"A {module.config.model_type} model gives no token-to-token attention weights, "
            "which the attention methods need. Try --method mlm."
        )
    return layers


@contextmanager
def attention_function(module: Any, name: str) -> Iterator[None]:
    previous = module.config._attn_implementation
    module.config._attn_implementation = name
    try:
        yield
    finally:
        module.config._attn_implementation = previous


@contextmanager
def _before(layer: Any, hook: Callable[..., Any]) -> Iterator[None]:
    with ExitStack() as stack:
        if layer is not None:
            stack.enter_context(layer.register_forward_pre_hook(hook))
        yield
