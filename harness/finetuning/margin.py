"""Kocijan et al.'s objective: the whole model learns to prefer the right masked candidate."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from harness.finetuning.loop import Objective
from harness.finetuning.recipe import Recipe
from harness.methods.likelihood import CandidateLikelihood
from harness.models import loading, packing
from harness.models.allocation import keep_freed_memory
from harness.models.forward import attention_function, logits_at, padded_inputs
from harness.models.matmul import fastest_linear
from harness.models.opening import StoredModel
from harness.models.queries import made_from
from harness.models.tokenising import Tokeniser, TokenRead, check_ids
from harness.schema import Item

Example = tuple[TokenRead, TokenRead]
"""The masked sentence for the right candidate, and for the wrong one."""


class MarginObjective(Objective[Example]):
    def __init__(self, base: StoredModel, recipe: Recipe, alone: bool) -> None:
        """`alone` is whether no other process shares the gradients."""
        super().__init__()
        self._recipe, self._scorer = recipe, CandidateLikelihood(base)
        self._tokenizer = loading.load_tokenizer(base.source)
        self._tokeniser = Tokeniser(self._tokenizer, base.facts.max_tokens)
        self.model, _ = loading.load_module(base.source, "encoder", "float32", "cpu", merged=True)
        self._on_cpu = fastest_linear(self.model)
        embedding, head = self.model.get_input_embeddings(), self.model.get_output_embeddings()
        is_plain = type(embedding) is nn.Embedding and type(head) is nn.Linear
        if alone and is_plain and embedding.weight is head.weight:
            _TiedGradient(embedding, head)
        keep_freed_memory()

    def examples(self, items: Sequence[Item], training: bool) -> list[Example]:
        sides = [(i.problem, side) for i in items for side in ((0, 1) if i.answer == 1 else (1, 0))]
        queries = [self._scorer.option(*side).query for side in sides]
        with made_from((query.text for query in queries), (problem for problem, _ in sides)):
            reads = [plan.reads[0] for plan in self._tokeniser.scores(queries)]
        check_ids(reads, self._tokenizer, self.model)
        return list(zip(reads[::2], reads[1::2], strict=True))

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        with self._on_cpu if self.model.device.type == "cpu" else nullcontext():
            losses, recipe = candidate_losses(self.model, examples), self._recipe
        return margin_loss(losses, recipe.alpha, recipe.beta), losses[:, 0] < losses[:, 1]

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.parameters()), "lr": self._recipe.learning_rate}]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)


class _TiedGradient:
    """Writes the gradient of the vocabulary's table, which the head shares, into one kept array.

    Autograd would fill two new tables at every step. Each backward pass replaces the gradient.
    """

    def __init__(self, embedding: nn.Embedding, head: nn.Linear) -> None:
        self._head = head
        vars(head)["forward"] = self._logits
        embedding.register_forward_hook(self._looked_up)

    @cached_property
    def _table(self) -> Tensor:
        return torch.empty_like(self._head.weight)

    def _logits(self, states: Tensor) -> Tensor:
        weight, inputs = self._head.weight, states.detach().flatten(0, -2)

        def write(gradient: Tensor) -> None:
            weight.grad = torch.mm(gradient.flatten(0, -2).T, inputs, out=self._table)

        logits = linear(states, weight.detach(), self._head.bias)
        if logits.requires_grad:
            logits.register_hook(write)
        return logits

    def _looked_up(self, embedding: Any, ids: tuple[Tensor], rows: Tensor) -> Tensor:
        def add(gradient: Tensor) -> None:
            # The head comes first in a backward pass.
            embedding.weight.grad.index_add_(0, ids[0].flatten(), gradient.flatten(0, -2))

        if rows.requires_grad:
            rows = rows.detach().requires_grad_()
            rows.register_hook(add)
        return rows.clone()


def candidate_losses(module: Any, examples: Sequence[Example]) -> Tensor:
    """`[example, right or wrong]`: the mean negative log-probability of the masked candidate."""
    reads = [read for example in examples for read in example]
    # Candidates of equal length have the same masked sentence, which runs once.
    rows = {ids: row for row, ids in enumerate(dict.fromkeys(read.input.ids for read in reads))}
    width, inputs = max(map(len, rows)), dict[str, Any]()
    if packed := packing.can_pack(module, False, width):
        pack = packing.Pack(list(rows), module.config, module.device)
        inputs, slots = {**pack.inputs, "pack": pack}, torch.tensor(pack.slots)
        narrow_at = module.base_model.encoder.layer[-1].attention.output
    else:
        inputs = padded_inputs(list(rows), module)
        slots, narrow_at = torch.arange(len(rows) * width), module.get_output_embeddings()
    cells = [rows[read.input.ids] * width + place for read in reads for place in read.positions]
    needed, which = slots.flatten()[cells].unique(return_inverse=True)

    with attention_function(module, packing.ATTENTION) if packed else nullcontext():
        logits = logits_at(module, inputs, needed, narrow_at)
    targets = torch.tensor([target for read in reads for target in read.targets])
    losses = cross_entropy(logits[which], targets.to(logits.device), reduction="none")
    per_read = losses.split([len(read.targets) for read in reads])
    return torch.stack([tokens.mean() for tokens in per_read]).view(-1, 2)


def margin_loss(losses: Tensor, alpha: float, beta: float) -> Tensor:
    """For each example, `L_right + α·max(0, β + L_right − L_wrong)`."""
    right, wrong = losses.unbind(1)
    return right + alpha * (beta + right - wrong).relu()
