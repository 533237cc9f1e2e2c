"""Parses that the user made with any tool, found by their words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from harness.content.hashing import files_digest
from harness.errors import HarnessError
from harness.reasoning.parsers.missing import no_parser
from harness.reasoning.passage import Mention, Passage, Word, mark
from harness.schema import Span

MAX_SENTENCES = 4
"""How many consecutive sentences of the file one problem may span."""
_COLUMNS = 10
_NAME_OR_PRONOUN = re.compile(r"\b(?:[^\Wa-z]\w*|s?he|hi[ms]|her|the[ym]|their|its?)\b")


class ConlluFile:
    @staticmethod
    def is_meant_by(name: str) -> bool:
        return name.lower().endswith((".conllu", ".conll")) or (
            name != "stanza" and Path(name).is_file()
        )

    def __init__(self, name: str) -> None:
        self._path = Path(name).expanduser()
        self._sentences = list(_read(self._path))
        if not self._sentences:
            raise no_parser(f"{self._path} holds no CoNLL-U sentence.")
        self.identity = f"conllu {files_digest([self._path])}"
        self._runs: dict[str, list[slice]] = defaultdict(list)
        texts = [" ".join(word.form for word in words) for words in self._sentences]
        for start in range(len(texts)):
            for end in range(start + 1, min(start + MAX_SENTENCES, len(texts)) + 1):
                self._runs[_letters(" ".join(texts[start:end]))].append(slice(start, end))

    def parse(self, passages: Sequence[Passage]) -> list[list[Word]]:
        return [self._find(passage) for passage in passages]

    def _find(self, passage: Passage) -> list[Word]:
        """The parse with the passage's very words, or else one that differs only in mentions."""
        pattern = re.compile("(.+?)".join(re.escape(_squeezed(text)) for text in passage.between()))
        runs = [_joined(self._sentences[run]) for run in self._runs.get(_letters(passage.text), ())]
        runs.sort(key=lambda words: "".join(_forms(words)) != _squeezed(passage.text))
        for words in runs:
            if match := pattern.fullmatch("".join(_forms(words))):
                edges = accumulate(map(len, _forms(words)), initial=0)
                mentions = [
                    Mention(Span(*match.span(group)), mention.party)
                    for group, mention in enumerate(passage.mentions, start=1)
                ]
                return mark(words, [Span(*pair) for pair in pairwise(edges)], mentions)
        raise HarnessError(
            f"{self._path} has no parse of {passage.text!r}. Add one whose words spell that "
            "text, or choose a parser model with --parser."
        )


def _letters(text: str) -> str:
    """A key that tokenisation, other names and a switch of the candidates leave unchanged."""
    words = _NAME_OR_PRONOUN.sub("", re.sub(r" ?n['’]t", " nt", text))
    return "".join(sorted(re.findall("[a-z]", words)))


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("’", "'")


def _forms(words: Sequence[Word]) -> list[str]:
    return [_squeezed(word.form) for word in words]


def _joined(sentences: Sequence[Sequence[Word]]) -> list[Word]:
    words: list[Word] = []
    for sentence in sentences:
        before = len(words)
        words += [w if w.head is None else replace(w, head=before + w.head) for w in sentence]
    return words


def _read(path: Path) -> Iterator[list[Word]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise no_parser(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise no_parser(f"{path} is not UTF-8 text.") from error
    words: list[Word] = []
    for number, line in enumerate([*lines, ""], start=1):
        if not line.strip():
            if any((word.head or 0) >= len(words) for word in words):
                raise HarnessError(
                    f"{path}, line {number - 1}: a HEAD points past the end of this sentence."
                )
            if words:
                yield words
            words = []
        # Comments, the ranges of multiword tokens and empty nodes are not words.
        elif not re.match(r"#|\d+[-.]\d+\t", line):
            words.append(_word(line, len(words) + 1, f"{path}, line {number}"))


def _word(line: str, position: int, place: str) -> Word:
    columns = line.split("\t")
    if len(columns) != _COLUMNS or columns[0] != str(position) or not columns[6].isdecimal():
        raise HarnessError(
            f"{place}: expected word {position} of a CoNLL-U sentence, in {_COLUMNS} "
            "tab-separated columns with a number for HEAD."
        )
    _, form, lemma, tag, _, features, head, relation, _, _ = columns
    index = int(head) - 1 if int(head) else None
    return Word(form, form if lemma == "_" else lemma, tag, features, index, relation)
