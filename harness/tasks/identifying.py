"""The language of sentences that do not state one, found by py3langid."""

import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from harness.errors import HarnessError
from harness.variants.language import language
from harness.variants.words import fold

ENGLISH = "en"

_SAMPLE = 300
_LONGEST = 1000
# Leads are in log-likelihood over the root of a sentence's bytes, as py3langid calibrates them.
_LEAD_OVER_ENGLISH = 2.5
_PRONOUN_LEAD = 2.0
_STRAY_LEAD = 4.0
_LEAST_LEAD = 0.5
_LEAST_AGREEMENT = 0.75

_Row = TypeVar("_Row")


class Sentence(NamedTuple):
    marked: str
    """As it was written."""
    text: str
    pronoun: str
    options: Sequence[str]


class Identified(NamedTuple):
    lang: str
    strays: dict[str, str]
    """The marked sentences that are clearly in another language, and which."""


def sample(rows: Iterable[_Row], text: Callable[[_Row], str]) -> list[_Row]:
    """A few hundred rows, whatever their order. ASCII ones are drawn apart from the others, so
    that a few rows in another language are likely to be seen.
    """
    by_text = {text(row): row for row in rows}
    kinds = ((key for key in by_text if key.isascii() == plain) for plain in (True, False))
    return [by_text[key] for kind in kinds for key in heapq.nsmallest(_SAMPLE, kind, key=_draw)]


def identify(sentences: Iterable[Sentence], remedy: str) -> Identified:
    """One language for a sample of sentences. Short ones that could be English are English."""
    scored = {sentence: _scores(sentence) for sentence in sentences}
    if not scored:
        return Identified(ENGLISH, {})
    votes: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for sentence in heapq.nsmallest(_SAMPLE, scored, key=lambda sentence: _draw(sentence.marked)):
        favoured = _favoured(scored[sentence], sentence.pronoun)
        votes[max(favoured, key=favoured.__getitem__)] += 1
        totals.update(favoured)
    (lang, total), (rival, its_total) = totals.most_common(2)
    strays = {}
    for sentence, scores in scored.items():
        best = max(scores, key=scores.__getitem__)
        if scores[best] - _favoured(scores, sentence.pronoun)[lang] >= _STRAY_LEAD:
            strays[sentence.marked] = best
    is_close = lang != ENGLISH and total - its_total < _LEAST_LEAD
    if is_close or votes[lang] < _LEAST_AGREEMENT * votes.total():
        likeliest = [code for code, _ in votes.most_common(3)] if len(votes) > 1 else [lang, rival]
        raise HarnessError(
            f"The language is not given, and is mixed or unclear ({', '.join(likeliest)}). {remedy}"
        )
    return Identified(lang, strays)


def _draw(text: str) -> tuple[int, str]:
    return zlib.crc32(text.encode(errors="replace")), text


def _scores(sentence: Sentence) -> dict[str, float]:
    # Juan and María also meet in English, so names are left out.
    text = sentence.text[:_LONGEST]
    for name in filter(str.istitle, sentence.options):
        text = text.replace(name, "")
    first, *others = text.split(" ")
    text = " ".join([first, *(word for word in others if not word.istitle())])
    ranked = [entry for entry in _identifier().rank(text) if entry[0] != "zxx"]
    scale = (len(text.encode()) or 1) ** 0.5
    return {code: (score - ranked[0][1]) / scale for code, score in ranked}


def _favoured(scores: dict[str, float], pronoun: str) -> dict[str, float]:
    """With a lead for English, and for the languages that are known to have the pronoun."""
    folded = fold(pronoun)
    having = [code for code in _with_pronouns() if folded in language(code).pronouns]
    favoured = scores | {code: scores[code] + _PRONOUN_LEAD for code in having}
    if ENGLISH in having or not having:
        favoured[ENGLISH] += _LEAD_OVER_ENGLISH
    return favoured


@cache
def _with_pronouns() -> list[str]:
    return [code for code in _identifier().labels if language(code).pronouns]


@cache
def _identifier() -> Any:
    # An instance of our own, as other code in the process may narrow the shared one's languages.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
