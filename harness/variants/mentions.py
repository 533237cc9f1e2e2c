"""Where the text mentions a candidate."""

from harness.normalising import is_unspaced
from harness.schema import Span
from harness.variants.grammars import grammar_of
from harness.variants.grammars.base import Grammar
from harness.variants.words import fold


def locate(
    text: str, options: tuple[str, str], lang: str, slot: Span
) -> tuple[Span | None, Span | None]:
    """The span of each option, as whole words outside the slot, or None if the text lacks it.

    Case and a leading article are ignored, but the exact case is preferred, and then the first
    mention. If the option and the mention both have an article, the span includes it.
    """
    grammar = grammar_of(lang)
    one, two = (
        [span for span in _ranked(text, option.strip(), grammar) if not span.overlaps(slot)]
        for option in options
    )
    return _best(text, one, two), _best(text, two, one)


def outside(spans: list[Span], rivals: list[Span]) -> list[Span]:
    """The spans that are not just a part of a rival."""
    own = set(spans)
    taken = {position for rival in rivals if rival not in own for position in range(*rival)}
    return [span for span in spans if not taken.issuperset(range(*span))]


def _ranked(text: str, option: str, grammar: Grammar) -> list[Span]:
    article, body = grammar.split_article(option)
    ranked = []
    for span in grammar.mentions(text, body):
        found = span.of(text)
        whole = grammar.with_article(text, span) if article else span
        other_case = found[0].isupper() != body[0].isupper()
        other_form = fold(found) != fold(body)
        ranked.append((other_case, other_form, bool(article) and whole == span, whole))
    return [entry[-1] for entry in sorted(ranked)]


def _best(text: str, spans: list[Span], rivals: list[Span]) -> Span | None:
    # "Joe" is mentioned in "Joe's uncle", but 李明 is not in 李明华.
    nested = [span for span in spans if not is_unspaced(span.of(text))]
    return next(iter(outside(spans, rivals) or nested), None)
