"""Texts in which a name's spelling and its bearer part ways, so that no swap of words is safe."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from harness.normalising import is_unspaced
from harness.schema import Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.mentions import outside
from harness.variants.people import Person
from harness.variants.refusals import Reason, Refusal
from harness.variants.words import occurrences, unaccented, word_before

# The word's start is checked after its first letter, because that rules out most places sooner.
_CAPITALISED = re.compile(r"[^ a-zа-я\W\d_](?<!\w.)\w+")
_QUOTATION = re.compile(r'"[^"]*"|[“«][^“”«»]*[”»]')
_ADDRESS = re.compile(r"(?:, |\A. ?)(\w+)(?=,| ?[.!?]| ?.\Z)")


def check_namesakes(text: str, people: Sequence[Person], grammar: Grammar) -> None:
    """Refuse a text where a mention may not be the person, or the person has another name."""
    # A mention may run on into a genitive ending, as in the Swedish Giovannis.
    starts = {span.start for person in people for span in person.mentions}
    others = {word[0] for word in _CAPITALISED.finditer(text) if word.start() not in starts}
    for person in people:
        if grammar.is_derived(text, person.name):
            raise Refusal(Reason.UNCLEAR_FORM)
        for span in person.mentions if len(person.mentions) > 1 else ():
            if _is_doubtful(text, span, person, grammar):
                raise Refusal(Reason.NAMESAKE)
        if _has_other_name(text, person.name, others, people, grammar):
            raise Refusal(Reason.OTHER_NAME)
    # Someone who is spoken to by a third name is likely to be one of the two.
    for quote in _QUOTATION.findall(text) if others else ():
        if any(word in others and grammar.name(word, None) for word in _ADDRESS.findall(quote)):
            raise Refusal(Reason.OTHER_NAME)


def _is_doubtful(text: str, span: Span, person: Person, grammar: Grammar) -> bool:
    name, words = person.name.text, grammar.words
    before = word_before(text, span.start)
    is_place = before in words["place_prepositions" if name in words["place_names"] else "inside"]
    if is_place and not text.startswith(("'s", "’s"), span.end):
        return True
    return span != person.span and not grammar.is_name_at(text, span, name)


def _has_other_name(
    text: str, name: Name, others: Collection[str], people: Sequence[Person], grammar: Grammar
) -> bool:
    """`others` are the capitalised words that are not among the mentions of the `people`."""
    if is_unspaced(name.text):
        mentions = {span for person in people for span in person.mentions}
        nicknames = grammar.nicknames(name) - {name.text}
        found = [span for nickname in nicknames for span in occurrences(text, nickname)]
        return any(span not in mentions for span in outside(found, list(mentions)))
    return bool(others) and any(_is_other_name(word, name, grammar) for word in others)


@lru_cache(maxsize=2**14)  # Few words start most sentences.
def _is_other_name(word: str, name: Name, grammar: Grammar) -> bool:
    is_respelt = unaccented(word) == unaccented(name.text)
    return word != name.text and (is_respelt or grammar.is_pet_name(word, name))
