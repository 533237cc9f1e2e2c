"""The variants of Hong and Bennett's robust accuracy: one switch and three renames."""

from dataclasses import replace
from typing import NamedTuple

from harness.schema import RENAMES, SWITCH, Item, Problem, Span
from harness.variants.grammars import grammar_of
from harness.variants.grammars.base import Grammar
from harness.variants.names import draw_names, with_names
from harness.variants.namesakes import check_namesakes
from harness.variants.nouns import switch_phrases
from harness.variants.people import Person, find_people
from harness.variants.refusals import Reason, Refusal


class Variants(NamedTuple):
    items: tuple[Item, ...]
    reason: str | None = None
    """Why there are none: a value of `Reason`."""


def make_variants(item: Item, seed: int) -> Variants:
    """The item's variants. Each candidate keeps its place in the text, so the answer stands."""
    try:
        problems = _problems(item, seed)
    except Refusal as refusal:
        return Variants((), refusal.reason.value)
    named = zip((SWITCH, *RENAMES), problems, strict=False)
    return Variants(tuple(replace(item, problem=problem, variant=name) for name, problem in named))


def _problems(item: Item, seed: int) -> list[Problem]:
    problem, grammar = item.problem, grammar_of(item.problem.lang)
    if item.switching == "never":
        raise Refusal(Reason.NOT_SWITCHABLE)
    if grammar.rules.grammar is None:
        raise Refusal(Reason.NO_LANGUAGE_FILE)
    spans = _spans(problem)
    try:
        people = find_people(problem, spans, grammar)
        check_namesakes(problem.text, people, grammar)
        switch = _switched(problem, people, grammar)
        # A name that does not decline can hide its role. Then the way back is refused.
        _switched(switch, find_people(switch, _spans(switch), grammar), grammar)
        casts = draw_names(problem, people, grammar, seed, len(RENAMES))
        return [switch, *(with_names(problem, people, names, grammar) for names in casts)]
    except Refusal as refusal:
        asked = item.switching == "always" and grammar.swaps_nouns
        if not asked or refusal.reason == Reason.GENDER_CLASH:
            raise
    return [switch_phrases(problem, spans, grammar)]


def _spans(problem: Problem) -> tuple[Span, Span]:
    one, two = (candidate.span for candidate in problem.candidates)
    if one is None or two is None:
        raise Refusal(Reason.NOT_IN_TEXT)
    if one.overlaps(two) or problem.slot.overlaps(one) or problem.slot.overlaps(two):
        raise Refusal(Reason.NESTED)
    return one, two


def _switched(problem: Problem, people: list[Person], grammar: Grammar) -> Problem:
    return with_names(problem, people, [person.name.text for person in reversed(people)], grammar)
