"""Data sets on the Hugging Face Hub, through `datasets`."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from harness.content import downloads
from harness.content.hashing import digest
from harness.content.writing import write_file
from harness.errors import HarnessError, unknown
from harness.schema import Item, Task, language_code
from harness.tasks.headers import FROM_ZERO, REQUIRED, Header
from harness.tasks.reading import read_items, users_task
from harness.tasks.rows import cell_text, check_count, record_rows, within_limit

PREFIX = "hf:"

_LOG = logging.getLogger(__name__)
_SPEC = re.compile(rf"{PREFIX}(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<config>[^:]+))?")
# xs and xl are sizes.
_LANGUAGE_CONFIG = re.compile("(?!x[sl])[a-z]{2}")
_PREFERRED_SPLITS = ("test", "validation", "dev")
_PINNED_COLUMNS = (*REQUIRED, "answer")

Records = list[dict[str, str]]


def load_hub_task(name: str, split: str | None, mapping: Mapping[str, str] | None = None) -> Task:
    columns = Header(mapping)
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
    split = split or _default_split(splits, columns)
    if split not in splits:
        raise unknown(f"{name} split", split, splits)
    config = spec["config"] or ""
    lang = language_code(config) if _LANGUAGE_CONFIG.fullmatch(config) else None

    def read(part: str, id_prefix: str = "") -> Sequence[Item]:
        source = f"{name} ({part})"
        check_count(len(splits[part]), source)
        records = ((f"{source}, row {n}", row) for n, row in enumerate(splits[part], 1))
        rows = within_limit(record_rows(source, records, columns), source)
        return read_items(rows, lang, id_prefix).complete()

    has_training = split != "train" and "train" in splits and _has_answers(splits["train"], columns)
    load_training = (lambda: read("train", "train-")) if has_training else None
    return users_task(Task(name, "1", split, tuple(read(split)), load_training))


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
            return self._verified(map(from_json, path.read_bytes().splitlines()))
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


def _default_split(splits: Any, columns: Header) -> str:
    """The first split for evaluation that has answers. Public test splits often hide theirs."""
    names: list[str] = [name for name in _PREFERRED_SPLITS if name in splits] or list(splits)
    return next((name for name in names if _has_answers(splits[name], columns)), names[0])


def _has_answers(rows: Any, columns: Header) -> bool:
    first: dict[str, object] = next(iter(rows), {})
    answers = (value for key, value in first.items() if columns.ours(key) in ("answer", FROM_ZERO))
    return any(cell_text(answer) not in ("", "-1") for answer in answers)
