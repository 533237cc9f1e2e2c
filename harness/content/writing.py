"""Atomic writes: a reader sees the whole result or none of it."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.errors import HarnessError


def to_json(value: object, indent: int | None = None) -> str:
    """Strict JSON, in which any script stays readable. It ends its line."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent) + "\n"


def write_file(path: Path, content: str | bytes) -> None:
    """Create or replace one file."""
    with _staged(path) as staging:
        staging.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `path` on success. Earlier content is refused."""
    check_new_folder(path)
    with _staged(path) as staging:
        staging.mkdir()
        yield staging


def move_folder(finished: Path, path: Path) -> None:
    """Give a folder on the same disk the name `path`. Earlier content is refused."""
    check_new_folder(path)
    with _explained(path):
        finished.replace(path.resolve())


def check_new_folder(path: Path) -> None:
    """Refuse now what `new_folder` would refuse after the work is done."""
    with _explained(path):
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise HarnessError(f"{path} already exists. Choose another name, or remove it.")
        if path.resolve() == Path.cwd():
            raise HarnessError(f"{path} is the current folder. Name a new folder inside it.")
    check_writable(path)


def check_new_file(path: Path) -> None:
    if path.exists():
        raise HarnessError(f"{path} already exists. Choose another name, or remove it.")
    check_writable(path)


def check_writable(path: Path) -> None:
    """Refuse a path beside which nothing can be created."""
    with _explained(path):
        trial = _staging_path(path)
        trial.mkdir(parents=True)
        trial.rmdir()


def _staging_path(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    staging = _staging_path(path)
    with _explained(path):
        staging.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield staging
            staging.replace(path.resolve())
        finally:
            if staging.is_dir():
                shutil.rmtree(staging)
            staging.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HarnessError(
            f"Cannot write {path}: {error.strerror or error}. Choose another location."
        ) from error
