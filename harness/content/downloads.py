"""Pinned public files: found in HARNESS_DATA or downloaded once, and verified on every use."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from harness.content.hashing import file_sha256
from harness.content.paths import cache_home
from harness.content.writing import write_file
from harness.errors import HarnessError

_LOG = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 30
_ALLOWED = ContextVar("downloads_allowed", default=True)


def fetch(relative_path: str, url: str, sha256: str) -> Path:
    """The file with this checksum, from HARNESS_DATA, from the cache or from `url`."""
    if supplied := supplied_file(relative_path):
        if file_sha256(supplied) != sha256:
            raise HarnessError(
                f"{supplied} is not the pinned file: its SHA-256 should be {sha256}. "
                f"Replace it with {url}, or remove it to have it downloaded."
            )
        return supplied
    cached = cached_file(relative_path)
    if not (os.access(cached, os.R_OK) and file_sha256(cached) == sha256):
        _download(url, sha256, cached, relative_path)
    return cached


def supplied_file(relative_path: str) -> Path | None:
    """The user's own copy of a public file, if HARNESS_DATA holds one."""
    folder = os.environ.get("HARNESS_DATA")
    if not folder:
        return None
    path = Path(folder).expanduser() / relative_path
    return path if os.access(path, os.F_OK) else None


def cached_file(relative_path: str) -> Path:
    return cache_home() / "data" / relative_path


@contextmanager
def downloads_allowed(allowed: bool) -> Iterator[None]:
    """With False, only data that is already on this machine loads."""
    token = _ALLOWED.set(allowed)
    try:
        yield
    finally:
        _ALLOWED.reset(token)


def announce_download(address: str) -> None:
    if not _ALLOWED.get():
        raise HarnessError("It has not been downloaded.")
    _LOG.info("Downloading %s", address)


def download_failure(address: str, cause: str, relative_path: str) -> HarnessError:
    return HarnessError(
        f"Cannot download {address}: {cause}. Get it another way and save it as "
        f"{cached_file(relative_path)}, or as {relative_path} in a folder that HARNESS_DATA names. "
        "The embedded tasks need no download: --task everyday, or wino6."
    )


def _download(url: str, sha256: str, target: Path, relative_path: str) -> None:
    announce_download(url)
    import httpx

    try:
        response = httpx.get(url, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
    except httpx.HTTPError as error:
        raise download_failure(url, "the connection failed", relative_path) from error
    if not response.is_success:
        raise download_failure(url, f"the server answered {response.status_code}", relative_path)
    if hashlib.sha256(response.content).hexdigest() != sha256:
        raise download_failure(url, "what arrived lacks the pinned checksum", relative_path)
    write_file(target, response.content)
