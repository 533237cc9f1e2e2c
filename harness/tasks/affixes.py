"""Mentions that differ from their option by an affix or by accents: `uBetty` in `kuBetty`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from harness.schema import Candidate, Problem, Span

PREFIXING = ("am", "sn", "xh", "zu")
"""The languages that write a preposition and its noun as one word."""


class _Affixes(NamedTuple):
    """Patterns for what may be attached to a noun."""

    before: str = ""
    after: str = ""
    locative: Mapping[str, str] = {}
    """What a noun's last vowel becomes when it names a place."""
    replaced: str = ""
    """The start of a noun that a prefix takes the place of: imali, ngemali."""
    shortest: int = 4
    """A shorter stem may be a part of another word."""


_NI = {"a": "eni", "e": "eni", "i": "ini", "o": "weni", "u": "wini"}
_NG = {"a": "eng", "e": "eng", "i": "ing", "o": "ong", "u": "ung"}
_NGUNI = _Affixes(r"(\w*[aeiou])?", locative=_NI, replaced=r"^(ii|[aeiou])[- ]?")
_AFFIXES = {
    "af": _Affixes(after="[es]?"),
    "am": _Affixes("[የበለከ]?", "[ውዋቱ]?ን?ም?", shortest=2),
    "bm": _Affixes(after="w?"),
    "nso": _Affixes("(di)?", locative=_NG),
    "sn": _Affixes(r"([a-z]{0,3}[aeiu])?"),
    "st": _Affixes("(li)?", locative=_NG),
    "tn": _Affixes("(di)?", locative=_NG),
    "ts": _Affixes("e?", locative=_NI),
    "xh": _NGUNI,
    "zu": _NGUNI,
}
_NAME = re.compile(r"(?:[uU][- ]?)?([A-Z][a-z]+)")
_PLAIN = str.maketrans("’ɛɔ", "'eo")


def with_affixed_mentions(problem: Problem, english: Sequence[str]) -> Problem:
    """Give a span to each candidate that lacks one, if the text leaves no doubt about it.

    `english` has the options that these translate. A text may keep a name that they respell.
    """
    found = [
        [span] if span else _names(problem.text, option, source) or _nouns(problem, option)
        for (option, span), source in zip(problem.candidates, english, strict=True)
    ]
    one, two = (
        Candidate(option, span or _uncontested(own, [problem.slot, *rivals]))
        for (option, span), own, rivals in zip(problem.candidates, found, found[::-1], strict=True)
    )
    return replace(problem, candidates=(one, two))


def _uncontested(spans: list[Span], taken: list[Span]) -> Span | None:
    return next((span for span in spans if not any(map(span.overlaps, taken))), None)


def _names(text: str, option: str, english: str) -> list[Span]:
    """A name keeps its capital after a prefix, which shows where it starts."""
    if not english.istitle():
        return []
    names = (name[1] for name in map(_NAME.fullmatch, (option, english)) if name)
    spans = (span for name in names for span in _occurrences(text, name))
    return sorted(span for span in spans if not text[span.end : span.end + 1].isalpha())


def _nouns(problem: Problem, option: str) -> list[Span]:
    affixes, text = _AFFIXES.get(problem.lang, _Affixes()), _plain(problem.text)
    stem = re.sub(affixes.replaced, "", _plain(option))
    if len(stem) < affixes.shortest:
        affixes, stem = _Affixes(), _plain(option)
    head, space, rest = stem.partition(" ")
    locative = head[:-1] + affixes.locative.get(head[-1:], head[-1:]) + space + rest
    spans = set()
    for part in (*_occurrences(text, stem), *_occurrences(text, locative)):
        start, end = word = _whole_words(text, part)
        before, after = text[start : part.start], text[part.end : end]
        if re.fullmatch(affixes.before, before) and re.fullmatch(affixes.after, after):
            spans.add(word)
    # Of two different words that fit, one may be another word altogether.
    return sorted(spans) if len({span.of(problem.text).lower() for span in spans}) == 1 else []


def _occurrences(text: str, part: str) -> Iterator[Span]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield Span(start, start + len(part))


def _whole_words(text: str, part: Span) -> Span:
    start, end = part
    while text[start - 1 : start].isalpha():
        start -= 1
    while text[end : end + 1].isalpha():
        end += 1
    return Span(start, end)


def _plain(text: str) -> str:
    """In lower case and without accents, with every character still in its place."""
    return "".join(map(_base_letter, text)).translate(_PLAIN)


@cache
def _base_letter(character: str) -> str:
    return unicodedata.normalize("NFD", character.lower())[0]
