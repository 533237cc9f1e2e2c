"""Edits to a problem's text that keep its spans in place."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeVar

from harness.schema import Candidate, Item, Problem, Span
from harness.variants.refusals import Reason, Refusal

_Record = TypeVar("_Record", Item, Problem)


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
        old = self._old
        return Problem(old.lang, self.text, self.moved(old.slot), (one, two), old.language_file)

    def _moved(self, position: int) -> int:
        shift = 0
        for (start, end), new in self._edits:
            if end > position:
                break
            shift += len(new) - (end - start)
        return position + shift


def rebuilder(old: _Record, *changing: str) -> Callable[..., _Record]:
    """`dataclasses.replace` for several copies that differ in the same fields, but faster."""
    kept = {name: getattr(old, name) for name in old.__dataclass_fields__ if name not in changing}
    return partial(type(old), **kept)


class Stencil:
    """A problem with holes, for many rewrites of the same spans. A group's holes get one word."""

    def __init__(self, problem: Problem, groups: Sequence[Sequence[Span]]) -> None:
        self._rebuilt, text = rebuilder(problem, "text", "slot", "candidates"), problem.text
        holes = sorted((span, group) for group, spans in enumerate(groups) for span in spans)
        self._groups = [group for _, group in holes]
        starts = [0, *(span.end for span, _ in holes)]
        self._pieces = [""] * (2 * len(holes) + 1)
        self._pieces[:-1:2] = [
            text[at : span.start] for at, (span, _) in zip(starts, holes, strict=False)
        ]
        self._pieces[-1] = text[starts[-1] :]
        # Each edge is kept as a piece of the old text and a distance from that piece's start.
        self._edges = [
            (2 * (piece := bisect_right(starts, edge) - 1), edge - starts[piece])
            for span in (problem.slot, *(span for _, span in problem.candidates))
            for edge in span or ()
        ]

    def filled(self, words: Sequence[str], options: Sequence[str]) -> Problem:
        """The problem with these words and options. Both candidates must have had a span."""
        pieces = self._pieces
        pieces[1::2] = [words[group] for group in self._groups]
        starts = [0, *accumulate(map(len, pieces))]
        a, b, c, d, e, f = [starts[piece] + distance for piece, distance in self._edges]
        candidates = Candidate(options[0], Span(c, d)), Candidate(options[1], Span(e, f))
        return self._rebuilt(text="".join(pieces), slot=Span(a, b), candidates=candidates)


def with_slot(problem: Problem, word: str) -> Problem:
    """The problem with `word` in its slot. A candidate that reaches into it takes it whole."""
    slot, rewrite = problem.slot, Rewrite(problem, [Edit(problem.slot, word)])

    def moved(span: Span) -> Span:
        around = Span(min(span.start, slot.start), max(span.end, slot.end))
        return rewrite.moved(around if span.overlaps(slot) else span)

    return rewrite.problem(Candidate(text, at and moved(at)) for text, at in problem.candidates)
