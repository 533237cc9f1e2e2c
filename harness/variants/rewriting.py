"""Edits to a problem's text that keep its spans in place."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.schema import Candidate, Problem, Span


class Edit(NamedTuple):
    span: Span
    text: str


class Rewrite:
    """The result of edits that do not overlap."""

    def __init__(self, text: str, edits: Iterable[Edit]) -> None:
        self._edits = sorted(edits)
        pieces, position = [], 0
        for span, new in self._edits:
            pieces += [text[position : span.start], new]
            position = span.end
        self.text = "".join(pieces) + text[position:]

    def moved(self, span: Span) -> Span:
        """Where a span of the old text lies now. Its ends must not be inside an edit."""
        return Span(*map(self._moved, span))

    def problem(self, old: Problem, candidates: Iterable[Candidate]) -> Problem:
        one, two = candidates
        return Problem(old.lang, self.text, self.moved(old.slot), (one, two))

    def _moved(self, position: int) -> int:
        earlier = (edit for edit in self._edits if edit.span.end <= position)
        return position + sum(len(new) - (end - start) for (start, end), new in earlier)
