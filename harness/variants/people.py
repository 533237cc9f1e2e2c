"""The people that a problem's candidates name, and whether their names can safely be changed."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from harness.normalising import is_unspaced
from harness.schema import BLANK, Problem, Span
from harness.variants.filling import pronoun_span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.language import Gender
from harness.variants.mentions import outside
from harness.variants.refusals import Reason, Refusal
from harness.variants.roles import is_role
from harness.variants.titles import split_title, title_before, titled_name
from harness.variants.words import (
    fold,
    lead,
    looks_like_name,
    occurrences,
    starts_sentence,
    unaccented,
    word_before,
)

_BEFORE = re.compile(r"(?<!\w)(?P<word>[^\W\d_]{2,20})(?P<gap>\. |[ -])\Z")
_AFTER = re.compile(r"[ -](?![a-z])(?P<word>[^\W\d_]{2,})")


class Person(NamedTuple):
    name: Name
    place: int
    """Which candidate this is: 0 or 1."""
    span: Span
    """The candidate's span, without an article, a title or an honorific."""
    mentions: list[Span]
    title: str = ""


class _Named(NamedTuple):
    name: Name
    span: Span
    title: str


def find_people(problem: Problem, wholes: tuple[Span, Span], grammar: Grammar) -> list[Person]:
    """The person behind each candidate, or behind the one beside a role. Else a `Refusal`."""
    text, people = problem.text, []
    named = _names(problem, wholes, grammar)
    found: list[list[Span]] = [[], []]
    for place, each in named.items():
        found[place] = _mentions(text, each.name, grammar)
    for place, (name, span, title) in named.items():
        rivals = found[1 - place]
        mentions = outside(found[place], rivals)
        if span not in mentions or not set(mentions).isdisjoint(rivals):
            raise Refusal(Reason.UNCLEAR_FORM)
        for mention in mentions:
            if mention.overlaps(wholes[1 - place]):
                raise Refusal(Reason.NESTED)
        people.append(Person(name, place, span, mentions, title))
    check_whole(text, people, grammar)
    return people


def check_whole(text: str, people: Sequence[Person], grammar: Grammar) -> None:
    """Refuse a name that is only a part of someone's name."""
    everyone = {span for person in people for span in person.mentions}
    for person in people:
        for span in person.mentions:
            if _is_extended(text, span, person, everyone, grammar):
                raise Refusal(Reason.LONGER_NAME)


def are_peers(people: Sequence[Person], grammar: Grammar) -> bool:
    """Whether there are two, and neither has a role or a title that the other lacks."""
    if len(people) == 1:
        return False
    one, two = people
    return one.title == two.title and grammar.are_peers(one.name, two.name)


@lru_cache(maxsize=2**14)  # A set has few names, and each variant asks again.
def split_name(phrase: str, grammar: Grammar) -> tuple[str, str, str]:
    """An article and a title, the name, and an honorific. Only the name ever changes."""
    article, rest = grammar.split_article(phrase) if grammar.names_take_articles else ("", phrase)
    title, rest = split_title(rest, grammar)
    honorific = next((word for word in grammar.words["honorifics"] if rest.endswith(word)), "")
    return article + title, rest.removesuffix(honorific), honorific


def slot_pronoun(problem: Problem) -> str:
    """The listed pronoun in the slot, folded. Empty for a `_` or another word."""
    span = None if problem.pronoun == BLANK else pronoun_span(problem)
    return fold(span.of(problem.text)) if span else ""


def _names(problem: Problem, wholes: tuple[Span, Span], grammar: Grammar) -> dict[int, _Named]:
    """The named candidates by their place, with the gender that they share, if anything tells."""
    pronoun = slot_pronoun(problem)
    if problem.pronoun != BLANK and grammar.rules.pronouns.get(pronoun, "other") == "other":
        raise Refusal(Reason.NOT_NAMES)
    gender = grammar.rules.gender_of(pronoun) if pronoun else None
    named, others, genders, titled = {}, [], {gender}, False
    for place, whole in enumerate(wholes):
        if found := _named(problem.text, problem.candidates[place].text, whole, gender, grammar):
            named[place], titled = found, titled or bool(found.title)
            genders.add(found.name.gender)
        else:
            others.append(place)
    if not named or (others and not is_role(problem, others[0], grammar)):
        words = (split_name(problem.candidates[place].text, grammar)[1] for place in others)
        raise Refusal(Reason.UNLISTED if all(map(looks_like_name, words)) else Reason.NOT_NAMES)
    genders.discard(None)
    if len(genders) > 1:
        raise Refusal(Reason.GENDER_CLASH)
    if others or titled:
        return {at: _alone(problem, each, gender, grammar) for at, each in named.items()}
    shared = genders.pop() if genders else _only(_genders_of_pronouns(problem.text, grammar))
    return {0: _of_gender(named[0], shared), 1: _of_gender(named[1], shared)}


