"""Kocijan et al.'s objective: the whole model learns to prefer the right masked candidate."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from harness.finetuning.loop import Objective
from harness.finetuning.recipe import Recipe
from harness.methods.likelihood import CandidateLikelihood
from harness.models import loading, packing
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
        if (
            alone
            and type(embedding) is torch.nn.Embedding
            and embedding.weight is getattr(head, "weight", None)
        ):
            embedding.register_forward_hook(_add_rows_in_place)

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


def _add_rows_in_place(embedding: Any, ids: tuple[Tensor], rows: Tensor) -> Tensor:
    """Adds the gradient of the rows looked up to the one that a tied head has left by then.

    Autograd would fill a second table of the whole vocabulary, at a sixth of a step's time.
    """

    def add(gradient: Tensor) -> None:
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
