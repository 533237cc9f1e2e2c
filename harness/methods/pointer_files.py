"""Pointers as folders: a peft adapter, and beside it the readout that was tuned with it."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from harness.content.paths import bundled
from harness.errors import HarnessError, cause_of
from harness.methods.base import WrongModel
from harness.methods.linear import Array
from harness.models.model import Model
from harness.models.opening import StoredModel
from harness.models.source import READOUT

FORMAT_VERSION = 1


class Readout(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    model: str
    revision: str
    """The model under the adapter."""
    weights: list[list[FiniteFloat]] = Field(min_length=1)
    """`[layer][head]` up to the last layer that is read, on the logarithm of attention."""


class Tuned(NamedTuple):
    model: StoredModel
    """With its adapter."""
    weights: Array


def pointer_folder(model: Model) -> Path | None:
    """The model's own folder if it is a pointer, or else the one published for exactly it."""
    if not isinstance(model, StoredModel):
        return None
    if model.source.is_pointer:
        return model.source.folder
    published = (path.parent for path in sorted(bundled("probes").glob(f"*/{READOUT}")))
    return next((f for f in published if _readout(f).revision == model.identity.revision), None)


def open_pointer(model: Model) -> Tuned:
    if not (isinstance(model, StoredModel) and (folder := pointer_folder(model))):
        raise WrongModel(
            f"No pointer is published for {model.identity.name}. Train one with `harness finetune "
            "--method pointer --model MODEL --task winogrande --output FOLDER`, and give that "
            "folder as --model."
        )
    tuned = model if model.source.is_pointer else model.with_adapter(folder)
    readout, base, facts = _readout(folder), tuned.source.base, model.facts
    if base.revision != readout.revision:
        raise HarnessError(
            f"The pointer {folder} was tuned on {readout.model} at revision {readout.revision}, "
            f"and {base.name} is now at {base.revision}. Restore that model, or tune a new pointer."
        )
    if len(readout.weights) > facts.layers or {*map(len, readout.weights)} != {facts.heads}:
        raise HarnessError(f"{folder / READOUT} is damaged: its weights do not fit the model.")
    return Tuned(tuned, np.array(readout.weights))


def _readout(folder: Path) -> Readout:
    path = folder / READOUT
    try:
        content = json.loads(path.read_bytes())
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise HarnessError(f"{path} has pointer format {version}. Upgrade wino-harness.")
        return Readout.model_validate(content)
    except (OSError, ValueError) as error:
        raise HarnessError(f"{path} is damaged ({cause_of(error)}).") from error
