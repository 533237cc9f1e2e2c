"""Stable digests of plain values and of files."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from harness.errors import HarnessError

_encode = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def digest(*values: object, length: int = 16) -> str:
    """A hex digest of JSON-like values that is the same in every process and release."""
    return json_digest(_encode(values), length)


def json_digest(text: str, length: int) -> str:
    """`digest` of values that are a JSON array already."""
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def file_sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise HarnessError(f"Cannot read {path}: {error.strerror}.") from error


def files_digest(files: Iterable[Path]) -> str:
    """Identifies files by their content, wherever they are installed."""
    return digest([file_sha256(path) for path in files], length=12)
