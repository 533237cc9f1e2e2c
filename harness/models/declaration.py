"""A fine-tuned model's statement of what it was trained on, kept in its `config.json`."""

import base64
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError, field_serializer, field_validator

from harness.errors import HarnessError

CONFIG_KEY = "wino_harness_training"
_FINGERPRINT_BYTES = 6


class TrainingSet(BaseModel, frozen=True):
    task: str
    langs: tuple[str, ...]
    items: int


class Declaration(BaseModel, frozen=True):
    sets: tuple[TrainingSet, ...]
    """One for each round of fine-tuning."""
    fingerprints: tuple[str, ...]
    """Of every sentence trained or stopped on, and of its twins and translations."""

    @field_serializer("fingerprints")
    def _packed(self, fingerprints: tuple[str, ...]) -> str:
        """One line of base64, where a list would take 40,000 lines and thrice the bytes."""
        return base64.b64encode(bytes.fromhex("".join(fingerprints))).decode()

    @field_validator("fingerprints", mode="before")
    @classmethod
    def _unpacked(cls, stored: Any) -> Any:
        if not isinstance(stored, str):
            return stored
        raw = base64.b64decode(stored, validate=True)
        if len(raw) % _FINGERPRINT_BYTES:
            raise ValueError("a fingerprint is cut short")
        return raw.hex(" ", _FINGERPRINT_BYTES).split()


def declared_training(*configs: Mapping[str, Any]) -> Declaration | None:
    """All that the configurations declare: a base model's, and then its adapter's."""
    try:
        found = [Declaration.model_validate(c[CONFIG_KEY]) for c in configs if CONFIG_KEY in c]
    except ValidationError as error:
        raise HarnessError(f"The model's {CONFIG_KEY} entry in config.json is damaged.") from error
    if not found:
        return None
    sets = list(found[0].sets)
    sets += [each for later in found[1:] for each in later.sets if each not in found[0].sets]
    fingerprints = dict.fromkeys(mark for each in found for mark in each.fingerprints)
    return Declaration(sets=tuple(sets), fingerprints=tuple(fingerprints))
