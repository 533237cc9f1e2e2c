"""A task folder's `task.toml`: what the task is, where its data comes from, and its splits."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, StrictInt

from harness.content.downloads import fetch
from harness.content.hashing import digest
from harness.content.keys import KnownKeys
from harness.errors import HarnessError, cause_of, unknown
from harness.schema import Item, Task
from harness.tasks.headers import MENTIONS, STARTS
from harness.tasks.records import item_record
from harness.tasks.twins import mark_pairs

MANIFEST = "task.toml"


class SplitSpec(KnownKeys):
    about: str = ""
    size: StrictInt | None = None
    checksum: str | None = None
    """Of the items, so that it does not depend on how their files end lines."""
    left_out: dict[str, StrictInt] = Field(default={})
    files: list[str] = Field(default=[])
    train: list[str] = Field(default=[])


class Manifest(KnownKeys, coerce_numbers_to_str=True):
    folder: Path = Field(exclude=True)
    splits: dict[str, SplitSpec] = Field({"all": SplitSpec()}, min_length=1)
    """The first is the default."""
    title: str = ""
    version: str = "1"
    licence: str = ""
    credit: str = ""
    languages: list[str] = Field(default=[])
    columns: dict[str, str] = Field(default={})
    """From our column names to those of the data files."""
    downloads: dict[str, dict[str, str]] = Field(default={})
    source: dict[str, Any] = Field(default={})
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
        left_out: Mapping[str, int] | None = None,
    ) -> Task:
        """A split as a task, once its items agree with the counts and checksum stated for it."""
        spec = self.splits[split]
        difference = None
        if spec.size not in (None, len(items)):
            difference = f"has {len(items):,} items, not the {spec.size:,}"
        elif left_out is not None and left_out != spec.left_out:
            difference = f"leaves out {dict(left_out)}, not the {spec.left_out}"
        elif spec.checksum and spec.checksum != (found := checksum(items)):
            difference = f"has the checksum {found}, not the {spec.checksum}"
        if difference:
            raise HarnessError(
                f"Split {split} of {self.name} {difference} that {self.folder / MANIFEST} states. "
                "Restore the data or, if the change is meant, state the new value and version."
            )
        marked = tuple(mark_pairs(items))
        return Task(self.name, self.version, split, marked, load_training, left_out=spec.left_out)


def checksum(items: Sequence[Item]) -> str:
    pointers = (*MENTIONS, *STARTS)
    records = (item_record(item).items() for item in items)
    return digest([{k: v for k, v in r if v is not None or k not in pointers} for r in records])


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        return Manifest.model_validate(
            tomllib.loads(path.read_text("utf-8-sig")) | {"folder": folder}
        )
    except FileNotFoundError as error:
        raise HarnessError(
            f"{folder} has no {MANIFEST}. Add one, or name a data file inside the folder."
        ) from error
    except (OSError, ValueError) as error:
        raise HarnessError(f"Cannot read {path}: {cause_of(error)}.") from error
