"""Edits to a problem's text that keep its spans in place."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.schema import Candidate, Problem, Span
from harness.variants.refusals import Reason, Refusal


class Edit(NamedTuple):
    span: Span
    text: str


class Rewrite:
    """A problem's text after some edits. Those that overlap, or cut the slot, are refused."""

    def __init__(self, problem: Problem, edits: Iterable[Edit]) -> None:
        self._old, self._edits, text = problem, sorted(edits), problem.text
        spans = [edit.span for edit in self._edits]
        spans = sorted(spans + [problem.slot] * (problem.slot not in spans))
        if any(map(Span.overlaps, spans, spans[1:])):
            raise Refusal(Reason.NESTED)
        pieces, position = [], 0
        for span, new in self._edits:
            pieces += [text[position : span.start], new]
            position = span.end
        self.text = "".join(pieces) + text[position:]

    def moved(self, span: Span) -> Span:
        """Where a span of the old text lies now. Its ends must not be inside an edit."""
        return Span(self._moved(span.start), self._moved(span.end))

    def problem(self, candidates: Iterable[Candidate]) -> Problem:
        one, two = candidates
        return Problem(self._old.lang, self.text, self.moved(self._old.slot), (one, two))

    def _moved(self, position: int) -> int:
        shift = 0
        for (start, end), new in self._edits:
            if end > position:
                break
            shift += len(new) - (end - start)
        return position + shift


def with_slot(problem: Problem, word: str) -> Problem:
    """The problem with `word` in its slot. A candidate that reaches into it takes it whole."""
    slot, rewrite = problem.slot, Rewrite(problem, [Edit(problem.slot, word)])

    def moved(span: Span) -> Span:
        around = Span(min(span.start, slot.start), max(span.end, slot.end))
        return rewrite.moved(around if span.overlaps(slot) else span)

    return rewrite.problem(Candidate(text, at and moved(at)) for text, at in problem.candidates)
