"""The switch of candidates that are not both names, for tasks that ask for it."""

from typing import NamedTuple

from harness.schema import Candidate, Problem, Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.grammars.capitals import mid_sentence
from harness.variants.mentions import outside
from harness.variants.namesakes import check_namesakes
from harness.variants.people import Person
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Rewrite
from harness.variants.words import (
    capitalised,
    fold,
    lead,
    looks_like_name,
    occurrences,
    starts_sentence,
)


class _Phrase(NamedTuple):
    option: str
    article: str
    """The option's, with its space."""
    noun: str
    """The rest of the option, as it is written in mid-sentence."""
    determiner: str
    """The word before the candidate's own mention, if it is one, with its space."""
    span: Span
    mentions: list[Span]


def switch_phrases(problem: Problem, wholes: tuple[Span, Span], grammar: Grammar) -> Problem:
    """Swap every mention. Articles stay in place if both candidates have one."""
    text = problem.text
    one, two = _phrases(problem, wholes, grammar)
    people = [
        Person(grammar.name(p.noun, None) or Name(p.noun, None, ""), place, p.span, p.mentions)
        for place, p in enumerate((one, two))
        if looks_like_name(p.noun) or grammar.name(p.noun, None)
    ]
    check_namesakes(text, people, grammar)
    # An adjective stays in its place, and suits only a noun that has given up another.
    if len({grammar.is_modified(text, phrase.span) for phrase in (one, two)}) > 1:
        raise Refusal(Reason.UNCLEAR_FORM)
    # "his son" must not become "his man" when the options are "the man" and "the son".
    owned = [p for p in (one, two) if p.article and not _is_article(p.determiner, grammar)]
    carried = bool(one.determiner) != bool(two.determiner) or (
        len(owned) == 1 and bool(owned[0].determiner)
    )
    edits = []
    for old, new in ((one, two), (two, one)):
        determiner = new.article if new in owned and new.determiner else new.determiner
        phrase = determiner + new.noun if carried else new.noun
        for mention in old.mentions:
            start = mention.start - (len(_determiner(text, mention, grammar)) if carried else 0)
            opens = starts_sentence(text, start) and not text[start].islower()
            written = capitalised(phrase) if opens else phrase
            if not grammar.agrees(text, Span(start, mention.end), phrase):
                raise Refusal(Reason.UNCLEAR_FORM)
            edits += grammar.edits(text, Span(start, mention.end), written)
    rewrite = Rewrite(problem, edits)
    candidates = []
    for old, new in ((one, two), (two, one)):
        end = rewrite.moved(old.span).end
        span = Span(end - len(new.noun), end)
        whole = grammar.with_article(rewrite.text, span) if new.article else span
        candidates.append(Candidate(new.option, whole))
    return rewrite.problem(candidates)


def _phrases(problem: Problem, wholes: tuple[Span, Span], grammar: Grammar) -> list[_Phrase]:
    parts = [grammar.split_article(mid_sentence(problem, index, grammar)) for index in (0, 1)]
    found = [_mentions(problem, noun, grammar) for _, noun in parts]
    phrases = []
    for index, (article, noun) in enumerate(parts):
        mentions = outside(found[index], found[1 - index])
        own = next((span for span in mentions if span.end == wholes[index].end), None)
        if own is None:
            raise Refusal(Reason.UNCLEAR_FORM)
        option, determiner = problem.candidates[index].text, _determiner(problem.text, own, grammar)
        phrases.append(_Phrase(option, fold(article), noun, fold(determiner), own, mentions))
    return phrases


def _mentions(problem: Problem, noun: str, grammar: Grammar) -> list[Span]:
    text, lower = problem.text, noun[0].islower()
    return [
        span
        for span in occurrences(text, noun)
        if not span.overlaps(problem.slot)
        and (text[span.start].islower() == lower or starts_sentence(text, span.start))
        and grammar.is_name_at(text, span, noun) is not False
    ]


def _determiner(text: str, span: Span, grammar: Grammar) -> str:
    before = lead(text, span.start)
    # In "said that Ann" and "gave her Ann's book", the word is not the name's determiner.
    other = text[span.start].islower() and fold(before).strip() in grammar.words["determiners"]
    return before if other or _is_article(before, grammar) else ""


def _is_article(word: str, grammar: Grammar) -> bool:
    return fold(word).strip() in grammar.words["articles"]
