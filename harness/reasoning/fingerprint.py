"""Identifies rules and parser models by their content, wherever they are installed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from harness.content.hashing import digest
from harness.errors import HarnessError


def fingerprint(files: Iterable[Path]) -> str:
    return digest([_sha256(path) for path in files], length=12)


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise HarnessError(f"Cannot read {path}: {error.strerror}.") from error
