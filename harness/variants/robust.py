"""The variants of Hong and Bennett's robust accuracy: one switch and three renames."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from harness.frozen import replacer
from harness.schema import RENAMES, SWITCH, Item, Problem, Span
from harness.variants.agreeing import switch_agreeing
from harness.variants.grammars import grammar_for
from harness.variants.grammars.base import Grammar
from harness.variants.names import Cast, draw_names, pasted, takes_any_names, with_names
from harness.variants.namesakes import check_namesakes
from harness.variants.nouns import switch_phrases
from harness.variants.people import Person, are_peers, find_people
from harness.variants.refusals import Reason, Refusal

_as_variant = replacer(Item, "problem", "variant")


class Variants(NamedTuple):
    items: tuple[Item, ...]
    reason: str | None = None
    """Why there are none: a value of `Reason`."""


def make_variants(item: Item, seed: int) -> Variants:
    """The item's variants. Each candidate keeps its place in the text, so the answer stands."""
    try:
        problems = _problems(item, seed)
    except Refusal as refusal:
        return Variants((), str(refusal.reason))
    return Variants(tuple([_as_variant(item, p, name) for name, p in problems.items()]))


def _problems(item: Item, seed: int) -> dict[str, Problem]:
    problem, grammar = item.problem, grammar_for(item.problem)
    if item.switching == "never":
        raise Refusal(Reason.NOT_SWITCHABLE)
    if grammar.rules.grammar is None:
        raise Refusal(Reason.NO_LANGUAGE_FILE)
    spans = _spans(problem)
    switch = _other_switch(grammar) if item.switching == "always" else None
    try:
        problems = _with_other_names(problem, spans, grammar, seed)
    except Refusal as refusal:
        if switch is None or refusal.reason == Reason.GENDER_CLASH:
            raise
        return {SWITCH: switch(problem, spans, grammar)}
    if switch and SWITCH not in problems:
        with suppress(Refusal):
            return {SWITCH: switch(problem, spans, grammar)}
    return problems


def _other_switch(grammar: Grammar) -> Callable[..., Problem] | None:
    """The language's switch for candidates that are not two listed names, if it has one."""
    if grammar.swaps_nouns:
        return switch_phrases
    return switch_agreeing if "masculine_nouns" in grammar.words else None


def _with_other_names(
    problem: Problem, spans: tuple[Span, Span], grammar: Grammar, seed: int
) -> dict[str, Problem]:
    """The renames, after a switch if the two can trade names."""
    people = find_people(problem, spans, grammar)
    check_namesakes(problem.text, people, grammar)
    easy = takes_any_names(problem, people, grammar)
    casts = draw_names(problem, people, grammar, seed, len(RENAMES), easy)
    peers = are_peers(people, grammar)
    # A name that is also a word may be read as one in its new place, so its switch is checked.
    if easy and peers and grammar.words["word_names"].isdisjoint(traded := _traded(people)):
        problems = pasted(problem, people, [traded, *casts], grammar)
        return dict(zip((SWITCH, *RENAMES), problems, strict=True))
    switch = _checked_switch(problem, people, grammar) if peers else None
    if easy:
        renames = pasted(problem, people, casts, grammar)
    else:
        renames = [with_names(problem, people, names, grammar) for names in casts]
    return ({SWITCH: switch} if switch else {}) | dict(zip(RENAMES, renames, strict=True))


def _checked_switch(problem: Problem, people: list[Person], grammar: Grammar) -> Problem | None:
    try:
        switch = with_names(problem, people, _traded(people), grammar)
        # A name that does not decline can hide its role. Then the way back is refused.
        people = find_people(switch, _spans(switch), grammar)
        with_names(switch, people, _traded(people), grammar)
    except Refusal:
        return None
    return switch


def _traded(people: list[Person]) -> Cast:
    one, two = people
    return two.name.text, one.name.text


def _spans(problem: Problem) -> tuple[Span, Span]:
    (_, one), (_, two) = problem.candidates
    if one is None or two is None:
        raise Refusal(Reason.NOT_IN_TEXT)
    if one.overlaps(two) or problem.slot.overlaps(one) or problem.slot.overlaps(two):
        raise Refusal(Reason.NESTED)
    return one, two
