"""The reference: one sentence at a time through plain transformers, sharing no product code."""

import numpy as np
import torch


def _overlapping(tokenizer, text, span, special=True):
    encoding = tokenizer(text, add_special_tokens=special, return_offsets_mapping=True)
    positions = [
        position
        for position, (start, end) in enumerate(encoding.offset_mapping)
        if start < span.end and end > span.start and encoding.tokens()[position] != "▁"
    ]
    return encoding, positions


@torch.no_grad()
def attention(module, tokenizer, query):
    encoding, source = _overlapping(tokenizer, query.text, query.source)
    weights = module(torch.tensor([encoding.input_ids]), output_attentions=True).attentions
    weights = torch.cat(weights).numpy()
    sides = []
    for span in query.candidates:
        candidate = _overlapping(tokenizer, query.text, span)[1]
        blocks = weights[:, :, source][..., candidate], weights[:, :, candidate][..., source]
        sides.append([[block.mean((2, 3)), block.max((2, 3))] for block in blocks])
    return np.array(sides)


@torch.no_grad()
def _log_probs(module, ids, **inputs):
    return module(torch.tensor([ids]), **inputs).logits[0].float().log_softmax(-1)


def _masked(module, tokenizer, ids, hidden, scored):
    masked = [tokenizer.mask_token_id if i in hidden else token for i, token in enumerate(ids)]
    table = _log_probs(module, masked)
    return [table[i, ids[i]].item() for i in scored]


def log_probs(module, tokenizer, query):
    wrapped = query.scheme not in ("causal", "span-fill")
    encoding, positions = _overlapping(tokenizer, query.text, query.span, wrapped)
    ids, words = encoding.input_ids, encoding.word_ids()
    if query.scheme == "masked":
        return _masked(module, tokenizer, ids, positions, positions)
    if query.scheme == "causal":
        table = _log_probs(module, [tokenizer.bos_token_id, *ids])
        return [table[i, ids[i]].item() for i in positions]
    if query.scheme == "span-fill":
        sentinel = tokenizer.convert_tokens_to_ids("<extra_id_0>")
        first = positions[0] - (positions[0] > 0 and encoding.tokens()[positions[0] - 1] == "▁")
        gap = ids[first : positions[-1] + 1]
        source = [*ids[:first], sentinel, *ids[positions[-1] + 1 :], tokenizer.eos_token_id]
        table = _log_probs(module, source, labels=torch.tensor([[sentinel, *gap]]))
        return [table[i, token].item() for i, token in enumerate(gap, start=1)]
    values = []
    for i in range(positions[0] - (encoding.tokens()[positions[0] - 1] == "▁"), positions[-1] + 1):
        rest = [j for j in range(i, len(ids)) if words[j] == words[i]]
        values += _masked(module, tokenizer, ids, rest if query.scheme == "pll-word" else [i], [i])
    return values
