"""Writing a run to a folder, and reading it back checked."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from pydantic import BaseModel, JsonValue, TypeAdapter

from harness.content.writing import new_folder, to_json
from harness.errors import HarnessError, cause_of
from harness.frozen import in_bulk
from harness.results.columns import Column, Columns, to_rows
from harness.results.compact import pack, unpack
from harness.results.format import FORMAT_VERSION, Row, Run, RunRecord
from harness.results.signature import signatures
from harness.schema import Reply

RECORD_FILE = "run.json"
ROWS_FILE = "predictions.jsonl"
PACKED_FILE = "predictions.json.xz"
REPLIES_FILE = "replies.jsonl"

_ROW = TypeAdapter(Row)
_ROW_FIELDS = tuple(field.name for field in fields(Row))


class StoredRecord(RunRecord):
    """`run.json`: the record, and what was derived from it and from the rows."""

    signature: dict[str, str]
    rows: int
    rows_sha256: str
    summary: list[dict[str, JsonValue]]
    """A copy of the scores, for other programs. Every figure is computed from the rows again."""


class _StoredReply(BaseModel):
    item: str
    variant: str
    method: str
    text: str
    thinking: str
    fault: str | None


def save_run(
    run: Run, folder: Path, summary: Sequence[Mapping[str, Any]], *, packed: bool = False
) -> None:
    """Write `run` to a new folder. Packed, it is far smaller, and lacks raw scores and replies."""
    content = pack(run.columns) if packed else _json_lines(run)
    stored = run.record.model_dump(mode="json") | {
        "signature": signatures(run.record),
        "rows": len(run.rows),
        "rows_sha256": hashlib.sha256(content).hexdigest(),
        "summary": list(summary),
    }
    with new_folder(folder) as staging:
        (staging / RECORD_FILE).write_bytes(to_json(stored, 1).encode())
        (staging / (PACKED_FILE if packed else ROWS_FILE)).write_bytes(content)
        if run.replies and not packed:
            lines = (
                to_json(dict(zip(_StoredReply.model_fields, (*key, *reply), strict=True)))
                for key, reply in run.replies.items()
            )
            (staging / REPLIES_FILE).write_bytes("".join(lines).encode())


@in_bulk()
def load_run(folder: Path) -> Run:
    """Read a run that `save_run` wrote, packed or not."""
    stored = load_record(folder)
    record = RunRecord(**{name: getattr(stored, name) for name in RunRecord.model_fields})
    if (folder / PACKED_FILE).exists():
        return Run(record, to_rows(load_columns(folder, stored)))
    with _reading(folder, ROWS_FILE):
        lines = _intact(folder / ROWS_FILE, stored).splitlines()
        rows = tuple(map(_ROW.validator.validate_json, lines))
        _check_rows(len(rows), {row.method for row in rows}, stored)
    return Run(record, rows, _load_replies(folder))


def _load_replies(folder: Path) -> dict[tuple[str, str, str], Reply]:
    """No figure depends on them, so their file may be removed."""
    if not (folder / REPLIES_FILE).exists():
        return {}
    with _reading(folder, REPLIES_FILE):
        lines = (folder / REPLIES_FILE).read_bytes().splitlines()
        stored = map(_StoredReply.model_validate_json, lines)
        return {(r.item, r.variant, r.method): Reply(r.text, r.thinking, r.fault) for r in stored}


def load_columns(folder: Path, stored: StoredRecord) -> Columns:
    """The rows of the run whose record is `stored`, as columns."""
    if (folder / PACKED_FILE).exists():
        name, read = PACKED_FILE, unpack
    else:
        from harness.results.bulk_reading import read_columns  # Arrow repays its import in bulk.

        name, read = ROWS_FILE, read_columns
    with _reading(folder, name):
        columns = read(_intact(folder / name, stored))
        _check_rows(len(columns["item"].codes), set(columns["method"].values), stored)
    return columns


def load_record(folder: Path) -> StoredRecord:
    """Read `run.json` alone."""
    if not (folder / RECORD_FILE).is_file():
        raise HarnessError(
            f"{folder} is not a stored run: it has no {RECORD_FILE}. "
            "Name a folder that `harness eval --output` wrote."
        )
    with _reading(folder, RECORD_FILE):
        content = json.loads((folder / RECORD_FILE).read_bytes())
        version = content.get("format_version") if isinstance(content, dict) else None
        if not isinstance(version, int) or version < 1:
            raise ValueError("it has no format version")
        if version > FORMAT_VERSION:
            raise HarnessError(
                f"{folder} has run format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade wino-harness."
            )
        stored = StoredRecord.model_validate(content)
        if stored.signature != signatures(stored):
            raise ValueError("its signature does not match its contents")
    return stored


def run_folders(path: Path) -> list[Path]:
    """The stored runs in or under `path`."""
    # Rows whose record is gone must be reported, not passed over.
    folders = {f.parent for name in (RECORD_FILE, ROWS_FILE, PACKED_FILE) for f in path.rglob(name)}
    visible = [f for f in folders if not any(p.startswith(".") for p in f.relative_to(path).parts)]
    if not visible:
        raise HarnessError(
            f"There is no stored run in {path}. Name a folder that `harness eval --output` or "
            "`harness leaderboard add` wrote."
        )
    return sorted(visible)


def damaged(folder: Path, problem: str) -> HarnessError:
    return HarnessError(
        f"The run in {folder} is damaged: {problem}. Restore it from a copy, or evaluate again."
    )


def _json_lines(run: Run) -> bytes:
    """One object a line. Each distinct value of a field is encoded once."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    cells: list[list[str]] = []
    for name in _ROW_FIELDS:
        key = (", " if cells else "{") + f'"{name}": '
        if name in run.columns:
            values, codes = run.columns[name]
            cells.append(Column([key + encode(value) for value in values], codes).array().tolist())
        else:
            null = f"{key}null"
            cells.append([null if r.scores is None else key + encode(r.scores) for r in run.rows])
    return "".join(chain.from_iterable(zip(*cells, repeat("}\n"), strict=False))).encode()


def _intact(path: Path, stored: StoredRecord) -> bytes:
    content = path.read_bytes()
    if path.name == ROWS_FILE:
        _check_rows(content.count(b"\n"), set(), stored)
    if hashlib.sha256(content).hexdigest() != stored.rows_sha256:
        raise ValueError("it was changed after it was written")
    return content


def _check_rows(count: int, methods: set[str], stored: StoredRecord) -> None:
    if count != stored.rows:
        raise ValueError(f"it has {count:,} rows where {stored.rows:,} were written")
    if strangers := methods - set(stored.system.methods):
        raise ValueError(f"it has rows for {min(strangers)!r}, which {RECORD_FILE} does not list")


@contextmanager
def _reading(folder: Path, name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(folder, f"{name}: {cause_of(error)}") from error
