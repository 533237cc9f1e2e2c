"""Edits to a problem's text that keep its spans in place."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.schema import Span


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
        start, end = (
            position
            + sum(
                len(new) - (old.end - old.start) for old, new in self._edits if old.end <= position
            )
            for position in span
        )
        return Span(start, end)
