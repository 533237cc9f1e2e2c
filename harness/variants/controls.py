"""Inputs that lack what an answer needs (Elazar et al. 2021). Success on them is an artefact."""

import re
from collections.abc import Iterable
from dataclasses import replace

from harness.schema import CONTROLS, Candidate, Item, Problem, Span
from harness.variants.grammars import grammar_for
from harness.variants.rewriting import Edit, Rewrite
from harness.variants.words import occurrences

_PUNCTUATION = re.compile(r"(?!(?<=\d)[.,]\d)[.,;?!。，、；？！।،؟]+[”»」』)）]*")
_SPACES = re.compile(r"\s*")


def control_variants(item: Item) -> tuple[Item, ...]:
    """The item without its candidates, and the item from the slot's clause on."""
    problems = _without(item.problem, _all_mentions(item.problem)), _partial(item.problem)
    return tuple(
        replace(item, problem=problem, variant=name)
        for name, problem in zip(CONTROLS, problems, strict=True)
    )


def _all_mentions(problem: Problem) -> list[Span]:
    return [span for candidate in problem.candidates for span in _mentions(problem, candidate)]


def _mentions(problem: Problem, candidate: Candidate) -> list[Span]:
    """Every mention. An article is part of it only if the option has one."""
    text, grammar, (option, own) = problem.text, grammar_for(problem), candidate
    article, noun = grammar.split_article(option)
    # A name's other mentions have its capital: Bill goes, and the bill stays.
    is_name = own and own.of(text).istitle() and noun.istitle()
    found = [
        grammar.with_article(text, span) if article else span
        for span in grammar.mentions(text, noun)
        if not (is_name and text[span.start].islower())
    ]
    if own or found:
        return [grammar.with_ending(text, span) for span in filter(None, (own, *found))]
    # The text may have it inside a word: shirts, Kevins.
    return [Span(*part.span()) for part in re.finditer(re.escape(noun), text)]


def _partial(problem: Problem) -> Problem:
    words = grammar_for(problem).words
    # Elazar et al.'s few markers can leave the whole problem standing. Then more has to go.
    for markers in (words["discourse_markers"], words["connectives"]):
        problem = _from_last(markers, problem)
        if not all(span for _, span in problem.candidates):
            return problem
    stop = _PUNCTUATION.search(problem.text, problem.slot.end)
    deciding = Span(problem.slot.start, stop.start() if stop else len(problem.text))
    return _without(problem, (at for at in _all_mentions(problem) if not at.overlaps(deciding)))


def _from_last(markers: Iterable[str], problem: Problem) -> Problem:
    """The text after the last marker or punctuation mark that comes before the slot."""
    text = problem.text
    ends = [mark.end() for mark in _PUNCTUATION.finditer(text)]
    ends += (span.end for word in markers for span in occurrences(text, word.replace("_", " ")))
    start = max((end for end in ends if end <= problem.slot.start), default=0)
    return _without(problem, [Span(0, start)])


def _without(problem: Problem, spans: Iterable[Span]) -> Problem:
    """Delete the spans, but not the slot, and leave no doubled or leading space."""
    text, slot = problem.text, problem.slot
    sides = Span(0, slot.start), Span(slot.end, len(text))
    parts = (Span(max(s.start, side.start), min(s.end, side.end)) for s in spans for side in sides)
    gaps: list[Span] = []
    for start, end in sorted(part for part in parts if part.start < part.end):
        if gaps and start <= gaps[-1].end:
            start, end = gaps[-1].start, max(end, gaps.pop().end)
        if not text[start - 1 : start].strip() and (spaces := _SPACES.match(text, end)):
            end = spaces.end() if end > slot.start else min(spaces.end(), slot.start)
        gaps.append(Span(start, end))
    rewrite = Rewrite(problem, (Edit(gap, "") for gap in gaps))

    def kept(span: Span | None) -> Span | None:
        return rewrite.moved(span) if span and not any(map(span.overlaps, gaps)) else None

    return rewrite.problem(Candidate(option, kept(span)) for option, span in problem.candidates)
