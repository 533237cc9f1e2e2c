"""Where the text mentions a candidate."""

import re

from harness.schema import Span
from harness.variants import morphology
from harness.variants.language import Language, language
from harness.variants.text import fold, is_edge, is_unspaced, occurrences

_WORD = re.compile(r"[^\W_]+")


def locate(
    text: str, options: tuple[str, str], lang: str, slot: Span
) -> tuple[Span | None, Span | None]:
    """The span of each option, as whole words outside the slot, or None if the text lacks it.

    Case and a leading article are ignored, but the exact case is preferred, and then the first
    mention. If the option and the mention both have an article, the span includes it.
    """
    one, two = (
        [span for span in _ranked(text, option.strip(), language(lang)) if not span.overlaps(slot)]
        for option in options
    )
    return _best(text, one, two), _best(text, two, one)


def split_article(phrase: str, rules: Language) -> tuple[str, str]:
    """A phrase's leading article, with its space, and the rest."""
    folded = fold(phrase)
    for article in rules.articles:
        lead = article if article.endswith("'") else f"{article} "
        if folded.startswith(lead) and (rest := phrase[len(lead) :].lstrip()):
            return phrase[: -len(rest)], rest
    return "", phrase


def _ranked(text: str, option: str, rules: Language) -> list[Span]:
    article, body = split_article(option, rules)
    spans = list(occurrences(text, body))
    if rules.code == "ru":
        spans += [span for span in _declined(text, body) if span not in spans]
    ranked = []
    for span in spans:
        found = span.of(text)
        whole = _with_article(text, span, rules) if article else span
        other_case = found[0].isupper() != body[0].isupper()
        other_form = fold(found) != fold(body)
        ranked.append((other_case, other_form, bool(article) and whole == span, whole))
    return [entry[-1] for entry in sorted(ranked)]


def _with_article(text: str, span: Span, rules: Language) -> Span:
    for article in rules.articles:
        lead = article if article.endswith("'") else f"{article} "
        start = span.start - len(lead)
        if start >= 0 and fold(text[start : span.start]) == lead and is_edge(text, start):
            return Span(start, span.end)
    return span


def _declined(text: str, phrase: str) -> list[Span]:
    wanted = [morphology.lemmas(word) for word in _WORD.findall(phrase)]
    if not wanted:
        return []
    words = list(_WORD.finditer(text))
    runs = (words[first : first + len(wanted)] for first in range(len(words) - len(wanted) + 1))
    return [
        Span(run[0].start(), run[-1].end())
        for run in runs
        if all(morphology.lemmas(word[0]) & forms for word, forms in zip(run, wanted, strict=True))
    ]


def _best(text: str, spans: list[Span], rivals: list[Span]) -> Span | None:
    taken = {position for rival in rivals for position in range(*rival) if rival not in spans}
    free = [span for span in spans if not taken.issuperset(range(*span))]
    # "Joe" is mentioned in "Joe's uncle", but 李明 is not in 李明华.
    nested = [span for span in spans if not is_unspaced(span.of(text))]
    return next(iter(free or nested), None)
