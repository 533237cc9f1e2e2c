"""Hu and Liu's lists of good and bad words, which are downloaded and never bundled."""

import tomllib

from harness.content.downloads import fetch
from harness.content.paths import bundled

SOURCE = bundled("kb", "core", "sentiment.toml")


def load_sentiment() -> dict[str, list[str]]:
    """The classes `good` and `bad`."""
    classes = {}
    for name, file in tomllib.loads(SOURCE.read_text(encoding="utf-8")).items():
        lines = fetch(file["path"], file["url"], file["sha256"]).read_text(encoding="latin-1")
        classes[name] = [line for line in lines.splitlines() if line.strip() and line[0] != ";"]
    return classes
