"""A store of computed values that concurrent runs share and a killed run resumes from."""

import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.content.hashing import digest
from harness.content.paths import cache_home

_LOG = logging.getLogger(__name__)
_LOCK_WAIT_SECONDS = 60
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entry (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS about (label TEXT PRIMARY KEY);
"""
_READ = "SELECT key, checksum, CAST(value AS BLOB) FROM entry WHERE key IN ({})"
# Each query locks the file: once for each key is slow, and once for all would keep writers out.
_KEYS_AT_ONCE = 500


class Cache:
    """The values of one producer, such as a model at one precision, in one SQLite file.

    `identity` is everything about the producer that can change a value; `label` is for people.
    A cache that cannot be read or written costs time, never a result. One that is not `durable`
    does not wait for the disk: it outlives a killed process, but perhaps not a power cut.
    """

    def __init__(
        self, label: str, *identity: object, enabled: bool = True, durable: bool = True
    ) -> None:
        self._label, self._durable = label, durable
        self._path = _folder() / f"{digest(*identity, length=32)}.sqlite"
        self._enabled = enabled

    def read(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The intact entries among `keys`."""
        found = {}
        if self._enabled and self._path.exists():
            with self._connection() as database:
                for start in range(0, len(keys), _KEYS_AT_ONCE):
                    some = keys[start : start + _KEYS_AT_ONCE]
                    query = _READ.format(",".join("?" * len(some)))
                    for key, checksum, value in database.execute(query, some).fetchall():
                        if value is not None and checksum == _checksum(key, value):
                            found[key] = value
        return found

    def write(self, entries: Mapping[str, bytes]) -> None:
        if not (self._enabled and entries):
            return
        rows = [(key, _checksum(key, value), value) for key, value in entries.items()]
        with self._connection() as database:
            database.execute("INSERT OR IGNORE INTO about VALUES (?)", (self._label,))
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?)", rows)

    def delete(self, keys: Sequence[str]) -> None:
        """The file goes with its last entry."""
        if self._enabled and self._path.exists():
            is_empty = False
            with self._connection() as database:
                database.executemany("DELETE FROM entry WHERE key = ?", zip(keys))
                is_empty = not database.execute("SELECT 1 FROM entry LIMIT 1").fetchone()
            if is_empty:
                self._path.unlink(missing_ok=True)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(self._open()) as database:
            try:
                with database:
                    yield database
            except sqlite3.Error as error:
                self._give_up(error)

    def _open(self) -> sqlite3.Connection:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return _connect(self._path, self._durable)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
            return _connect(":memory:")

    def _give_up(self, error: Exception) -> None:
        if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
            self._path.unlink(missing_ok=True)
        else:
            _LOG.warning("Going on without the cache in %s: %s", self._path.parent, error)
            self._enabled = False


class CacheFile(NamedTuple):
    path: Path
    label: str
    entries: int
    size: int


def cache_files() -> list[CacheFile]:
    """What is cached, by producer."""
    return sorted(map(_describe, _folder().glob("*.sqlite")), key=lambda file: file.label)


def _describe(path: Path) -> CacheFile:
    try:
        with closing(_connect(path)) as database:
            query = "SELECT (SELECT min(label) FROM about), count(*) FROM entry"
            label, entries = database.execute(query).fetchone()
    except sqlite3.Error:
        label, entries = "(damaged)", 0
    return CacheFile(path, label or "(empty)", entries, path.stat().st_size)


def _connect(path: Path | str, durable: bool = True) -> sqlite3.Connection:
    # The default journal, unlike WAL, also works on the network disks that clusters have.
    database = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS)
    database.executescript(_SCHEMA if durable else "PRAGMA synchronous = OFF;" + _SCHEMA)
    return database


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _folder() -> Path:
    return cache_home() / "values"
