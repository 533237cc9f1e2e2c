"""Mentions that differ from their option by an affix or by accents: `uBetty` in `kuBetty`."""

import re
import unicodedata
from dataclasses import replace
from functools import cache

from harness.schema import Candidate, Problem, Span

PREFIXING = ("am", "sn", "xh", "zu")
"""The languages that write a preposition and its noun as one word."""

# Zulu and Xhosa put a vowel before each noun and name. A prefix replaces it: imali, ngemali.
_NGUNI = ("xh", "zu")
_NAME = re.compile(r"(?:[uU][- ]?)?([A-Z][a-z]+)")
_FIRST_VOWEL = re.compile(r"^(?:ii|[aeiou])[- ]?")
# Amharic's prepositions, then its definite and object endings.
_AMHARIC = "[የበለከ]?{}(?:ው|ዋ|ቱ)?ን?ም?"
_SHONA = "(?:[a-z]{{0,3}}[aeiu])?{}"
_SHORTEST_STEM = 4


def with_affixed_mentions(problem: Problem) -> Problem:
    """Give a span to each candidate that lacks one, if the text leaves no doubt about it."""
    if all(candidate.span for candidate in problem.candidates):
        return problem
    found = [[span] if span else _mentions(problem, option) for option, span in problem.candidates]
    one, two = (
        Candidate(option, span or _uncontested(own, [problem.slot, *rivals]))
        for (option, span), own, rivals in zip(problem.candidates, found, found[::-1], strict=True)
    )
    return replace(problem, candidates=(one, two))


def _uncontested(spans: list[Span], taken: list[Span]) -> Span | None:
    return next((span for span in spans if not any(map(span.overlaps, taken))), None)


def _mentions(problem: Problem, option: str) -> list[Span]:
    text, lang = problem.text, problem.lang
    name = _NAME.fullmatch(option) if lang in PREFIXING else None
    # A name keeps its capital after a prefix, which shows where it starts.
    if name and (spans := _find(f"{name[1]}(?![a-z])", text)):
        return spans
    stem, form = "".join(map(_plain, option)), "{}"
    if lang == "am":
        form = _AMHARIC
    elif lang in PREFIXING:
        stem = _FIRST_VOWEL.sub("", stem) if lang in _NGUNI else stem
        form = r"(?:\w*[aeiou]-?)?{}" if lang in _NGUNI else _SHONA
        if len(stem) < _SHORTEST_STEM:
            return []
    pattern = rf"(?<![^\W_]){form.format(re.escape(stem))}(?![^\W_])"
    spans = _find(pattern, "".join(map(_plain, text)))
    # Of two different words that fit, one may be another word altogether.
    return spans if len({span.of(text).lower() for span in spans}) == 1 else []


def _find(pattern: str, text: str) -> list[Span]:
    return [Span(*match.span()) for match in re.finditer(pattern, text)]


@cache
def _plain(character: str) -> str:
    """In lower case and without its accents, as one character, so that offsets hold."""
    return unicodedata.normalize("NFD", character.lower())[0].replace("’", "'")
