import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file of text, bytes or JSON records, and returns its path."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def files():
    """Small model-written files, each with one thing that is easy to misread."""
    return Path(__file__).parent / "files"


@pytest.fixture
def no_public_data(monkeypatch):
    monkeypatch.delenv("HARNESS_DATA", raising=False)


@pytest.fixture
def hub(monkeypatch):
    """Stands in for `datasets`. Maps (repository, config) to the rows of each split."""
    content = {}

    def load_dataset(repository, config):
        if (repository, config) not in content:
            raise ConnectionError(f"Couldn't reach {repository!r}.")
        return content[repository, config]

    monkeypatch.setitem(sys.modules, "datasets", SimpleNamespace(load_dataset=load_dataset))
    return content
