"""The choices that define an evaluation, apart from its model, task and methods."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue
from pydantic_core import from_json

from harness.errors import HarnessError
from harness.models.conversation import Decoding, without_secrets
from harness.models.opening import Runtime

Names = str | Path | Iterable[str | Path] | None


def names(value: Names) -> tuple[str, ...]:
    """From `"en,fr"` or `["en", "fr"]`. An existing path is one name, whatever commas it has."""
    if isinstance(value, str):
        value = [value] if os.path.exists(value) else value.split(",")  # noqa: PTH110
    entries = [value] if isinstance(value, Path) else value or ()
    return tuple(dict.fromkeys(name for entry in entries if (name := str(entry).strip())))


def assignments(option: str, given: Any) -> dict[str, JsonValue]:
    """From a mapping, or from texts such as `step=100`, whose values are JSON where they can be."""
    if isinstance(given, Mapping) or not all(isinstance(text, str) for text in given):
        try:
            # A training loop's step and loss are often NumPy's or torch's numbers.
            text = json.dumps(dict(given), allow_nan=False, default=lambda number: number.item())
            return dict(from_json(text))
        except (AttributeError, TypeError, ValueError, RuntimeError) as error:
            raise HarnessError(f"{option} must hold what JSON can: {error}.") from error
    values: dict[str, JsonValue] = {}
    for text in [given] if isinstance(given, str) else given:
        key, is_assigned, value = text.partition("=")
        if not (key and is_assigned):
            raise HarnessError(f"Write each --{option} as KEY=VALUE.")
        try:
            parsed = from_json(value, allow_inf_nan=False)
            # A label such as 1.10 or 1234e56 is no number, unless it reads back as it was written.
            is_text = option == "metadata" and isinstance(parsed, float) and str(parsed) != value
            values[key] = value if is_text else parsed
        except (TypeError, ValueError):
            values[key] = value
    return assignments(option, values)


@dataclass(frozen=True)
class Settings:
    """Each field is the command-line option of the same name. docs/python-api.md describes them."""

    split: str | None = None
    columns: str | None = None
    lang: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    language_file: tuple[str, ...] = ()
    variants: bool = True
    controls: bool = False
    train_lang: tuple[str, ...] = ()
    train_task: str | None = None
    train_limit: int | None = None
    shots: int = 0
    prompt: str | None = None
    max_tokens: int | None = None
    temperature: float = 0.0
    thinking: str | None = None
    extra: tuple[tuple[str, JsonValue], ...] = field(default=(), repr=False)
    probe: str | None = None
    parser: str = "stanza"
    kb: tuple[str, ...] = ()
    name: str | None = None
    metadata: tuple[tuple[str, JsonValue], ...] = ()

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Self:
        """The settings among a call's arguments, which may be paths and lists in any form."""
        given = {f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        for name, value in given.items():
            if name in ("metadata", "extra"):
                given[name] = tuple(assignments(name, value).items())
            elif name == "thinking" and isinstance(value, bool):
                given[name] = "on" if value else "off"
            elif getattr(cls, name) == ():
                given[name] = names(value)
            elif isinstance(value, Mapping):
                given[name] = ",".join(f"{ours}={theirs}" for ours, theirs in value.items())
            elif isinstance(value, Path):
                given[name] = str(value)
        return cls(**given)

    @property
    def changed(self) -> dict[str, Any]:
        """Those that are not at their default, as they may be stored."""
        extra = tuple((name, without_secrets(value, name)) for name, value in self.extra)
        values = vars(self) | {"extra": extra}
        return {f.name: values[f.name] for f in fields(self) if values[f.name] != f.default}

    @property
    def decoding(self) -> Decoding:
        return Decoding(
            self.max_tokens, self.temperature, self.thinking, dict(self.extra), self.seed
        )

    @property
    def asks_to_train(self) -> bool:
        return bool(self.train_lang or self.train_task or self.train_limit)

    def __post_init__(self) -> None:
        for name, least in (("limit", 1), ("train_limit", 1), ("shots", 0), ("seed", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise HarnessError(f"{name} must be at least {least}, not {value}.")
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise HarnessError(f"name must be a line of text, not {self.name!r}.")


def take_runtime(options: dict[str, Any]) -> Runtime:
    """Takes the options that say how a model is run out of a call's arguments."""
    own = {f.name: options.pop(f.name) for f in fields(Runtime) if f.name in options}
    return replace(Runtime(progress=True), **own)
