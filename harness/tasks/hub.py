"""Data sets on the Hugging Face Hub, through `datasets`."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.content import downloads
from harness.content.hashing import digest
from harness.content.writing import write_file
from harness.errors import HarnessError, unknown
from harness.schema import Item, Task, language_code
from harness.tasks.reading import read_items, too_small_to_train
from harness.tasks.records import DEFAULT_LANG, REQUIRED
from harness.tasks.rows import is_header, record_row, within_limit

PREFIX = "hf:"

_LOG = logging.getLogger(__name__)
_SPEC = re.compile(rf"{PREFIX}(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<config>[^:]+))?")
_PREFERRED_SPLITS = ("test", "validation", "dev")
_PINNED_COLUMNS = (*REQUIRED, "answer")

Records = list[dict[str, str]]


def load_hub_task(name: str, split: str | None) -> Task:
    spec = _SPEC.fullmatch(name)
    if not spec:
        raise HarnessError(f"{name!r} is not of the form hf:OWNER/NAME or hf:OWNER/NAME:CONFIG.")
    try:
        splits = _load_dataset(spec["repository"], spec["config"])
    except _HubError as error:
        raise HarnessError(
            f"Cannot load {name}: {error}. Check the name and the connection, "
            "or save the rows in a file and name that."
        ) from error
    split = split or _default_split(splits)
    if split not in splits:
        raise unknown(f"{name} split", split, splits)
    config = spec["config"] or ""
    lang = language_code(config) if re.fullmatch("[a-z]{2}", config) else DEFAULT_LANG

    def read(part: str, id_prefix: str = "") -> Sequence[Item]:
        source = f"{name} ({part})"
        if not is_header(next(iter(splits[part]), REQUIRED)):
            raise HarnessError(f"{source} needs the columns sentence, option1 and option2.")
        rows = (record_row(f"{source}, row {n}", row) for n, row in enumerate(splits[part], 1))
        return read_items(within_limit(rows, source), lang, id_prefix).complete()

    items = tuple(read(split))
    if split != "train" and "train" in splits and _has_answers(splits["train"]):
        return Task(name, "1", split, items, lambda: read("train", "train-"))
    return Task(name, "1", split, items, None, too_small_to_train(items))


class PinnedRows(NamedTuple):
    """One split of a Hub data set, pinned by its rows because the Hub converts its files."""

    repository: str
    config: str
    split: str
    size: int
    checksum: str | None = None

    def load(self, relative_path: str) -> Records:
        """The rows, from HARNESS_DATA, from the cache or from the Hub."""
        if supplied := downloads.supplied_file(relative_path):
            if records := self._read(supplied):
                return records
            raise HarnessError(
                f"{supplied} does not hold the {self.size:,} pinned rows of {self._address}. "
                "Replace it, or remove it to have it downloaded."
            )
        cached = downloads.cached_file(relative_path)
        if records := self._read(cached):
            return records
        records = self._download(relative_path)
        try:
            write_file(cached, "".join(json.dumps(record) + "\n" for record in records))
        except HarnessError as error:
            _LOG.warning("Going on without a cached copy. %s", error)
        return records

    @property
    def _address(self) -> str:
        return (
            f"https://huggingface.co/datasets/{self.repository} "
            f"(config {self.config}, split {self.split}, as JSON Lines)"
        )

    def _download(self, relative_path: str) -> Records:
        downloads.announce_download(self._address)
        try:
            records = self._verified(
                _load_dataset(self.repository, self.config).get(self.split, [])
            )
            if not records:
                raise _HubError("its rows are not the pinned ones")
        except _HubError as error:
            raise downloads.download_failure(self._address, str(error), relative_path) from error
        return records

    def _read(self, path: Path) -> Records | None:
        try:
            return self._verified([json.loads(line) for line in path.read_bytes().splitlines()])
        except (OSError, ValueError):
            return None

    def _verified(self, rows: Any) -> Records | None:
        try:
            table = [[str(row[column]) for column in _PINNED_COLUMNS] for row in rows]
        except (KeyError, TypeError):
            return None
        well_formed = all("_" in row[0] and row[-1] in ("1", "2") for row in table)
        if not well_formed or len(table) != self.size:
            return None
        if self.checksum and digest(table, length=64) != self.checksum:
            return None
        return [dict(zip(_PINNED_COLUMNS, row, strict=True)) for row in table]


class _HubError(Exception):
    pass


def _load_dataset(repository: str, config: str | None) -> Any:
    if Path(repository).exists():
        raise _HubError(f"`datasets` would read the local folder {repository} in its place")
    import datasets

    try:
        return datasets.load_dataset(repository, config)
    except Exception as error:  # Its failures share no base class.
        raise _HubError(" ".join(str(error).split()).rstrip(".")) from error


def _default_split(splits: Any) -> str:
    """The first split for evaluation that has answers. Public test splits often hide theirs."""
    names: list[str] = [name for name in _PREFERRED_SPLITS if name in splits] or list(splits)
    return next((name for name in names if _has_answers(splits[name])), names[0])


def _has_answers(rows: Any) -> bool:
    return bool(record_row("", next(iter(rows), {})).cells.get("answer"))
