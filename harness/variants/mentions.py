"""Where the text mentions a candidate."""

import re

from harness.normalising import is_unspaced
from harness.schema import Span
from harness.variants.grammars import grammar_of
from harness.variants.grammars.base import Grammar
from harness.variants.words import fold, unaccented

# What joins an owner to the thing owned, in the scripts without spaces.
_GENITIVE = re.compile("[的之の의]|ของ|ຂອງ|របស់|ရဲ့|၏")


def locate(
    text: str, options: tuple[str, str], lang: str, slot: Span, language_file: str | None = None
) -> tuple[Span | None, Span | None]:
    """The span of each option, as whole words outside the slot, or None if the text lacks it.

    Case and a leading article are ignored, but the exact case is preferred, and then the first
    mention. If the option and the mention both have an article, the span includes it. Accents are
    ignored only for an option that is not found with them.
    """
    grammar = grammar_of(lang, language_file)
    one = _ranked(text, options[0].strip(), slot, grammar)
    two = _ranked(text, options[1].strip(), slot, grammar)
    if not (one and two):
        bare = [_ranked(unaccented(text), unaccented(o.strip()), slot, grammar) for o in options]
        one = one or [span for span in bare[0] if span not in two]
        two = two or [span for span in bare[1] if span not in one]
    return _best(text, one, two, grammar), _best(text, two, one, grammar)


def outside(spans: list[Span], rivals: list[Span]) -> list[Span]:
    """The spans that are not just a part of a rival."""
    if len(spans) == len(rivals) == 1 and not spans[0].overlaps(rivals[0]):
        return spans
    own = set(spans)
    taken = {position for rival in rivals if rival not in own for position in range(*rival)}
    return [span for span in spans if not taken.issuperset(range(*span))]


def _ranked(text: str, option: str, slot: Span, grammar: Grammar) -> list[Span]:
    article, body = grammar.split_article(option)
    mentions, ranked = grammar.mentions(text, body), []
    if len(mentions) == 1 and not article:
        return [] if mentions[0].overlaps(slot) else mentions
    for span in mentions:
        found = span.of(text)
        whole = grammar.with_article(text, span) if article else span
        other_case = found[0].isupper() != body[0].isupper()
        other_form = fold(found) != fold(body)
        ranked.append((other_case, other_form, bool(article) and whole == span, whole))
    spans = [entry[-1] for entry in sorted(ranked) if not entry[-1].overlaps(slot)]
    if len(spans) > 1 and grammar.name(body, None):
        spans.sort(key=lambda span: grammar.is_name_at(text, span, body) is False)
    return spans


def _best(text: str, spans: list[Span], rivals: list[Span], grammar: Grammar) -> Span | None:
    if free := outside(spans, rivals):
        return free[0]
    return spans[0] if spans and _is_owner(text, spans[0], rivals, grammar) else None


def _is_owner(text: str, span: Span, rivals: list[Span], grammar: Grammar) -> bool:
    """Joe is mentioned in "Joe's uncle" and 李明 in 李明的教练, but 李明 is not in 李明华."""
    part = span.of(text)
    if not is_unspaced(part):
        return True
    whole = next(rival for rival in rivals if rival.overlaps(span)).of(text)
    rest = whole.replace(part, "", 1)
    is_relative = len(rest) > 1 and grammar.name(part, None) and not grammar.name(whole, None)
    return bool(is_relative or _GENITIVE.search(rest))
