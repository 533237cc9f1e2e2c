"""One batch through a transformers model, reduced on the device to the values asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from harness.errors import HarnessError
from harness.models import packing
from harness.models.head import condensed_logits, log_softmax_at
from harness.models.packing import Pack
from harness.models.precision import float32_head
from harness.models.queries import Floats, Poolings
from harness.models.sharing import Branches, Memory, Tree
from harness.models.streamlining import is_replaceable, replaced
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
            pack = Pack(sequences, module.config, device)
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
    module: Any, reads: Sequence[TokenRead], causal: bool, narrow: bool
) -> list[Floats]:
    """For each read, the float32 log-probabilities of its targets, by an ordinary forward pass.

    With `narrow`, the head runs only on the tokens that are read.
    """
    inputs, shape = _plain_inputs(list(_rows(reads)), module)
    if causal:
        inputs["use_cache"] = False
    needed, which = _needed(reads, np.arange(shape.numel()).reshape(shape))
    head = module.get_output_embeddings() if narrow else None
    logits = logits_at(module, inputs, torch.tensor(needed, device=input_device(module)), head)
    return _by_read(reads, log_softmax_at(logits, which, _targets(reads)))


def read_packed_log_probs(
    module: Any, reads: Sequence[TokenRead], memory: Memory | None
) -> list[Floats]:
    """The same, packed. A causal model has a `memory`, which is left ready for the next batch."""
    sequences, device = [sequence.ids for sequence in _rows(reads)], input_device(module)
    pack: Pack | Tree
    if memory:
        pack = Tree(sequences, device, memory, min(min(read.positions) for read in reads))
    else:
        pack = Pack(sequences, module.config, device)
    needed, which = _needed(reads, pack.slots)
    columns, head = _targets(reads), module.get_output_embeddings()
    with ExitStack() as stack:
        # In these architectures nothing follows the head.
        if type(head) is nn.Linear and is_replaceable(head):
            targets, columns = _distinct(columns)
            stack.enter_context(replaced(head, partial(condensed_logits, head, targets)))
        logits = packed_logits(module, pack, needed)
    values = _by_read(reads, log_softmax_at(logits, which, columns))
    if isinstance(pack, Tree):
        pack.remember()
    return values


def packed_logits(module: Any, pack: Pack | Tree | Branches, needed: Sequence[int]) -> Tensor:
    """Float32 `[needed, vocabulary]`. The last feed-forward layer runs only at those slots."""
    body = module.base_model
    inputs: dict[str, Any] = {**pack.inputs, "pack": pack}
    places = pack.inputs["input_ids"].new_tensor(needed)
    with attention_function(module, packing.ATTENTION):
        if isinstance(pack, Pack):
            # After its last attention, a BERT-style model treats each token on its own.
            return logits_at(module, inputs, places, body.encoder.layer[-1].attention.output)
        layers = body.h if hasattr(body, "h") else body.layers
        with _only_at(layers[-1].mlp, places, pack.inputs["input_ids"].numel()):
            inputs["use_cache"] = False
            return logits_at(module, inputs, places, module.get_output_embeddings())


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


def _needed(reads: Sequence[TokenRead], slots: NDArray[np.int64]) -> tuple[list[int], list[int]]:
    """The slots that are read, and which of them each target is read from."""
    rows = _rows(reads)
    return _distinct([at for read in reads for at in slots[rows[read.input], list(read.positions)]])


def _distinct(numbers: list[int]) -> tuple[list[int], list[int]]:
    distinct, places = np.unique(numbers, return_inverse=True)
    return distinct.tolist(), places.tolist()


def _targets(reads: Sequence[TokenRead]) -> list[int]:
    return [target for read in reads for target in read.targets]


def _by_read(reads: Sequence[TokenRead], values: Tensor) -> list[Floats]:
    return np.split(values.cpu().numpy(), np.cumsum([len(read.targets) for read in reads])[:-1])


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
def _only_at(layer: nn.Module, places: Tensor, tokens: int) -> Iterator[None]:
    """`layer` runs only at some places in the row, and gives zeros at the others."""

    def spread(_: Any, __: Any, states: Tensor) -> Tensor:
        return states.new_zeros(1, tokens, states.shape[-1]).index_copy_(1, places, states)

    with _before(layer, lambda _, given: given[0][:, places]), layer.register_forward_hook(spread):
        yield


@contextmanager
def _before(layer: Any, hook: Callable[..., Any]) -> Iterator[None]:
    with ExitStack() as stack:
        if layer is not None:
            stack.enter_context(layer.register_forward_pre_hook(hook))
        yield