def _named(
    text: str, option: str, whole: Span, gender: Gender | None, grammar: Grammar
) -> _Named | None:
    if not (reading := _reading(option, text[whole.start : whole.end], gender, grammar)):
        return None
    before, word, after, bare = reading
    span = Span(whole.start + before, whole.end - after) if before or after else whole
    if title := title_before(text, span.start, grammar):
        name = titled_name(word, title, gender, grammar)
        is_own = span.start - len(title) > whole.start
        # In "his doctor Nelson" and "would miss Ann", the word need not be a title.
        is_sure = is_own or not lead(text, span.start).islower() or not (bare and bare.gender)
        if name and is_sure:
            return _Named(name, span, title)
        if is_own:
            return None
    return _Named(bare, span, "") if bare else None


@lru_cache(maxsize=2**14)
def _reading(
    option: str, mention: str, gender: Gender | None, grammar: Grammar
) -> tuple[int, str, int, Name | None] | None:
    """How much of the mention comes before its name, the name, how much after, and its listing."""
    word = split_name(option, grammar)[1]
    # Most candidates are nouns, and leave here.
    if word[:1].islower():
        return None
    before, written, after = split_name(mention, grammar)
    if unaccented(written) == unaccented(word):
        word = written
    return len(before), word, len(after), grammar.name(word, gender)


def _alone(problem: Problem, named: _Named, gender: Gender | None, grammar: Grammar) -> _Named:
    """Beside a role or a title, the other candidate says nothing about this one."""
    name, words = named.name, grammar.words
    # Where nouns have no gender, "he" and "she" show that the candidates are people.
    is_personal = gender is not None and grammar.swaps_nouns
    may_be_a_thing = name.text in words["word_names"] or name.text in words["place_names"]
    if may_be_a_thing and not (is_personal or named.title):
        raise Refusal(Reason.NAMESAKE)
    if name.gender or not (is_personal or named.title):
        return named
    # In "Sam asked her boss, as he knew", the pronoun is not of Sam's gender.
    is_sure = _genders_of_pronouns(problem.text, grammar) == {gender}
    return _of_gender(named, gender if is_sure else None)


def _of_gender(named: _Named, gender: Gender | None) -> _Named:
    if named.name.gender == gender:
        return named
    return named._replace(name=named.name._replace(gender=gender))


def _only(genders: set[Gender]) -> Gender | None:
    return genders.pop() if len(genders) == 1 else None


def _genders_of_pronouns(text: str, grammar: Grammar) -> set[Gender]:
    pronouns = grammar.rules.pronouns.keys() - grammar.words["articles"]
    found = {span: pronoun for pronoun in pronouns for span in occurrences(text, pronoun)}
    # Of 彼 and 彼女 at one place, the longer is meant.
    longest = {span.start: found[span] for span in sorted(found)}
    return set(filter(None, map(grammar.rules.gender_of, longest.values())))


def _mentions(text: str, name: Name, grammar: Grammar) -> list[Span]:
    found = grammar.name_mentions(text, name)
    return [span for span in found if grammar.is_name_at(text, span, name.text) is not False]


def _is_extended(
    text: str, span: Span, person: Person, everyone: set[Span], grammar: Grammar
) -> bool:
    """Whether a surname, a second given name or a title that cannot stay goes with a mention."""
    if is_unspaced(person.name.text):
        return grammar.runs_on(text, span)
    after = _AFTER.match(text, span.end)
    is_other = after and after["word"].istitle() and after.span("word") not in everyone
    if after and is_other and grammar.may_be_surname(after["word"]):
        return True
    if person.title and title_before(text, span.start, grammar):
        return False
    nearest = max(0, span.start - 22)
    before = (
        None if text[nearest : span.start].islower() else _BEFORE.search(text, nearest, span.start)
    )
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
