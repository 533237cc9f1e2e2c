"""The settings of a fine-tuning job, and the record of its progress."""

from dataclasses import dataclass

from pydantic import BaseModel

from harness.errors import HarnessError
from harness.splits import FOLDS


@dataclass(frozen=True)
class Recipe:
    """Each field is the option of `harness finetune` with the same name."""

    epochs: int = 10
    patience: int = 2
    learning_rate: float = 5e-6
    batch_size: int = 8
    alpha: float = 20.0
    beta: float = 0.2
    fold: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "patience", "learning_rate", "batch_size"):
            if not getattr(self, name) > 0:
                raise HarnessError(f"{name} must be above 0, not {getattr(self, name)}.")
        if self.fold not in range(FOLDS):
            raise HarnessError(f"fold must be from 0 to {FOLDS - 1}, not {self.fold}.")


class Epoch(BaseModel):
    """The figures on the groups set aside for early stopping."""

    loss: float
    accuracy: float


class Progress(BaseModel):
    job: str
    """A digest of the model, the data and the recipe: only the same job may resume."""
    step: int = 0
    epochs: list[Epoch] = []

    @property
    def best_epoch(self) -> int:
        """Counted from 1; 0 before the first has ended."""
        losses = [epoch.loss for epoch in self.epochs]
        return losses.index(min(losses)) + 1 if losses else 0
