"""Continues a batch of sequences, each as it would go on alone."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from harness.content.hashing import digest
from harness.models.conversation import Decoding
from harness.models.forward import check_finite, input_device
from harness.models.tokenising import Ids, Input

# `generate` keeps computing the rows that have ended, so they leave the batch between stages.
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


def generate(
    module: Any,
    inputs: Sequence[Input],
    decoding: Decoding,
    endings: Sequence[int],
    context: int | None,
) -> list[Ids]:
    """The new tokens of each input. They close with one of `endings`, unless they were cut off."""
    new: list[Ids] = [()] * len(inputs)
    limits = [
        min(decoding.token_limit, context - len(each.ids)) if context else decoding.token_limit
        for each in inputs
    ]
    seeds = [int(digest(decoding.seed, each, length=15), 16) for each in inputs]
    chances = [torch.Generator().manual_seed(seed) for seed in seeds]
    going, written = list(range(len(inputs))), 0
    while going:
        steps = min(max(_FIRST_STAGE, _GROWTH * written), *(limits[n] - written for n in going))
        rows = [inputs[n]._replace(ids=inputs[n].ids + new[n]) for n in going]
        sampler = _sampler(decoding.temperature, [chances[n] for n in going])
        for n, tokens in zip(going, _stage(module, rows, steps, endings, sampler), strict=True):
            end = next((at + 1 for at, token in enumerate(tokens) if token in endings), steps)
            new[n] += tuple(tokens[:end])
        written += steps
        going = [n for n in going if new[n][-1] not in endings and written < limits[n]]
    return new


def _stage(
    module: Any, rows: Sequence[Input], steps: int, endings: Sequence[int], sampler: Any
) -> list[list[int]]:
    device = input_device(module)
    if rows[0].source:
        inputs = _padded([row.source for row in rows], "right", device)
        inputs["decoder_input_ids"] = torch.tensor([row.ids for row in rows], device=device)
    else:
        inputs = _padded([row.ids for row in rows], "left", device)
    output = module.generate(
        **inputs,
        **_PLAIN,
        max_new_tokens=steps,
        eos_token_id=list(endings) or None,
        pad_token_id=0,
        logits_processor=[sampler],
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


def _sampler(
    temperature: float, chances: Sequence[torch.Generator]
) -> Callable[[Tensor, Tensor], Tensor]:
    """With Gumbel noise, the likeliest token is a sample. Each row has its own source of noise."""

    def perturb(_: Tensor, scores: Tensor) -> Tensor:
        check_finite(scores.amax(-1).cpu().numpy())
        if not temperature:
            return scores
        noise = [torch.empty(scores.shape[1]).exponential_(generator=each) for each in chances]
        return scores - temperature * torch.stack(noise).to(scores.device).log()

    return perturb
