"""Tables of settings that users write, in which a mistyped key must not pass unnoticed."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from harness.errors import unknown


class KnownKeys(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, table: Any) -> Any:
        written = [key for key, field in cls.model_fields.items() if not field.exclude]
        if not isinstance(table, Mapping):
            raise ValueError(f"write a table, with any of {', '.join(written)}")
        check_keys("key", table.keys() - cls.model_fields.keys(), written)
        return table


def check_keys(kind: str, given: Collection[str], known: Collection[str]) -> None:
    if stray := [key for key in given if key not in known]:
        raise ValueError(str(unknown(kind, min(stray), known)).removesuffix("."))
