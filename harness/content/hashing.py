"""Stable digests of plain values."""

import hashlib
import json


def digest(*values: object, length: int = 16) -> str:
    """A hex digest of JSON-like values that is the same in every process and release."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:length]
