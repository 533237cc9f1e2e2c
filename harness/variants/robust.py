"""The variants of Hong and Bennett's robust accuracy: one switch and three renames."""

from dataclasses import replace
from typing import NamedTuple

from harness.schema import RENAMES, SWITCH, Item, Problem
from harness.variants.grammars import grammar_of
from harness.variants.names import draw_names, with_names
from harness.variants.nouns import switch_phrases
from harness.variants.people import find_people
from harness.variants.refusals import Reason, Refusal

VARIANTS_VERSION = "1"
"""Part of a run's signature. Raise it when a rule or a list changes any variant."""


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
    one, two = (candidate.span for candidate in problem.candidates)
    if item.switching == "never":
        raise Refusal(Reason.NOT_SWITCHABLE)
    if grammar.rules.grammar is None:
        raise Refusal(Reason.NO_LANGUAGE_FILE)
    if one is None or two is None:
        raise Refusal(Reason.NOT_IN_TEXT)
    if one.overlaps(two) or problem.slot.overlaps(one) or problem.slot.overlaps(two):
        raise Refusal(Reason.NESTED)
    try:
        people = find_people(problem, (one, two), grammar)
        switched = tuple(person.name.text for person in reversed(people))
        casts = [switched, *draw_names(problem.text, people, grammar, seed, len(RENAMES))]
        return [with_names(problem, people, names, grammar) for names in casts]
    except Refusal as refusal:
        asked = item.switching == "always" and grammar.swaps_nouns
        if not asked or refusal.reason == Reason.GENDER_CLASH:
            raise
    return [switch_phrases(problem, (one, two), grammar)]
