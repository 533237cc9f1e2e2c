"""A fine-tuned model's statement of what it was trained on, kept in its `config.json`."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from harness.errors import HarnessError

CONFIG_KEY = "wino_harness_training"


class TrainingSet(BaseModel, frozen=True):
    task: str
    langs: tuple[str, ...]
    items: int


class Declaration(BaseModel, frozen=True):
    sets: tuple[TrainingSet, ...]
    """One for each round of fine-tuning."""
    fingerprints: tuple[str, ...]
    """Of every sentence trained or stopped on, and of its twins and translations."""


def declared_training(config: Mapping[str, Any]) -> Declaration | None:
    if CONFIG_KEY not in config:
        return None
    try:
        return Declaration.model_validate(config[CONFIG_KEY])
    except ValidationError as error:
        raise HarnessError(f"The model's {CONFIG_KEY} entry in config.json is damaged.") from error
