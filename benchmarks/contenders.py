"""The product and its peers, each as a function from items to per-item values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

import harness
from harness.methods.attention import read_attention
from harness.methods.prompts import Prompt, option_a
from harness.models.chat import Chat
from harness.models.conversation import LETTERS, ChatQuery, Decoding
from harness.models.model import Model
from harness.models.opening import Runtime, open_model
from harness.models.queries import MEAN, TO_CANDIDATE
from harness.models.source import Source
from harness.schema import Item, Task

Scorer = Callable[[Sequence[Item]], Any]

# lm-eval computes a whole batch until its longest reply ends, so a high limit would flatter us.
_MAX_TOKENS = 24


def product(name: str, method: str, dtype: str) -> Scorer:
    """A whole `harness.evaluate`, scoring included. No call remembers another's values."""
    loaded = open_model(name, Runtime(dtype, "cpu", cache=False))
    limit = _MAX_TOKENS if method == "generate" else None

    def score(items: Sequence[Item]) -> Any:
        model = Model(loaded.identity, lambda: loaded.backend, cache=False)
        task = Task("benchmark", "1", "all", tuple(items))
        rows = harness.evaluate(model, task, method, variants=False, max_tokens=limit).run.rows
        # The model now remembers whatever is asked below.
        match method:
            case "mas":
                attention = read_attention(model, [item.problem for item in items])
                return [each[:, TO_CANDIDATE, MEAN] for each in attention]
            case "choice":
                return [a - b for a, b in Chat(model, Decoding()).letters(_questions(items))]
            case "generate":
                replies = Chat(model, Decoding(limit)).replies(_questions(items))
                return [reply.text for reply in replies]
        return [row.scores for row in rows]

    return score


def plain_attention(name: str, batch_size: int) -> Scorer:
    """The bare encoder, with no language-model head, in file order."""
    folder = Source(name).folder
    tokenizer = AutoTokenizer.from_pretrained(folder)
    module = AutoModel.from_pretrained(folder, dtype="float32", attn_implementation="eager")

    @torch.inference_mode()
    def batch_features(items: Sequence[Item]) -> list[Any]:
        inputs = tokenizer([i.problem.text for i in items], padding=True, return_tensors="pt")
        weights = torch.stack(module(**inputs, output_attentions=True).attentions, dim=1)
        features = []
        for item, own, encoding in zip(items, weights, inputs.encodings, strict=True):
            spans = (item.problem.slot, *(option.span for option in item.problem.candidates))
            pronoun, *candidates = (
                [
                    i
                    for i, edges in enumerate(encoding.offsets)
                    if span.overlaps(harness.Span(*edges))
                ]
                for span in spans
            )
            features.append([own[:, :, pronoun][..., c].mean((2, 3)).numpy() for c in candidates])
        return features

    return lambda items: [f for batch in _batches(items, batch_size) for f in batch_features(batch)]


def minicons_pll(name: str, batch_size: int) -> Scorer:
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(str(Source(name).folder), "cpu", dtype="float32")
    # minicons calls the tokenizer by a name that transformers 5 has dropped.
    scorer.tokenizer.batch_encode_plus = scorer.tokenizer.__call__

    def score(items: Sequence[Item]) -> Any:
        sentences = ["".join(parts) for parts in _filled(items)]
        sums = [
            scorer.sequence_score(batch, reduction=lambda values: values.sum(0).item())
            for batch in _batches(sentences, batch_size)
        ]
        return np.concatenate(sums).reshape(-1, 2)

    return score


def lm_eval_suffix(name: str, batch_size: int) -> Scorer:
    model = _lm_eval(name, batch_size)
    return lambda items: _likelihoods(
        model, [(context, " " + rest.strip()) for context, rest in _filled(items)]
    )


def lm_eval_choice(name: str, batch_size: int) -> Scorer:
    """A's lead over B. lm-eval runs a prompt once for both, and scores its last newline too."""
    model = _lm_eval(name, batch_size)

    def score(items: Sequence[Item]) -> Any:
        pairs = [(prompt, letter) for prompt in _prompts(model, items) for letter in LETTERS]
        return np.subtract(*_likelihoods(model, pairs).T)

    return score


def lm_eval_generate(name: str, batch_size: int) -> Scorer:
    model = _lm_eval(name, batch_size)
    settings = {"until": [], "do_sample": False, "max_gen_toks": _MAX_TOKENS}

    def score(items: Sequence[Item]) -> Any:
        asked = [(prompt, settings) for prompt in _prompts(model, items)]
        return [reply.strip() for reply in _ask(model, "generate_until", asked)]

    return score


def _lm_eval(name: str, batch_size: int) -> Any:
    from lm_eval.models.huggingface import HFLM

    return HFLM(str(Source(name).folder), device="cpu", dtype="float32", batch_size=batch_size)


def _ask(model: Any, kind: str, requests: Sequence[tuple[str, Any]]) -> Any:
    from lm_eval.api.instance import Instance

    instances = [Instance(kind, {}, request, 0) for request in requests]
    return getattr(model, kind)(instances, disable_tqdm=True)


def _likelihoods(model: Any, pairs: Sequence[tuple[str, str]]) -> Any:
    return np.reshape([value for value, _ in _ask(model, "loglikelihood", pairs)], (-1, 2))


def _questions(items: Sequence[Item]) -> list[ChatQuery]:
    """What the harness asks: each item in both orders of its options."""
    prompt = Prompt()
    problems = [replace(i.problem, other_order=other) for i in items for other in (False, True)]
    return [
        ChatQuery((prompt.question(problem, option_a(problem, 0)),), prompt.wording("en").cue)
        for problem in problems
    ]


def _prompts(model: Any, items: Sequence[Item]) -> list[str]:
    turns = ([message._asdict() for message in query.messages] for query in _questions(items))
    return [model.apply_chat_template(each) for each in turns]


def _filled(items: Sequence[Item]) -> list[tuple[str, str]]:
    """For each option of each item, the text through the option, and the rest."""
    return [
        (p.text[: p.slot.start] + option.text, p.text[p.slot.end :])
        for p in (item.problem for item in items)
        for option in p.candidates
    ]


def _batches(values: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
