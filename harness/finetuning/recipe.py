"""The settings of a fine-tuning job, and the record of its progress."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from pydantic import BaseModel

from harness.errors import HarnessError, unknown
from harness.splits import FOLDS

_POSITIVE = ("epochs", "patience", "learning_rate", "batch_size", "rank")


@dataclass(frozen=True)
class Schedule:
    """Each field of a recipe is the option of `harness finetune` with the same name."""

    epochs: int = 10
    learning_rate: float = 5e-6
    batch_size: int = 8
    fold: int = 0
    hold_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in _POSITIVE:
            if not getattr(self, name, 1) > 0:
                raise HarnessError(f"{name} must be above 0, not {getattr(self, name)}.")
        if self.fold not in range(FOLDS):
            raise HarnessError(f"fold must be from 0 to {FOLDS - 1}, not {self.fold}.")


@dataclass(frozen=True)
class Recipe(Schedule):
    """Kocijan et al.'s, for `mlm`."""

    patience: int = 2
    alpha: float = 20.0
    beta: float = 0.2


@dataclass(frozen=True)
class PointerRecipe(Schedule):
    epochs: int = 2
    learning_rate: float = 3e-4
    batch_size: int = 32
    rank: int = 16
    layers: str | None = None
    """The first and the last that are tuned, counted from 0, as `7-18`."""

    def tuned_layers(self, count: int) -> range:
        if self.layers is None:
            # The middle and upper layers: 7 to 18 of 24. The last ones serve the masked-word task.
            return range(count * 3 // 10, round(count * 0.8))
        first, _, last = self.layers.partition("-")
        if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < count):
            raise HarnessError(
                f"layers must be FIRST-LAST, between 0 and {count - 1}, not {self.layers!r}."
            )
        return range(int(first), int(last) + 1)


_RECIPES: dict[str, type[Schedule]] = {"mlm": Recipe, "pointer": PointerRecipe}


def recipe_for(method: str, options: Mapping[str, Any]) -> Schedule:
    """An option that is None keeps the method's default."""
    if method not in _RECIPES:
        raise unknown("method to tune for:", method, _RECIPES)
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := given.keys() - {field.name for field in fields(_RECIPES[method])}:
        raise HarnessError(f"--{min(foreign)} is not an option of --method {method}.")
    return _RECIPES[method](**given)


class Epoch(BaseModel):
    """The figures on the groups set aside for early stopping."""

    loss: float
    accuracy: float


class Progress(BaseModel):
    job: str
    """A digest of the model, the data and the recipe: only the same job may resume."""
    patience: int | None = None
    """Without it, every epoch is run and the last is kept."""
    step: int = 0
    epochs: list[Epoch] = []

    @property
    def best_epoch(self) -> int:
        """Counted from 1; 0 before the first has ended."""
        losses = [epoch.loss for epoch in self.epochs]
        return losses.index(min(losses)) + 1 if losses and self.patience else len(losses)

    @property
    def has_stalled(self) -> bool:
        return bool(self.patience and len(self.epochs) >= self.best_epoch + self.patience)
