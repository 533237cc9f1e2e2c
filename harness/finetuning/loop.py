"""Training with Kocijan et al.'s margin loss, through accelerate."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from harness.errors import HarnessError
from harness.finetuning.checkpoints import Checkpoints
from harness.finetuning.recipe import Epoch, Progress, Recipe
from harness.models.forward import logits_at
from harness.models.progress import progress_bar
from harness.models.tokenising import TokenRead

Example = tuple[TokenRead, TokenRead]
"""The masked sentence for the right candidate, and for the wrong one."""

STEPS_PER_CHECKPOINT = 250
_MAX_GRADIENT_NORM = 1.0


class Trainer:
    def __init__(self, accelerator: Any, module: Any, recipe: Recipe, seed: int) -> None:
        self._accelerator, self._recipe, self._seed = accelerator, recipe, seed
        optimizer = torch.optim.AdamW(module.parameters(), recipe.learning_rate, fused=True)
        self._module, self._optimizer = accelerator.prepare(module, optimizer)

    def train(
        self,
        examples: Sequence[Example],
        stopping: Sequence[Example],
        progress: Progress,
        checkpoints: Checkpoints,
        on_epoch: Callable[[Progress], None] | None,
    ) -> None:
        """Goes on from `progress` until the loss on `stopping` no longer falls."""
        recipe, size = self._recipe, self._recipe.batch_size
        if progress.step:
            self._accelerator.load_state(checkpoints.state(progress))
        steps = math.ceil(len(examples) / size)
        while (done := len(progress.epochs)) < min(
            recipe.epochs, progress.best_epoch + recipe.patience
        ):
            order = random.Random(f"{self._seed}/{done}").sample(examples, len(examples))
            first = progress.step - done * steps
            with progress_bar(f"Epoch {done + 1}", steps - first, bool(on_epoch)) as advance:
                for step in range(first, steps):
                    self._step(order[step * size : (step + 1) * size], progress.step)
                    progress.step += 1
                    advance(1)
                    if progress.step % STEPS_PER_CHECKPOINT == 0 and step + 1 < steps:
                        checkpoints.save(self._accelerator, self._module, progress, is_best=False)
            progress.epochs.append(self._measure(stopping))
            is_best = progress.best_epoch == done + 1
            checkpoints.save(self._accelerator, self._module, progress, is_best)
            if on_epoch and self._accelerator.is_main_process:
                on_epoch(progress)

    def _step(self, batch: Sequence[Example], step: int) -> None:
        accelerator, recipe = self._accelerator, self._recipe
        rank, processes = accelerator.process_index, accelerator.num_processes
        # Dropout depends on the step alone, so a resumed job ends where an unbroken one would.
        torch.manual_seed(random.Random(f"{self._seed}/{step}/{rank}").getrandbits(32))
        self._module.train()
        # A process with no share of the batch must still take part in the backward pass.
        own = batch[rank::processes]
        losses = candidate_losses(self._module, own or batch[:1])
        weight = processes / len(batch) if own else 0.0
        accelerator.backward(margin_loss(losses, recipe.alpha, recipe.beta).sum() * weight)
        accelerator.clip_grad_norm_(self._module.parameters(), _MAX_GRADIENT_NORM)
        self._optimizer.step()
        self._optimizer.zero_grad()

    def _measure(self, examples: Sequence[Example]) -> Epoch:
        module, size = self._accelerator.unwrap_model(self._module).eval(), self._recipe.batch_size
        with torch.no_grad():
            batches = (examples[start : start + size] for start in range(0, len(examples), size))
            losses = torch.cat([candidate_losses(module, batch) for batch in batches])
        loss = margin_loss(losses, self._recipe.alpha, self._recipe.beta).mean()
        accuracy = (losses[:, 0] < losses[:, 1]).float().mean()
        # Averaged, so that every process stops at the same epoch.
        loss, accuracy = self._accelerator.reduce(torch.stack([loss, accuracy]), "mean").tolist()
        if not math.isfinite(loss):
            raise HarnessError("Training diverged: the loss is NaN. Lower --learning-rate.")
        return Epoch(loss=loss, accuracy=accuracy)


def candidate_losses(module: Any, examples: Sequence[Example]) -> Tensor:
    """`[example, right or wrong]`: the mean negative log-probability of the masked candidate."""
    bare = getattr(module, "module", module)
    reads = [read for example in examples for read in example]
    # Candidates of equal length have the same masked sentence, which runs once.
    rows = {ids: row for row, ids in enumerate(dict.fromkeys(read.input.ids for read in reads))}
    sequences = [torch.tensor(ids, device=bare.device) for ids in rows]
    ids = pad_sequence(sequences, batch_first=True, padding_value=bare.config.pad_token_id or 0)
    mask = pad_sequence([torch.ones_like(sequence) for sequence in sequences], batch_first=True)
    needed = [rows[r.input.ids] * ids.shape[1] + place for r in reads for place in r.positions]

    inputs = {"input_ids": ids, "attention_mask": mask}
    logits = logits_at(module, inputs, ids.new_tensor(needed), bare.get_output_embeddings())
    targets = ids.new_tensor([target for read in reads for target in read.targets])
    losses = cross_entropy(logits.float(), targets, reduction="none")
    per_read = losses.split([len(read.targets) for read in reads])
    return torch.stack([tokens.mean() for tokens in per_read]).view(-1, 2)


def margin_loss(losses: Tensor, alpha: float, beta: float) -> Tensor:
    """For each example, `L_right + α·max(0, β + L_right − L_wrong)`."""
    right, wrong = losses.unbind(1)
    return right + alpha * (beta + right - wrong).relu()
