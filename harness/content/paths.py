"""Where the bundled content and the caches live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the content folders inside the package; a checkout has them beside it.
_CONTENT = _PACKAGE / "_content" if (_PACKAGE / "_content").is_dir() else _PACKAGE.parent


def bundled(*parts: str) -> Path:
    """A path under `tasks/`, `probes/`, `kb/` or `leaderboard/`."""
    return _CONTENT.joinpath(*parts)


def cache_home() -> Path:
    """The folder for downloads and computed values."""
    return Path(os.environ.get("HARNESS_CACHE") or platformdirs.user_cache_dir("wino-harness"))
