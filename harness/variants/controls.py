"""Inputs that lack what an answer needs (Elazar et al. 2021). Success on them is an artefact."""

import re
from dataclasses import replace

from harness.schema import CONTROLS, Candidate, Item, Problem, Span
from harness.variants.grammars import grammar_of
from harness.variants.rewriting import Edit, Rewrite
from harness.variants.words import occurrences, word_before

_PUNCTUATION = re.compile(r"[.,;:!?]+(?!\w)|[。，、；：！？]+")
_POSSESSIVE = re.compile(r"['’]s?(?!\w)")


def control_variants(item: Item) -> tuple[Item, ...]:
    """The item without its candidates, and the item cut down to the clause with the slot."""
    problems = _without_candidates(item.problem), _clause(item.problem)
    return tuple(
        replace(item, problem=problem, variant=name)
        for name, problem in zip(CONTROLS, problems, strict=True)
    )


def _without_candidates(problem: Problem) -> Problem:
    text, grammar = problem.text, grammar_of(problem.lang)
    removed: set[int] = set()
    for option, own in problem.candidates:
        noun = grammar.split_article(option)[1]
        # A name's other mentions have its capital: Bill goes, and the bill stays.
        others = [
            span
            for span in grammar.mentions(text, noun)
            if not (
                own and own.of(text).istitle() and noun.istitle() and text[span.start].islower()
            )
        ]
        for span in filter(None, [own, *others]):
            if noun[:1].islower():
                span = grammar.with_article(text, span)
            mark = _POSSESSIVE.match(text, span.end)
            removed.update(range(span.start, mark.end() if mark else span.end))
    removed.difference_update(range(*problem.slot))
    kept = ""  # The last character that stays, so that no space is doubled or left at the start.
    for position, character in enumerate(text):
        if character == " " and position - 1 in removed and kept in ("", " "):
            removed.add(position)
        elif position not in removed:
            if kept == " " and position - 1 in removed and _PUNCTUATION.match(text, position):
                removed.add(next(at for at in range(position - 1, -1, -1) if at not in removed))
            kept = character
    rewrite = Rewrite(problem, (Edit(Span(at, at + 1), "") for at in removed))
    return rewrite.problem((Candidate(option, None) for option, _ in problem.candidates))


def _clause(problem: Problem) -> Problem:
    """From the connective or punctuation before the slot to the next one after it."""
    text, slot = problem.text, problem.slot
    connectives = grammar_of(problem.lang).words["connectives"]
    cuts = {0, len(text), *(mark.end() for mark in _PUNCTUATION.finditer(text))}
    starts = (span.start for word in connectives for span in occurrences(text, word))
    # Two in a row are one connective: "and so", "потому что".
    cuts.update(start for start in starts if word_before(text, start) not in connectives)
    start = max(cut for cut in cuts if cut <= slot.start)
    end = min(cut for cut in cuts if cut >= slot.end)
    start = min(slot.start, end - len(text[start:end].lstrip()))
    end = max(slot.end, start + len(text[start:end].rstrip()))

    def moved(span: Span) -> Span:
        return Span(span.start - start, span.end - start)

    one, two = (
        Candidate(option, moved(span) if span and start <= span.start and span.end <= end else None)
        for option, span in problem.candidates
    )
    return Problem(problem.lang, text[start:end], moved(slot), (one, two))
