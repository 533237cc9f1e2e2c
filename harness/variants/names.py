"""A problem with other names in it."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from harness.content.hashing import digest
from harness.schema import BLANK, Candidate, Problem, Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.people import Person, split_name
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Rewrite
from harness.variants.words import lead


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
    candidates = []
    for candidate, person, name in zip(problem.candidates, people, names, strict=True):
        article, old, honorific = split_name(candidate.text, grammar)
        if problem.pronoun == BLANK:
            new = _in_blank(problem, old, person, name, grammar)
        elif old == person.span.of(text):
            new = rewrite.moved(person.span).of(rewrite.text)
        else:
            new = name
        candidates.append(Candidate(article + new + honorific, rewrite.moved(person.whole)))
    return rewrite.problem(candidates)


def draw_names(
    problem: Problem, people: Sequence[Person], grammar: Grammar, seed: int, count: int
) -> list[tuple[str, ...]]:
    """`count` casts of new names. Only the old names seed the draw, so twins get the same."""
    drawn: dict[str, list[str]] = {}
    ordered = sorted(people)
    pools = _pools(tuple(person.name for person in ordered), grammar, seed)
    for person, pool in zip(ordered, pools, strict=True):
        if not pool:
            raise Refusal(Reason.UNKNOWN_GENDER)
        taken = {name for names in drawn.values() for name in names}
        free = [name for name in pool if name not in taken]
        drawn[person.name.text] = list(islice(_fitting(free, problem, person, grammar), count))
        if len(drawn[person.name.text]) < count:
            raise Refusal(Reason.UNCLEAR_FORM)
    return list(zip(*(drawn[person.name.text] for person in people), strict=True))


@lru_cache(maxsize=4096)
def _pools(names: tuple[Name, ...], grammar: Grammar, seed: int) -> list[list[str]]:
    """The new names for each old one, in the order in which they are tried."""
    draw = random.Random(digest(seed, [name.text for name in names]))
    # Only random() is promised to repeat across Python versions, so there is no shuffle.
    return [
        [
            new
            for tier in (grammar.new_names(name), grammar.spare_names(name))
            for new in sorted(tier, key=lambda _: draw.random())
        ]
        for name in names
    ]


def _fitting(names: list[str], problem: Problem, person: Person, grammar: Grammar) -> Iterator[str]:
    """The names that the text does not have yet, and whose form is clear at every mention."""
    text = problem.text
    # A blank is filled verbatim, so after "qu'_" a new name must start like the old one.
    before = lead(text, problem.slot.start) if problem.pronoun == BLANK else ""
    linked = grammar.link(before, person.name.text)
    for name in names:
        in_use = grammar.name_mentions(text, person.name._replace(text=name))
        forms = (grammar.respell(text, span, person.name, name) for span in person.mentions)
        if not in_use and grammar.link(before, name) == linked and all(forms):
            yield name


def _in_blank(problem: Problem, option: str, person: Person, name: str, grammar: Grammar) -> str:
    """The new option for a blank, which has the blank's case, whatever its mention has."""
    start, end = problem.slot
    filled = problem.text[:start] + option + problem.text[end:]
    form = grammar.respell(filled, Span(start, start + len(option)), person.name, name)
    if form is None:
        raise Refusal(Reason.UNCLEAR_FORM)
    return form
