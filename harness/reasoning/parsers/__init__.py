"""Three sources of Universal Dependencies parses, behind one interface."""

import json
import re
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Protocol

from harness.content.cache import Cache
from harness.content.hashing import digest, files_digest
from harness.errors import HarnessError
from harness.reasoning.parsers.conllu_file import ConlluFile
from harness.reasoning.parsers.spacy_model import SpacyModel
from harness.reasoning.parsers.stanza_model import StanzaModel
from harness.reasoning.passage import Passage, Word

_BATCH_SIZE = 256
# The files whose code decides the words of a parse. Their source is part of the cache's key.
_COMPUTING_FILES = ("__init__.py", "spacy_model.py", "stanza_model.py", "../passage.py")


class Parser(Protocol):
    identity: str
    """Changes whenever a parse could."""

    def parse(self, passages: Sequence[Passage]) -> list[list[Word]]: ...


def split_pin(name: str) -> tuple[str, str | None]:
    pinned = re.fullmatch(r"(.+)@([\w-]+)", name)
    return (pinned[1], pinned[2]) if pinned and not Path(name).exists() else (name, None)


def open_parser(name: str, cache: bool) -> Parser:
    """`stanza`, a CoNLL-U file, or a spaCy model by name or folder. No model is loaded yet.

    `NAME@PIN` refuses any parser but the one whose identity has that fingerprint or model name.
    """
    name, pin = split_pin(name)
    parser = _open(name, cache)
    if pin and pin not in parser.identity.split():
        raise HarnessError(
            f"The parser here is {parser.identity}, not the pinned {pin}, and another parser can "
            f"give other answers. Install that one, or drop @{pin} to use this one."
        )
    return parser


def _open(name: str, cache: bool) -> Parser:
    if ConlluFile.is_meant_by(name):
        return ConlluFile(name)
    return _Cached(StanzaModel() if name == "stanza" else SpacyModel(name), cache)


class _Cached:
    """A model that parses each neutral text once, however many renamed variants share it."""

    def __init__(self, model: Parser, enabled: bool) -> None:
        self.identity = model.identity
        self._model = model
        label = f"parses by {model.identity}"
        code = files_digest(Path(__file__).parent / name for name in _COMPUTING_FILES)
        self._cache = Cache(label, "parses", code, model.identity, enabled=enabled)

    def parse(self, passages: Sequence[Passage]) -> list[list[Word]]:
        neutral = [passage.neutral() for passage in passages]
        keys = [digest(passage.text, passage.mentions, length=32) for passage in neutral]
        stored = self._cache.read(keys)
        missing = [
            pair for pair in dict(zip(keys, neutral, strict=True)).items() if pair[0] not in stored
        ]
        for start in range(0, len(missing), _BATCH_SIZE):
            batch = dict(missing[start : start + _BATCH_SIZE])
            parses = map(_encode, self._model.parse(list(batch.values())))
            fresh = dict(zip(batch, parses, strict=True))
            self._cache.write(fresh)
            stored |= fresh
        return [[Word(*fields) for fields in json.loads(stored[key])] for key in keys]


def _encode(words: Sequence[Word]) -> bytes:
    return json.dumps([astuple(word) for word in words]).encode()
