"""Stanza's English pipeline. It goes to the network only while a model file is missing."""

import json
import logging
import os
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.content.hashing import files_digest
from harness.content.paths import cache_home
from harness.reasoning.parsers.missing import no_parser
from harness.reasoning.passage import Passage, Word, mark
from harness.schema import Span

_LOG = logging.getLogger(__name__)
_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")


class StanzaModel:
    def __init__(self) -> None:
        release = version("stanza")
        own = os.environ.get("STANZA_RESOURCES_DIR")
        self._folder = Path(own).expanduser() if own else cache_home() / "stanza" / release
        files = self._model_files() or self._download()
        self.identity = (
            f"stanza {release} {files[_PROCESSORS.index('depparse')].stem} {files_digest(files)}"
        )

    def parse(self, passages: Sequence[Passage]) -> list[list[Word]]:
        documents = self._pipeline.bulk_process([passage.text for passage in passages])
        return [_words(*pair) for pair in zip(documents, passages, strict=True)]

    def _model_files(self) -> list[Path]:
        """Each processor's weights and then those that they depend on, if all are in the folder."""
        try:
            english = json.loads((self._folder / "resources.json").read_bytes())["en"]
            own = [(name, english["packages"]["default"][name]) for name in _PROCESSORS]
            shared = [
                (needed["model"], needed["package"])
                for name, package in own
                for needed in english[name][package].get("dependencies", ())
            ]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return []
        files = [self._folder / "en" / name / f"{package}.pt" for name, package in own + shared]
        return list(dict.fromkeys(files)) if all(file.is_file() for file in files) else []

    def _download(self) -> list[Path]:
        import stanza

        _LOG.info("Downloading Stanza's English model to %s", self._folder)
        absent = f"Stanza's English model is not in {self._folder}, and the download failed"
        try:
            stanza.download(
                "en",
                model_dir=str(self._folder),
                processors=",".join(_PROCESSORS),
                # The list in the folder may be an older release's, which this one cannot read.
                download_json=True,
                logging_level="ERROR",
            )
        except Exception as error:  # Its own errors, and those of two HTTP libraries.
            raise no_parser(f"{absent} ({type(error).__name__}).") from error
        if files := self._model_files():
            return files
        raise no_parser(f"{absent}.")

    @cached_property
    def _pipeline(self) -> Any:
        import stanza

        try:
            return stanza.Pipeline(
                "en",
                dir=str(self._folder),
                processors=",".join(_PROCESSORS),
                download_method=None,
                use_gpu=False,
                logging_level="ERROR",
            )
        except Exception as error:  # A damaged checkpoint can raise nearly anything.
            cause = f"Stanza cannot load the model in {self._folder} ({type(error).__name__})."
            raise no_parser(cause) from error


def _words(document: Any, passage: Passage) -> list[Word]:
    words: list[Word] = []
    spans = []
    for sentence in document.sentences:
        before = len(words)
        for word in sentence.words:
            head = before + word.head - 1 if word.head else None
            lemma = word.lemma or word.text
            words.append(Word(word.text, lemma, word.upos, word.feats or "", head, word.deprel))
            placed = word if word.start_char is not None else word.parent
            spans.append(Span(placed.start_char, placed.end_char))
    return mark(words, spans, passage.mentions)
