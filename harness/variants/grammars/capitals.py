"""How a candidate is written in the middle of a sentence."""

from typing import TYPE_CHECKING

from harness.schema import Problem
from harness.variants.language import language
from harness.variants.words import (
    capitalised,
    fold,
    inner_occurrences,
    starts_sentence,
    unaccented,
    uncapitalised,
    word_after,
)

if TYPE_CHECKING:
    from harness.variants.grammars.base import Grammar

_LONGEST_ARTICLE = 4


def mid_sentence(problem: Problem, index: int, grammar: "Grammar") -> str:
    """The candidate as the text spells it, without a capital that it owes to its position."""
    phrase = _spelled(problem, index, grammar)
    owed = phrase[:1].isupper() and _owes_capital(problem, index, phrase, grammar)
    return uncapitalised(phrase) if owed else phrase


def _spelled(problem: Problem, index: int, grammar: "Grammar") -> str:
    """The option with its mention's capitals and accents: nina is Nina, and Eric is Éric."""
    text, (option, span) = problem.text, problem.candidates[index]
    if span is None:
        return option
    article, body = grammar.split_article(option)
    start = max(span.start, span.end - len(body))
    written = text[start : span.end]
    if unaccented(fold(written)) != unaccented(fold(body)):
        # Another form, such as Павлу for павел, lends only its capital.
        start = span.start
        has_capital = not article and text[start] == body[:1].upper()
        written = capitalised(body) if has_capital else body
    gained = body[:1].islower() and not written[1:2].isupper()
    if gained and starts_sentence(text, start) and not _is_name(problem, index, written, grammar):
        written = uncapitalised(written)
    return (article.capitalize() if article.isupper() else article) + written


def _is_name(problem: Problem, index: int, written: str, grammar: "Grammar") -> bool:
    """Whether an option in lower case, whose mention starts a sentence, may still be a name."""
    text, (rival, span) = problem.text, problem.candidates[1 - index]
    if grammar.name(written, None) and written not in grammar.words["word_names"]:
        return True
    # Where there are articles, a common noun for one person would have had one.
    if grammar.words["articles"] and grammar.rules.gender_of(fold(problem.pronoun)):
        return True
    # If the other option has lost its capital, this one may have too.
    if span is None or starts_sentence(text, span.start):
        return False
    return rival.islower() and not span.of(text).islower()


def _owes_capital(problem: Problem, index: int, phrase: str, grammar: "Grammar") -> bool:
    text, span, words = problem.text, problem.candidates[index].span, grammar.words
    if span and fold(span.of(text)[:2]) == fold(phrase[:2]):
        if span.of(text)[0].islower():
            return True
        if not starts_sentence(text, span.start):
            return False
    first = grammar.split_article(phrase)[0].strip() or word_after(phrase, 0)
    if first != phrase and (
        fold(first) in words["articles"] or fold(first) in words["determiners"]
    ):
        return True
    if grammar.name(first, None):
        return False
    inner = inner_occurrences(text, first)
    if phrase[1:].islower() and (other := next(inner, None)):
        return other.of(text).islower()
    if grammar.rules.grammar is None:
        rival, at = problem.candidates[1 - index]
        return _looks_common(phrase, at.of(text) if at else rival)
    return grammar.is_common_noun(problem, index, phrase)


def _looks_common(phrase: str, rival: str) -> bool:
    """A guess for a language with no file: `El trofeo` and `Pokalen`, but not `Juan`."""
    first, _, rest = phrase.partition(" ")
    # The English list borrows from the others, so it knows many names of any language.
    if not first.istitle() or any(first in each.genders for each in language("en").names.values()):
        return False
    if not rest:
        return rival.islower() and " " not in rival
    signs = len(first) <= _LONGEST_ARTICLE, rest.islower(), " " in rival and rival[0].islower()
    return sum(signs) > 1
