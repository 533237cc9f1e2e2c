"""A task folder's `task.toml`: what the task is, where its data comes from, and its splits."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.content.downloads import fetch
from harness.content.hashing import digest
from harness.errors import HarnessError, unknown
from harness.schema import Item, Task
from harness.tasks.records import item_record
from harness.tasks.twins import mark_pairs

MANIFEST = "task.toml"

_TASK_KEYS = {
    **dict.fromkeys(("title", "version", "licence", "credit"), str),
    **dict.fromkeys(("splits", "downloads", "source"), dict),
    "languages": list,
}
_SPLIT_KEYS = {"about": str, "size": int, "checksum": str, "files": list, "train": list}
_KIND_NAMES = {str: "a quoted text", int: "a number", list: "a list of texts", dict: "a table"}


@dataclass(frozen=True)
class SplitSpec:
    about: str = ""
    size: int | None = None
    checksum: str | None = None
    """Of the items, so that it does not depend on how their files end lines."""
    files: list[str] = field(default_factory=list)
    train: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Manifest:
    folder: Path
    splits: Mapping[str, SplitSpec]
    """The first is the default."""
    title: str = ""
    version: str = "1"
    licence: str = ""
    credit: str = ""
    languages: list[str] = field(default_factory=list)
    downloads: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    source: Mapping[str, Any] = field(default_factory=dict)
    """Settings for the task's own reader."""

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def choose_split(self, split: str | None) -> str:
        if split is None:
            return next(iter(self.splits))
        if split not in self.splits:
            raise unknown(f"{self.name} split", split, self.splits)
        return split

    def download(self, file_name: str) -> Path:
        return fetch(f"{self.name}/{file_name}", **self.downloads[file_name])

    def task(
        self,
        split: str,
        items: Sequence[Item],
        load_training: Callable[[], Sequence[Item]] | None = None,
    ) -> Task:
        """A split as a task, once its items agree with the size and checksum stated for it."""
        spec = self.splits[split]
        difference = None
        if spec.size not in (None, len(items)):
            difference = f"has {len(items):,} items, not the {spec.size:,}"
        elif spec.checksum and spec.checksum != (found := checksum(items)):
            difference = f"has the checksum {found}, not the {spec.checksum}"
        if difference:
            raise HarnessError(
                f"Split {split} of {self.name} {difference} that {self.folder / MANIFEST} states. "
                "Restore the data or, if the change is meant, state the new value and version."
            )
        return Task(self.name, self.version, split, tuple(mark_pairs(items)), load_training)


def checksum(items: Sequence[Item]) -> str:
    return digest([item_record(item) for item in items])


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError as error:
        raise HarnessError(
            f"{folder} has no {MANIFEST}. Add one, or name a data file inside the folder."
        ) from error
    except (OSError, ValueError) as error:
        raise HarnessError(f"Cannot read {path}: {error}.") from error
    if type(settings.get("version")) is int:
        settings["version"] = str(settings["version"])
    _check(settings, _TASK_KEYS, path)
    splits = settings.pop("splits", None) or {"all": {}}
    if not all(isinstance(split, dict) for split in splits.values()):
        raise HarnessError(
            f'{path} needs a table for each split, such as [splits.all] with files = ["data.csv"].'
        )
    for split in splits.values():
        _check(split, _SPLIT_KEYS, path)
    return Manifest(folder, {name: SplitSpec(**spec) for name, spec in splits.items()}, **settings)


def _check(table: Mapping[str, object], kinds: Mapping[str, type], path: Path) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise HarnessError(f"{path}: {unknown('key', key, kinds)}")
        entries = value if isinstance(value, list) else []
        if type(value) is not kinds[key] or not all(isinstance(entry, str) for entry in entries):
            raise HarnessError(f"{path}: {key} must be {_KIND_NAMES[kinds[key]]}.")
