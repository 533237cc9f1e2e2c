"""The switch of French or Portuguese candidates that are not both listed names.

Two phrases of one gender and number can trade places with every verb, adjective and pronoun
still agreeing. Only the determiner and the preposition before each may have to change.
"""

from typing import NamedTuple

from harness.schema import Candidate, Problem, Span
from harness.variants.grammars.base import Name
from harness.variants.grammars.capitals import mid_sentence
from harness.variants.grammars.romance import Romance
from harness.variants.grammars.romance_phrases import Opening, Phrases
from harness.variants.language import Gender
from harness.variants.mentions import outside
from harness.variants.namesakes import check_namesakes
from harness.variants.people import Person, check_whole, slot_pronoun
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Edit, Rewrite
from harness.variants.words import fold, occurrences, word_after, word_before


class _Phrase(NamedTuple):
    option: str
    noun: str
    """The option without its determiner, as it is written in mid-sentence."""
    determiner: str
    """The option's."""
    span: Span
    mentions: dict[Span, Opening]

    @property
    def is_name(self) -> bool:
        return self.noun[0].isupper()


def switch_agreeing(problem: Problem, wholes: tuple[Span, Span], grammar: Romance) -> Problem:
    """Swap every mention, or refuse if the two may differ in gender or number."""
    text, phrases = problem.text, Phrases(grammar)
    one, two = _read(problem, wholes, phrases)
    _check_names(text, (one, two), grammar)
    kinds = {_kind(problem, phrase, phrases) for phrase in (one, two)}
    if len(kinds) > 1:
        raise Refusal(Reason.GENDER_CLASH)
    gender, _ = kinds.pop()
    carried = _are_carried(one, two, phrases)
    edits = []
    for old, new in ((one, two), (two, one)):
        _check_whole_noun(text, old, new, phrases)
        for span, opening in old.mentions.items():
            if carried:
                determiner = _own_determiner(new, old, gender, phrases)
            else:
                determiner = phrases.full(opening.determiner, gender)
            written = phrases.written(text, opening, determiner, new.noun)
            edits.append(Edit(Span(opening.start, span.end), written))
    rewrite = Rewrite(problem, edits)
    candidates = []
    for old, new in ((one, two), (two, one)):
        end = rewrite.moved(old.span).end
        span = Span(end - len(new.noun), end)
        if new.determiner:
            span = phrases.with_determiner(rewrite.text, span)
        candidates.append(Candidate(new.option, span))
    return rewrite.problem(candidates)


def _read(problem: Problem, wholes: tuple[Span, Span], phrases: Phrases) -> list[_Phrase]:
    text = problem.text
    parts = [phrases.split(mid_sentence(problem, index, phrases.grammar)) for index in (0, 1)]
    found = [
        [at for at in occurrences(text, noun) if at.of(text)[0].isupper() or noun[0].islower()]
        for _, noun in parts
    ]
    read = []
    for index, (determiner, noun) in enumerate(parts):
        spans = outside(found[index], found[1 - index])
        own = next((span for span in spans if span.end == wholes[index].end), None)
        if own is None:
            raise Refusal(Reason.UNCLEAR_FORM)
        mentions = {span: phrases.opening(text, span, noun) for span in spans}
        read.append(_Phrase(problem.candidates[index].text, noun, determiner, own, mentions))
    # "le bus scolaire" may come back as "le bus", and "le chat" as "les chats".
    heads = {fold(word_after(each.noun, 0)).removesuffix("s") for each in read if not each.is_name}
    forms = (head + ending for head in heads for ending in ("", "s", "x", "es"))
    covered = {at for each in read for span in each.mentions for at in range(*span)}
    if any(span.start not in covered for form in forms for span in occurrences(text, form)):
        raise Refusal(Reason.UNCLEAR_FORM)
    return read


def _check_names(text: str, both: tuple[_Phrase, _Phrase], grammar: Romance) -> None:
    people = [
        Person(grammar.name(p.noun, None) or Name(p.noun, None, ""), place, p.span, [*p.mentions])
        for place, p in enumerate(both)
        if p.is_name
    ]
    check_whole(text, people, grammar)
    check_namesakes(text, people, grammar)
    for person in people:
        # A place chooses its own preposition: en France, au Canada, à Paris.
        before = {word_before(text, span.start) for span in person.mentions}
        if not before.isdisjoint(grammar.words["inside"]):
            raise Refusal(Reason.UNCLEAR_FORM)


def _kind(problem: Problem, phrase: _Phrase, phrases: Phrases) -> tuple[Gender, bool]:
    """A phrase's gender, and whether it is plural."""
    determiners = {phrase.determiner, *(each.determiner for each in phrase.mentions.values())}
    determiners -= {""}
    genders = {phrases.gender_shown(determiner, phrase.noun) for determiner in determiners}
    if phrase.is_name:
        listed = phrases.grammar.name(phrase.noun, None)
        genders.add(listed.gender if listed else phrases.gender_of_surname(phrase.noun))
        if genders == {None} and slot_pronoun(problem) in phrases.grammar.words["subjects"]:
            genders.add(phrases.grammar.rules.gender_of(slot_pronoun(problem)))
    elif genders <= {None}:
        genders.add(phrases.gender_of_noun(phrase.noun))
    known = set(filter(None, genders))
    numbers = set(map(phrases.is_plural, determiners)) or {False}
    if not known:
        raise Refusal(Reason.UNKNOWN_GENDER)
    if len(known) > 1 or len(numbers) > 1:
        raise Refusal(Reason.UNCLEAR_FORM)
    return known.pop(), numbers.pop()


def _are_carried(one: _Phrase, two: _Phrase, phrases: Phrases) -> bool:
    """Whether each determiner moves with its noun: "son fils" must not become "son homme"."""
    if one.is_name and two.is_name:
        # le Canada, but Cuba
        if len({bool(each.determiner) for p in (one, two) for each in p.mentions.values()}) > 1:
            raise Refusal(Reason.UNCLEAR_FORM)
        return False
    owned = [
        any(phrases.is_possessive(each.determiner) for each in phrase.mentions.values())
        for phrase in (one, two)
    ]
    return one.is_name or two.is_name or owned[0] != owned[1]


def _own_determiner(new: _Phrase, old: _Phrase, gender: Gender, phrases: Phrases) -> str:
    """The determiner that `new` brings to each mention of `old`."""
    openings = [*new.mentions.values(), *old.mentions.values()]
    determiner, *others = {phrases.full(each.determiner, gender) for each in new.mentions.values()}
    # "un homme" cannot be said twice of one man.
    repeats = phrases.is_indefinite(determiner) and len(old.mentions) > 1
    if others or repeats or not all(each.movable for each in openings):
        raise Refusal(Reason.UNCLEAR_FORM)
    # An option "filho" is "o filho", whoever "seu filho" belonged to.
    if phrases.is_possessive(determiner) and not phrases.is_possessive(new.determiner):
        return phrases.definite(determiner)
    return determiner


def _check_whole_noun(text: str, old: _Phrase, new: _Phrase, phrases: Phrases) -> None:
    """Refuse a noun that has no determiner, or would leave behind a part of its phrase."""
    if old.is_name:
        return
    for span, opening in old.mentions.items():
        ends = phrases.ends_phrase(text, span, opening)
        if not opening.determiner or ends is False or (new.is_name and not ends):
            raise Refusal(Reason.UNCLEAR_FORM)
