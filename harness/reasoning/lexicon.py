"""Word classes, from the lexicon files and from Hu and Liu's sentiment lists."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from harness.content.downloads import fetch
from harness.content.paths import bundled
from harness.reasoning.passage import Word

SENTIMENT = bundled("kb", "core", "sentiment.toml")
GAP = "..."
MAX_GAP = 3
"""How many words `...` may stand for, as in "pay ... back"."""


class Lexicon:
    """Finds words and phrases by form or lemma. A phrase's classes go to its first word."""

    def __init__(self, sources: Iterable[Mapping[str, Sequence[str]]]) -> None:
        self._entries: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for classes in sources:
            for name, entries in classes.items():
                for entry in entries:
                    first, *rest = entry.lower().split()
                    self._entries[first].append((rest, name))

    def classify(self, words: Sequence[Word]) -> Iterator[tuple[int, str]]:
        """Each word's classes. The longest entry wins: "give birth" is no kind of giving."""
        spellings = [_spellings(word) for word in words]
        taken: set[int] = set()
        for index, spelling in enumerate(spellings):
            matches = [
                (places, name)
                for first in spelling
                for rest, name in self._entries.get(first, ())
                if (places := _match(rest, spellings, index + 1)) is not None
            ]
            if matches and index not in taken:
                longest = max((places for places, _ in matches), key=lambda at: (len(at), at))
                taken.update(longest)
                names = {name for places, name in matches if len(places) == len(longest)}
                yield from ((index, name) for name in sorted(names))


def _spellings(word: Word) -> set[str]:
    if word.party:
        return set()
    form, lemma = word.form.lower(), word.lemma.lower()
    # Lemmatisers cut too much from rare verbs: "ow" for "owed", "drow" for "drowned".
    if word.tag == "VERB" and form.endswith("ed") and len(lemma) < max(4, len(form) - 2):
        return {form, lemma, form[:-1], form[:-2]}
    return {form, lemma}


def _match(rest: Sequence[str], spellings: Sequence[set[str]], at: int) -> list[int] | None:
    """Where the remaining words of an entry stand, if they follow from `at`."""
    if not rest:
        return []
    if rest[0] == GAP:
        tries = (_match(rest[1:], spellings, at + gap) for gap in range(MAX_GAP + 1))
        return next((places for places in tries if places is not None), None)
    if at >= len(spellings) or rest[0] not in spellings[at]:
        return None
    later = _match(rest[1:], spellings, at + 1)
    return None if later is None else [at, *later]


def load_sentiment() -> dict[str, list[str]]:
    """Hu and Liu's `good` and `bad` words, which are downloaded and never bundled."""
    classes = {}
    for name, file in tomllib.loads(SENTIMENT.read_text(encoding="utf-8")).items():
        lines = fetch(file["path"], file["url"], file["sha256"]).read_text(encoding="latin-1")
        classes[name] = [line for line in lines.splitlines() if line.strip() and line[0] != ";"]
    return classes
