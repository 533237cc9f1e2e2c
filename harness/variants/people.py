"""The people that a problem's candidates name, and whether their names can safely be changed."""

import re
from typing import NamedTuple

from harness.normalising import is_unspaced
from harness.schema import BLANK, Problem, Span
from harness.variants.filling import pronoun_span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.language import Gender
from harness.variants.mentions import outside
from harness.variants.refusals import Reason, Refusal
from harness.variants.words import fold, looks_like_name, occurrences, starts_sentence, word_before

_BEFORE = re.compile(r"(?<!\w)(?P<word>[^\W\d_]{2,20})(?P<gap>\. |[ -])\Z")
_AFTER = re.compile(r"[ -](?P<word>[^\W\d_]{2,})")


class Person(NamedTuple):
    name: Name
    whole: Span
    """The candidate's span."""
    span: Span
    """The same without an article or an honorific."""
    mentions: list[Span]


def find_people(problem: Problem, wholes: tuple[Span, Span], grammar: Grammar) -> list[Person]:
    """The person behind each candidate, or a `Refusal`."""
    text, names = problem.text, _names(problem, grammar)
    found = [
        [
            span
            for span in grammar.name_mentions(text, name)
            if grammar.is_name_at(text, span, name.text) is not False
        ]
        for name in names
    ]
    people = []
    for name, whole, own, rivals in zip(names, wholes, found, found[::-1], strict=True):
        article, _, honorific = split_name(whole.of(text), grammar)
        span = Span(whole.start + len(article), whole.end - len(honorific))
        mentions = outside(own, rivals)
        if span not in mentions or set(mentions) & set(rivals):
            raise Refusal(Reason.UNCLEAR_FORM)
        people.append(Person(name, whole, span, mentions))
    everyone = {span for person in people for span in person.mentions}
    extended = any(_is_extended(text, span, everyone, grammar) for span in everyone)
    if extended or not grammar.are_peers(*names):
        raise Refusal(Reason.LONGER_NAME)
    return people


def split_name(phrase: str, grammar: Grammar) -> tuple[str, str, str]:
    """An article, the name and an honorific. The first and the last stay where they are."""
    article, rest = grammar.split_article(phrase) if grammar.names_take_articles else ("", phrase)
    honorific = next((word for word in grammar.words["honorifics"] if rest.endswith(word)), "")
    return article, rest.removesuffix(honorific), honorific


def _names(problem: Problem, grammar: Grammar) -> list[Name]:
    """Both names, with the gender that they share, if anything tells it."""
    rules, span = grammar.rules, pronoun_span(problem)
    pronoun = fold(span.of(problem.text)) if span else ""
    if problem.pronoun != BLANK and rules.pronouns.get(pronoun, "other") == "other":
        raise Refusal(Reason.NOT_NAMES)
    gender = rules.gender_of(pronoun)
    words = [split_name(candidate.text, grammar)[1] for candidate in problem.candidates]
    names = [name for word in words if (name := grammar.name(word, gender))]
    if len(names) < len(words):
        proper = all(looks_like_name(word) or grammar.name(word, gender) for word in words)
        raise Refusal(Reason.UNLISTED if proper else Reason.NOT_NAMES)
    genders = {gender, *(name.gender for name in names)} - {None}
    if len(genders) > 1:
        raise Refusal(Reason.GENDER_CLASH)
    shared = genders.pop() if genders else _gender_of_other_pronouns(problem.text, grammar)
    return [name._replace(gender=shared) for name in names]


def _gender_of_other_pronouns(text: str, grammar: Grammar) -> Gender | None:
    pronouns = grammar.rules.pronouns.keys() - grammar.words["articles"]
    found = {span: pronoun for pronoun in pronouns for span in occurrences(text, pronoun)}
    # Of 彼 and 彼女 at one place, the longer is meant.
    longest = {span.start: found[span] for span in sorted(found)}
    genders = set(map(grammar.rules.gender_of, longest.values())) - {None}
    return genders.pop() if len(genders) == 1 else None


def _is_extended(text: str, span: Span, everyone: set[Span], grammar: Grammar) -> bool:
    """Whether a title, a surname or a second given name goes with this mention."""
    if is_unspaced(span.of(text)):
        return grammar.runs_on(text, span)
    after = _AFTER.match(text, span.end)
    if after and after["word"].istitle() and after.span("word") not in everyone:
        return True
    before = _BEFORE.search(text, max(0, span.start - 22), span.start)
    if before is None or before.span("word") in everyone:
        return False
    word, start = before["word"], before.start()
    if before["gap"] == ". ":
        return word.istitle() and fold(word) in grammar.words["titles"]
    if not word.istitle():
        return False
    if fold(word) in grammar.words["titles"] or grammar.name(word, None):
        return True
    is_place = word_before(text, start) in grammar.words["locatives"]
    return not (is_place or starts_sentence(text, start))
