"""A problem with other names in it."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, repeat

from harness.content.hashing import digest
from harness.schema import BLANK, Candidate, Problem, Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.people import Person, are_peers, split_name
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Rewrite, Stencil
from harness.variants.titles import SURNAME
from harness.variants.words import lead, unaccented

Cast = tuple[str, ...]
"""A new name for each person."""


def with_names(
    problem: Problem, people: Sequence[Person], names: Sequence[str], grammar: Grammar
) -> Problem:
    """Give each person a name, in every mention, in the form that its place calls for."""
    text, edits = problem.text, []
    for person, name in zip(people, names, strict=True):
        for span in person.mentions:
            form = grammar.respell(text, span, person.name, name)
            if form is None:
                raise Refusal(Reason.UNCLEAR_FORM)
            edits += grammar.edits(text, span, form)
    rewrite = Rewrite(problem, edits)
    options = [option for option, _ in problem.candidates]
    for person, name in zip(people, names, strict=True):
        before, old, after = split_name(options[person.place], grammar)
        if problem.pronoun == BLANK:
            new = _in_blank(problem, old, person, name, grammar)
        elif old == person.span.of(text):
            new = rewrite.moved(person.span).of(rewrite.text)
        else:
            new = name
        options[person.place] = before + new + after
    spans = (span and rewrite.moved(span) for _, span in problem.candidates)
    return rewrite.problem(map(Candidate, options, spans))


def takes_any_names(problem: Problem, people: Sequence[Person], grammar: Grammar) -> bool:
    """Whether names can simply be pasted in, so that no rule need be asked about each of them."""
    spans = [problem.slot]
    for person in people:
        spans += person.mentions
    return all(map(grammar.takes_any_name, repeat(problem.text), spans))


def pasted(
    problem: Problem, people: Sequence[Person], casts: Sequence[Cast], grammar: Grammar
) -> list[Problem]:
    """`with_names` for each cast, several times faster, where `takes_any_names` holds."""
    stencil = Stencil(problem, [person.mentions for person in people])
    (one, _), (two, _) = problem.candidates
    places = tuple([person.place for person in people])
    return [stencil.filled(names, _options(one, two, places, names, grammar)) for names in casts]


@lru_cache(maxsize=2**14)
def _options(
    one: str, two: str, places: tuple[int, ...], names: Cast, grammar: Grammar
) -> list[str]:
    options = [one, two]
    for place, name in zip(places, names, strict=True):
        before, _, after = split_name(options[place], grammar)
        options[place] = before + name + after
    return options


def draw_names(
    problem: Problem, people: Sequence[Person], grammar: Grammar, seed: int, count: int, easy: bool
) -> list[Cast]:
    """`count` casts of new names. Only the old names seed the draw, so twins get the same.

    `easy` says that `takes_any_names` holds.
    """
    text, peers = unaccented(problem.text), are_peers(people, grammar)
    old = tuple([person.name for person in people])
    if easy and peers:
        # Here a name has one form, and is passed over only if the text has that.
        casts, spellings = _first_choices(old, grammar, seed, count)
        if not any(map(text.__contains__, spellings)):
            return casts

    def usable(place: int, names: Iterator[str], taken: set[str]) -> Iterator[str]:
        person = people[place]
        names = (name for name in names if not _is_in(text, name, person, grammar))
        if not peers:
            names = _strangers(names, " ".join([text, *taken]), person, grammar)
        return names if easy else _fitting(names, problem, person, grammar)

    return _draw(old, grammar, seed, count, usable)


@lru_cache(maxsize=8192)
def _first_choices(
    old: tuple[Name, ...], grammar: Grammar, seed: int, count: int
) -> tuple[list[Cast], list[str]]:
    """The draw if every name is usable, and its names without their accents."""
    casts = _draw(old, grammar, seed, count, lambda place, names, taken: names)
    return casts, [unaccented(name) for cast in casts for name in cast]


def _draw(
    old: tuple[Name, ...],
    grammar: Grammar,
    seed: int,
    count: int,
    usable: Callable[[int, Iterator[str], set[str]], Iterator[str]],
) -> list[Cast]:
    order = sorted(range(len(old)), key=old.__getitem__)
    drawn: list[list[str]] = [[] for _ in old]
    taken: set[str] = set()
    for place, pool in zip(order, _pools(tuple(sorted(old)), grammar, seed), strict=True):
        if not pool:
            raise Refusal(Reason.UNKNOWN_GENDER)
        free = (name for name in pool if name not in taken)
        drawn[place] = list(islice(usable(place, free, taken), count))
        if len(drawn[place]) < count:
            raise Refusal(Reason.UNCLEAR_FORM)
        taken.update(drawn[place])
    return list(zip(*drawn, strict=True))


@lru_cache(maxsize=8192)
def _pools(names: tuple[Name, ...], grammar: Grammar, seed: int) -> list[list[str]]:
    """The new names for each old one, in the order in which they are tried."""
    draw = random.Random(digest(seed, [name.text for name in names]))
    # Only random() is promised to repeat across Python versions, so there is no shuffle.
    return [
        [new for tier in _tiers(name, grammar) for new in sorted(tier, key=lambda _: draw.random())]
        for name in names
    ]


def _tiers(name: Name, grammar: Grammar) -> list[list[str]]:
    if name.style == SURNAME:
        return [sorted(grammar.words["new_surnames"])]
    return [grammar.new_names(name), grammar.spare_names(name)]


def _is_in(text: str, name: str, person: Person, grammar: Grammar) -> bool:
    """Whether a text without accents has this name in any form."""
    name = unaccented(name)
    # No form of a name changes its first letter.
    if name[0] not in text:
        return False
    return bool(grammar.name_mentions(text, Name(name, person.name.gender, person.name.style)))


def _strangers(names: Iterable[str], text: str, person: Person, grammar: Grammar) -> Iterator[str]:
    """The names that nobody in the text could also go by: not 小陈 beside 陈老师."""
    for name in names:
        others = grammar.nicknames(person.name._replace(text=name))
        if not any(_is_in(text, other, person, grammar) for other in others):
            yield name


def _fitting(
    names: Iterable[str], problem: Problem, person: Person, grammar: Grammar
) -> Iterator[str]:
    """The names whose form is clear at every mention."""
    text = problem.text
    # A blank is filled verbatim, so after "qu'_" a new name must start like the old one.
    before = lead(text, problem.slot.start) if problem.pronoun == BLANK else ""
    linked = grammar.link(before, person.name.text)
    for name in names:
        forms = (grammar.respell(text, span, person.name, name) for span in person.mentions)
        if grammar.link(before, name) == linked and all(forms):
            yield name


def _in_blank(problem: Problem, option: str, person: Person, name: str, grammar: Grammar) -> str:
    """The new option for a blank, which has the blank's case, whatever its mention has."""
    start, end = problem.slot
    filled = problem.text[:start] + option + problem.text[end:]
    form = grammar.respell(filled, Span(start, start + len(option)), person.name, name)
    if form is None:
        raise Refusal(Reason.UNCLEAR_FORM)
    return form
