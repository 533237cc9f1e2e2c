"""Continues a batch of sequences, each as it would go on alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from harness.content.hashing import digest
from harness.models.conversation import Decoding
from harness.models.forward import check_finite, input_device, packed_logits
from harness.models.sharing import Branches, Memory, Tree
from harness.models.tokenising import Ids, Input

Sampler = Callable[[Tensor], Tensor]

# transformers keeps computing the rows that have ended, so they leave the batch between stages.
_FIRST_STAGE, _GROWTH = 16, 3
# A checkpoint's own defaults for these would change the decoding, or make padding matter.
_PLAIN = {
    "do_sample": False,
    "num_beams": 1,
    "num_return_sequences": 1,
    "repetition_penalty": 1.0,
    "no_repeat_ngram_size": 0,
    "min_length": 0,
    "forced_eos_token_id": None,
    "return_dict_in_generate": False,
    "use_cache": True,
}
_STEERING = (
    "suppress_tokens",
    "begin_suppress_tokens",
    "bad_words_ids",
    "sequence_bias",
    "min_new_tokens",
    "exponential_decay_length_penalty",
)


def steers_tokens(module: Any) -> bool:
    """Whether the checkpoint bans or favours tokens, which only transformers' own loop heeds."""
    return any(getattr(module.generation_config, name, None) for name in _STEERING)


def generate(
    module: Any,
    inputs: Sequence[Input],
    decoding: Decoding,
    endings: Sequence[int],
    context: int | None,
    memory: Memory | None,
) -> list[Ids]:
    """The new tokens of each input. They close with one of `endings`, unless they were cut off.

    With a `memory`, the model runs packed.
    """
    limits = [
        min(decoding.token_limit, context - len(each.ids)) if context else decoding.token_limit
        for each in inputs
    ]
    seeds = [int(digest(decoding.seed, each, length=15), 16) for each in inputs]
    chances = [torch.Generator().manual_seed(seed) for seed in seeds]
    write = (
        _Stepwise(module, inputs, memory) if memory else partial(_stage, module, inputs, endings)
    )
    new: list[Ids] = [()] * len(inputs)
    going = list(range(len(inputs)))
    while going:
        most = min(limits[n] - len(new[n]) for n in going)
        sampler = _sampler(decoding.temperature, [chances[n] for n in going])
        for n, tokens in zip(going, write({n: new[n] for n in going}, most, sampler), strict=True):
            end = next((at + 1 for at, token in enumerate(tokens) if token in endings), None)
            new[n] += tuple(tokens[:end])
        going = [n for n in going if new[n][-1] not in endings and len(new[n]) < limits[n]]
    return new


class _Stepwise:
    """Writes one token at a call. Prompts share their beginnings, and ended rows are dropped."""

    def __init__(self, module: Any, inputs: Sequence[Input], memory: Memory) -> None:
        prompts, device = [each.ids for each in inputs], input_device(module)
        tree = Tree(prompts, device, memory, reusable=min(map(len, prompts)) - 1)
        tree.branches = self._branches = Branches(prompts, device)
        lasts = [tree.slots[row, len(prompt) - 1] for row, prompt in enumerate(prompts)]
        self._logits = packed_logits(module, tree, lasts)
        self._module = module
        tree.remember()

    def __call__(self, going: Mapping[int, Ids], _: int, sampler: Sampler) -> list[list[int]]:
        if lasts := {n: written[-1] for n, written in going.items() if written}:
            self._logits = packed_logits(self._module, self._branches, self._branches.grow(lasts))
        return sampler(self._logits).argmax(-1, keepdim=True).tolist()


def _stage(
    module: Any,
    inputs: Sequence[Input],
    endings: Sequence[int],
    going: Mapping[int, Ids],
    most: int,
    sampler: Sampler,
) -> list[list[int]]:
    """Writes up to `most` tokens after what is `going`, by transformers' own loop."""
    device, written = input_device(module), max(map(len, going.values()))
    rows = [inputs[n]._replace(ids=inputs[n].ids + new) for n, new in going.items()]
    if rows[0].source:
        given = _padded([row.source for row in rows], "right", device)
        given["decoder_input_ids"] = torch.tensor([row.ids for row in rows], device=device)
    else:
        given = _padded([row.ids for row in rows], "left", device)
    output = module.generate(
        **given,
        **_PLAIN,
        max_new_tokens=min(max(_FIRST_STAGE, _GROWTH * written), most),
        eos_token_id=list(endings) or None,
        pad_token_id=0,
        logits_processor=[lambda _, scores: sampler(scores)],
    )
    tokens: list[list[int]] = output[:, max(len(row.ids) for row in rows) :].tolist()
    return tokens


def _padded(sequences: Sequence[Ids], side: str, device: torch.device) -> dict[str, Tensor]:
    rows = [torch.tensor(sequence, device=device) for sequence in sequences]
    both = {"input_ids": rows, "attention_mask": [torch.ones_like(row) for row in rows]}
    return {
        name: torch.nn.utils.rnn.pad_sequence(each, batch_first=True, padding_side=side)
        for name, each in both.items()
    }


def _sampler(temperature: float, chances: Sequence[torch.Generator]) -> Sampler:
    """With Gumbel noise, the likeliest token is a sample. Each row has its own source of noise."""

    def perturb(scores: Tensor) -> Tensor:
        check_finite(scores.amax(-1).cpu().numpy())
        if not temperature:
            return scores
        noise = [torch.empty(scores.shape[1]).exponential_(generator=each) for each in chances]
        return scores - temperature * torch.stack(noise).to(scores.device).log()

    return perturb
