"""Probes as JSON files: the user's own, and those published in `probes/`."""

import json
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, model_validator
from pydantic.fields import Field

from harness.content.paths import bundled
from harness.content.writing import write_file
from harness.errors import HarnessError, cause_of, unknown
from harness.methods.linear import Array
from harness.models.model import Identity
from harness.results.format import Training

FORMAT_VERSION = 1
MAX_BYTES = 50_000_000
_MOST_LAYERS_OR_HEADS = 1024


class SavedProbe(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    method: str = Field(pattern=r"^probe(-top[1-9]\d*)?$")
    model: str
    revision: str
    layers: int = Field(gt=0, le=_MOST_LAYERS_OR_HEADS)
    heads: int = Field(gt=0, le=_MOST_LAYERS_OR_HEADS)
    training: Training
    weights: list[tuple[NonNegativeInt, NonNegativeInt, FiniteFloat]] = Field(min_length=1)
    """Zero-based layer, head and weight, on mean pronoun-to-candidate attention."""
    fingerprints: list[str]
    """Of the training sentences, their twins and their translations."""

    @model_validator(mode="after")
    def _heads_exist(self) -> Self:
        if any(layer >= self.layers or head >= self.heads for layer, head, _ in self.weights):
            raise ValueError("a weight belongs to a head that the model does not have")
        return self

    def head_weights(self) -> Array:
        weights = np.zeros((self.layers, self.heads))
        for layer, head, weight in self.weights:
            weights[layer, head] = weight
        return weights

    def check_model(self, identity: Identity) -> None:
        if identity.revision != self.revision:
            raise HarnessError(
                f"The probe was trained on {self.model} at revision {self.revision}, and this is "
                f"{identity.name} at {identity.revision}. Its weights mean nothing on another "
                "model: use that one, or train a new probe with --save-probe."
            )

    def save(self, path: Path) -> None:
        # One field to a line keeps the file readable, in spite of its two long lists.
        fields = self.model_dump(mode="json").items()
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields)
        write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load_probe(name_or_file: str | Path) -> SavedProbe:
    published = _published_files()
    path = published.get(str(name_or_file), Path(name_or_file))
    if not path.is_file():
        raise unknown("probe or probe file", str(name_or_file), published)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        content = json.loads(path.read_bytes())
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise HarnessError(f"{path} has probe format {version}. Upgrade wino-harness.")
        return SavedProbe.model_validate(content)
    except (OSError, ValueError) as error:
        cause = cause_of(error)
        raise HarnessError(f"{path} is not a probe that --save-probe wrote ({cause}).") from error


def published_probes(identity: Identity) -> tuple[SavedProbe, ...]:
    """Those made for exactly this model."""
    probes = map(load_probe, _published_files())
    return tuple(probe for probe in probes if probe.revision == identity.revision)


def _published_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("probes").glob("*.json"))}
