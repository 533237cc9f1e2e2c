"""Putting a built site on a git branch or a static Hugging Face Space."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from harness.errors import HarnessError
from harness.leaderboard.site import INDEX, SITE_FILES

_MESSAGE = "Publish the leaderboard"
_IDENTITY = {"user.name": "wino-harness", "user.email": "wino-harness@localhost"}
# Set inside a git hook, these would turn every command on the user's own repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# What the Hub puts in a new static Space. Publishing overwrites only the page.
_STARTER_FILES = {".gitattributes", "README.md", "index.html", "style.css"}


def publish_to_git(site: Path, remote: str, branch: str, *, take_over: bool = False) -> bool:
    """Add a commit to `branch`, and say whether anything changed.

    The work is done in a scratch repository, so the user's checkout is never touched.
    """
    files = _site_files(site)
    url = _remote_url(remote)
    ref = f"refs/heads/{branch}"
    if _ask_git("check-ref-format", ref) is None:
        raise HarnessError(f"{branch!r} is not a branch name. Try gh-pages.")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        _git(work, "init", "--quiet")
        if _git(work, "ls-remote", "--", url, ref):
            _git(work, "fetch", "--quiet", "--depth=1", "--", url, ref)
            _git(work, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        present = _git(work, "ls-files", "-z").split("\0")[:-1]
        _check_target(f"The branch {branch}", present, take_over)
        # Git unlinks without following links, so none on the branch can redirect a copy.
        in_the_way = {pattern.partition("/")[0] for pattern in SITE_FILES}.intersection(present)
        _git(work, "rm", "-r", "--quiet", "--ignore-unmatch", "--", *SITE_FILES, *in_the_way)
        for name in files:
            (work / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(site / name, work / name)
        _git(work, "add", "--all", "--force")
        if not _git(work, "status", "--porcelain"):
            return False
        for key, fallback in _IDENTITY.items():
            _git(work, "config", key, _ask_git("config", key) or fallback)
        _git(work, "commit", "--quiet", "--message", _MESSAGE)
        _git(work, "push", "--quiet", "--", url, f"HEAD:{ref}")
    return True


def publish_to_space(site: Path, space: str, *, take_over: bool = False) -> str:
    """Upload to a static Space, which is created if need be. Returns its address."""
    from huggingface_hub import HfApi

    # The Hub raises the errors of its own HTTP client, which it exports lazily.
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    files = _site_files(site)
    # The Hub would create a bare name under the user's account, where the check below never looks.
    if space.count("/") != 1:
        raise HarnessError(f"{space!r} is not a Space's full name. Write it as OWNER/NAME.")
    hub = HfApi()
    try:
        present = []
        if hub.repo_exists(space, repo_type="space"):
            _check_serves_files(space, hub.space_info(space))
            present = hub.list_repo_files(space, repo_type="space")
            # An upload that failed leaves the Space as it was made, and that is nobody's work.
            is_untouched = set(present) <= _STARTER_FILES and (
                "index.html" not in present
                or len(hub.list_repo_commits(space, repo_type="space")) <= 1
            )
            _check_target(f"The Space {space}", present, take_over or is_untouched)
        created = hub.create_repo(space, repo_type="space", space_sdk="static", exist_ok=True)
        if INDEX not in present:
            # A large upload takes several commits. With this first, a part of one is known as ours.
            hub.upload_file(
                path_or_fileobj=site / INDEX,
                path_in_repo=INDEX,
                repo_id=space,
                repo_type="space",
                commit_message=_MESSAGE,
            )
        hub.upload_folder(
            repo_id=space,
            repo_type="space",
            folder_path=site,
            allow_patterns=files,
            delete_patterns=list(SITE_FILES),
            commit_message=_MESSAGE,
        )
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise HarnessError(
            f"Cannot publish to the Space {space}: {error}\nCheck the name and the "
            "connection, and log in with `hf auth login` and a token that may write."
        ) from error
    return str(created)


def _check_serves_files(space: str, info: Any) -> None:
    """Only a static Space serves `index.html`, and only if its card names no other page."""
    card = info.card_data or {}
    if info.sdk != "static":
        cause, remedy = f"is a {info.sdk} Space, not a static one", "set `sdk: static`"
    elif card.get("app_build_command") or card.get("app_file") not in (None, "index.html"):
        cause, remedy = "serves another page", "remove `app_file` and `app_build_command`"
    else:
        return
    raise HarnessError(
        f"The Space {space} {cause}, so it would not show the site. Nothing was uploaded. "
        f"Name a new Space, or {remedy} at the top of its README.md."
    )


def _site_files(site: Path) -> list[str]:
    if not ((site / INDEX).is_file() and (site / "index.html").is_file()):
        raise HarnessError(
            f"{site} is not a built site. Make one with `harness leaderboard build`."
        )
    names = (path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    return sorted(name for name in names if any(fnmatchcase(name, own) for own in SITE_FILES))


def _check_target(target: str, present: Collection[str], take_over: bool) -> None:
    if present and INDEX not in present and not take_over:
        raise HarnessError(
            f"{target} holds something that is not a leaderboard. Choose another, or pass "
            "--take-over to replace its index.html, entries/ and tables/."
        )


def _remote_url(remote: str) -> str:
    """The address of a remote of the current repository, of a folder, or `remote` itself."""
    address = _ask_git("remote", "get-url", "--push", "--", remote) or remote
    return str(Path(address).resolve()) if Path(address).exists() else address


def _ask_git(*arguments: str) -> str | None:
    """What git answers in the current folder, or None if it has no answer."""
    done = _run(["git", *arguments])
    return None if done.returncode else done.stdout.strip()


def _git(work: Path, *arguments: str) -> str:
    done = _run(["git", "-C", str(work), *arguments])
    if done.returncode:
        raise HarnessError(
            f"git {arguments[0]} failed: {done.stderr.strip()}\n"
            "Check the remote's name or address, and that you may push to it."
        )
    return done.stdout


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    try:
        return subprocess.run(command, capture_output=True, errors="replace", env=environment)
    except FileNotFoundError as error:
        raise HarnessError("Publishing to a branch needs git. Install it.") from error
