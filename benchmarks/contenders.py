"""The product and its peers, each as a function from items to per-item values."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

import harness
from harness.methods.attention import read_attention
from harness.models import loading
from harness.models.kinds import model_kind
from harness.models.opening import Runtime, open_model
from harness.models.queries import MEAN, TO_CANDIDATE
from harness.models.source import Source
from harness.schema import Item, Task

Scorer = Callable[[Sequence[Item]], Any]


def product(name: str, method: str, dtype: str, operations: Counter[str]) -> Scorer:
    """A whole `harness.evaluate`, scoring included. It counts its matrix products' operations."""
    source = Source(name)
    module, _ = loading.load_module(source, model_kind(source.config), dtype, "cpu")
    model = open_model(module, Runtime(cache=False), loading.load_tokenizer(source))

    def count(layer: torch.nn.Linear, inputs: Any, output: torch.Tensor) -> None:
        operations["linear"] += 2 * output.numel() * layer.in_features

    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(count)

    def score(items: Sequence[Item]) -> Any:
        task = Task("benchmark", "1", "all", tuple(items))
        rows = harness.evaluate(model, task, method, variants=False).run.rows
        if method != "mas":
            return [row.scores for row in rows]
        attention = read_attention(model, [item.problem for item in items])
        return [each[:, TO_CANDIDATE, MEAN] for each in attention]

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
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = HFLM(str(Source(name).folder), device="cpu", dtype="float32", batch_size=batch_size)

    def score(items: Sequence[Item]) -> Any:
        requests = [
            Instance("loglikelihood", {}, (context, " " + rest.strip()), 0)
            for context, rest in _filled(items)
        ]
        answers = model.loglikelihood(requests, disable_tqdm=True)
        return np.reshape([value for value, _ in answers], (-1, 2))

    return score


def _filled(items: Sequence[Item]) -> list[tuple[str, str]]:
    """For each option of each item, the text through the option, and the rest."""
    return [
        (p.text[: p.slot.start] + option.text, p.text[p.slot.end :])
        for p in (item.problem for item in items)
        for option in p.candidates
    ]


def _batches(values: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
