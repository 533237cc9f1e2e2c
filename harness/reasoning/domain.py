"""A domain: a folder of rules and word classes, read together with the core's."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.content.paths import bundled
from harness.errors import HarnessError, unknown

MANIFEST = "domain.toml"
WRITTEN_FROM = "written-from.txt"
_CORE = bundled("kb", "core")
_CLASS_NAME = re.compile(r"[a-z][a-zA-Z0-9_]*")


@dataclass(frozen=True, slots=True)
class Domain:
    name: str
    trigger: re.Pattern[str]
    rules: tuple[Path, ...]
    lexicons: tuple[dict[str, list[str]], ...]
    files: tuple[Path, ...]
    """All that decides its answers."""
    written_from: dict[str, frozenset[str]]
    """By domain, the fingerprints of the sentences that its rules and the core's were fitted to."""


def load_domains(names: Sequence[str]) -> list[Domain]:
    """Bundled domains by name and users' by folder, in order of name. None means all bundled."""
    own = {path.parent.name: path.parent for path in sorted(bundled("kb").glob(f"*/{MANIFEST}"))}
    folders: dict[str, Path] = {}
    for name in names or own:
        folder = own.get(name, Path(name).expanduser()).resolve()
        if not folder.is_dir():
            raise HarnessError(f"{unknown('domain', name, own)} Or give the path of a folder.")
        if folders.setdefault(folder.name, folder) != folder:
            raise HarnessError(f"Two domains are called {folder.name!r}. Rename one's folder.")
    return [_load(folders[name]) for name in sorted(folders)]


def _load(folder: Path) -> Domain:
    manifest = folder / MANIFEST
    if not manifest.is_file() or not any(folder.glob("*.lp")):
        raise HarnessError(
            f"{folder} is not a domain. It needs a {MANIFEST} and at least one .lp file: "
            f"see {bundled('kb', 'lending')} for an example."
        )
    settings = _word_lists(manifest)
    if not settings.get("triggers") or settings.keys() - {"triggers", "exclusions"}:
        raise HarnessError(
            f"{manifest} must list `triggers`, may list `exclusions`, and takes nothing else."
        )
    trigger = rf"\b(?:{_any_of(settings['triggers'])})"
    if settings.get("exclusions"):
        trigger = f"(?!{_any_of(settings['exclusions'])}){trigger}"
    rules = (*sorted(_CORE.glob("*.lp")), *sorted(folder.glob("*.lp")))
    lexicons = (*sorted(_CORE.glob("lexicon*.toml")), *sorted(folder.glob("lexicon*.toml")))
    # The core was written together with the bundled domains, so their sentences shaped it too.
    declarations = (*sorted(bundled("kb").glob(f"*/{WRITTEN_FROM}")), folder / WRITTEN_FROM)
    return Domain(
        folder.name,
        re.compile(trigger, re.IGNORECASE),
        rules,
        tuple(map(_word_lists, lexicons)),
        (manifest, *rules, *lexicons),
        {path.parent.name: _fingerprints(path) for path in declarations if path.is_file()},
    )


def _fingerprints(path: Path) -> frozenset[str]:
    listed = frozenset(path.read_text("utf-8-sig", errors="replace").split())
    if not all(re.fullmatch("[0-9a-f]{12}", mark) for mark in listed):
        raise HarnessError(f"{path} must list fingerprints: see the knowledge base's manual.")
    return listed


def _any_of(words: Sequence[str]) -> str:
    return "|".join(map(re.escape, words))


def _word_lists(path: Path) -> dict[str, list[str]]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise HarnessError(f"Cannot read {path}: {error}.") from error
    for name, entries in table.items():
        if not (_CLASS_NAME.fullmatch(name) and _is_word_list(entries)):
            raise HarnessError(
                f"{path}: {name!r} must be a lower-case name for a list of words, "
                'as in praise = ["praise", "speak well of"].'
            )
    return table


def _is_word_list(entries: Any) -> bool:
    return isinstance(entries, list) and all(
        isinstance(one, str) and one.strip() for one in entries
    )
