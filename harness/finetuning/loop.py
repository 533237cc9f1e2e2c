"""The training loop, through accelerate. An `Objective` says what is trained, and on what loss."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from harness.errors import HarnessError
from harness.finetuning.checkpoints import Checkpoints
from harness.finetuning.recipe import Epoch, Progress, Schedule
from harness.models.progress import progress_bar
from harness.schema import Item

Example = TypeVar("Example")

STEPS_PER_CHECKPOINT = 250
_MAX_GRADIENT_NORM = 1.0
_STATE = "state.pt"


class Objective(torch.nn.Module, ABC, Generic[Example]):
    items_per_example: float = 1
    revisited: float = 1
    """The share of the examples that an epoch after the first shows: those of the highest loss."""

    @abstractmethod
    def examples(self, items: Sequence[Item], training: bool) -> list[Example]: ...

    @abstractmethod
    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Each example's loss, and for each of their items whether it is answered rightly."""

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """As an optimizer takes them, each with its `lr`."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the model, with a `config.json`."""

    def begin(self, examples: Sequence[Example]) -> None:
        """Sets the starting weights of a job that has no checkpoint."""

    def drawn(self, example: Example, chance: random.Random) -> Example:
        """The example as one epoch shows it."""
        return example

    def rate(self, step: int, steps: int) -> float:
        """The share of the learning rates that holds at this step."""
        return 1.0


class Trainer(Generic[Example]):
    def __init__(
        self, accelerator: Any, objective: Objective[Example], recipe: Schedule, seed: int
    ) -> None:
        self._accelerator, self._recipe, self._seed = accelerator, recipe, seed
        self._objective = objective.to(accelerator.device)
        self._size = max(1, round(recipe.batch_size / objective.items_per_example))
        self._trained = {n: p for n, p in objective.named_parameters() if p.requires_grad}
        groups = objective.parameter_groups()
        self._rates = [group["lr"] for group in groups]
        self._optimizer = torch.optim.AdamW(groups, fused=True)
        self._module: Any = objective
        self._losses = torch.zeros(0)
        """Each example's, when it was last shown."""
        self._shown: list[int] = []
        """The examples of the present epoch."""

    def train(
        self,
        examples: Sequence[Example],
        stopping: Sequence[Example],
        progress: Progress,
        checkpoints: Checkpoints,
        on_epoch: Callable[[Progress], None] | None,
    ) -> None:
        """Goes on from `progress` to the last epoch, or until the loss on `stopping` stalls."""
        if self._is_over(progress):
            return
        if progress.step:
            self._load_state(checkpoints.state(progress))
        else:
            self._objective.begin(examples)
            self._losses, self._shown = torch.zeros(len(examples)), list(range(len(examples)))
        self._module = self._accelerator.prepare(self._objective)
        size, epochs = self._size, self._recipe.epochs
        revisited = math.ceil(len(examples) * self._objective.revisited)
        lengths = [
            math.ceil(count / size) for count in [len(examples)] + [revisited] * (epochs - 1)
        ]
        while not self._is_over(progress):
            done = len(progress.epochs)
            chance = random.Random(f"{self._seed}/{done}")
            order = chance.sample(self._shown, len(self._shown))
            drawn = [self._objective.drawn(examples[index], chance) for index in order]
            first, steps = progress.step - sum(lengths[:done]), lengths[done]
            label = f"Epoch {done + 1} of {epochs}"
            with progress_bar(label, steps - first, bool(on_epoch)) as advance:
                for step in range(first, steps):
                    share = self._objective.rate(progress.step, sum(lengths))
                    for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
                        group["lr"] = share * rate
                    batch = slice(step * size, (step + 1) * size)
                    self._losses[order[batch]] = self._step(drawn[batch], progress.step)
                    progress.step += 1
                    advance(1)
                    if progress.step % STEPS_PER_CHECKPOINT == 0 and step + 1 < steps:
                        self._checkpoint(checkpoints, progress, is_best=False)
            self._shown = sorted(self._losses.argsort(stable=True)[-revisited:].tolist())
            progress.epochs.append(self._measure(stopping))
            self._checkpoint(checkpoints, progress, is_best=progress.best_epoch == done + 1)
            if on_epoch and self._accelerator.is_main_process:
                on_epoch(progress)

    def _is_over(self, progress: Progress) -> bool:
        return len(progress.epochs) >= self._recipe.epochs or progress.has_stalled

    def _step(self, batch: Sequence[Example], step: int) -> Tensor:
        """Learns from the batch, and gives each example's loss."""
        accelerator = self._accelerator
        rank, processes = accelerator.process_index, accelerator.num_processes
        # Dropout depends on the step alone, so a resumed job ends where an unbroken one would.
        torch.manual_seed(random.Random(f"{self._seed}/{step}/{rank}").getrandbits(32))
        self._module.train()
        # A process with no share of the batch must still take part in the backward pass.
        own = batch[rank::processes]
        losses, _ = self._module(own or batch[:1])
        accelerator.backward(losses.sum() * (processes / len(batch) if own else 0.0))
        norm = _norm([weight.grad for weight in self._trained.values() if weight.grad is not None])
        if not norm.isfinite():
            raise _diverged()
        # The fused step divides by this as it goes, so clipping costs no pass of its own.
        vars(self._optimizer)["grad_scale"] = (norm / _MAX_GRADIENT_NORM).clamp(min=1)
        self._optimizer.step()
        self._optimizer.zero_grad()
        found = losses.new_zeros(len(batch))
        found[rank::processes] = losses.detach()[: len(own)]
        of_all: Tensor = accelerator.reduce(found, "sum")
        return of_all.cpu()

    def _measure(self, examples: Sequence[Example]) -> Epoch:
        objective, size = self._objective.eval(), self._size
        with torch.no_grad():
            batches = [objective(examples[at : at + size]) for at in range(0, len(examples), size)]
        means = [torch.cat(parts).float().mean() for parts in zip(*batches, strict=True)]
        # Averaged, so that every process stops at the same epoch.
        loss, accuracy = self._accelerator.reduce(torch.stack(means), "mean").tolist()
        if not math.isfinite(loss):
            raise _diverged()
        return Epoch(loss=loss, accuracy=accuracy)

    def _checkpoint(self, checkpoints: Checkpoints, progress: Progress, is_best: bool) -> None:
        if self._accelerator.is_main_process:
            state = None if self._is_over(progress) else self._save_state
            checkpoints.save(progress, state, self._objective.save if is_best else None)
        self._accelerator.wait_for_everyone()

    def _save_state(self, folder: Path) -> None:
        with (folder / _STATE).open("wb") as file:
            state = self._trained, self._optimizer.state_dict(), self._losses, self._shown
            torch.save(state, file)

    def _load_state(self, folder: Path) -> None:
        state = torch.load(folder / _STATE, map_location="cpu")
        weights, moments, self._losses, self._shown = state
        self._objective.load_state_dict(weights, strict=False)
        self._optimizer.load_state_dict(moments)


def _norm(gradients: Sequence[Tensor]) -> Tensor:
    # On a CPU, a dot product is several times as fast as `norm`.
    return torch.stack([each.flatten() @ each.flatten() for each in gradients]).sum().sqrt()


def _diverged() -> HarnessError:
    return HarnessError("Training diverged: the loss is NaN. Lower --learning-rate.")
