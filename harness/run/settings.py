"""The choices that define an evaluation, apart from its model, task and methods."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from harness.errors import HarnessError
from harness.models.opening import Runtime

Names = str | Path | Iterable[str | Path] | None


def names(value: Names) -> tuple[str, ...]:
    """From `"en,fr"` or `["en", "fr"]`. An existing path is one name, whatever commas it has."""
    if isinstance(value, str):
        value = [value] if os.path.exists(value) else value.split(",")  # noqa: PTH110
    entries = [value] if isinstance(value, Path) else value or ()
    return tuple(dict.fromkeys(name for entry in entries if (name := str(entry).strip())))


@dataclass(frozen=True)
class Settings:
    """Each field is the command-line option of the same name. docs/python-api.md describes them."""

    split: str | None = None
    lang: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    variants: bool = True
    controls: bool = False
    train_lang: tuple[str, ...] = ()
    train_task: str | None = None
    train_limit: int | None = None
    shots: int = 0
    probe: str | None = None
    parser: str = "stanza"
    kb: tuple[str, ...] = ()

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Self:
        """The settings among a call's arguments, which may be paths and lists in any form."""
        given = {f: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        plain: dict[str, Any] = {
            f.name: names(value)
            if f.default == ()
            else str(value)
            if isinstance(value, Path)
            else value
            for f, value in given.items()
        }
        return cls(**plain)

    @property
    def changed(self) -> dict[str, Any]:
        """Those that are not at their default."""
        return {
            f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default
        }

    @property
    def asks_to_train(self) -> bool:
        return bool(self.train_lang or self.train_task or self.train_limit)

    def __post_init__(self) -> None:
        for name, least in (("limit", 1), ("train_limit", 1), ("shots", 0), ("seed", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise HarnessError(f"{name} must be at least {least}, not {value}.")


def take_runtime(options: dict[str, Any]) -> Runtime:
    """Takes the options that say how a model is run out of a call's arguments."""
    own = {f.name: options.pop(f.name) for f in fields(Runtime) if f.name in options}
    return replace(Runtime(progress=True), **own)
