"""Edits to a problem's text that keep its spans in place."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import add, itemgetter, sub
from typing import NamedTuple

from harness.frozen import builder
from harness.schema import Candidate, Problem, Span
from harness.variants.refusals import Reason, Refusal
from harness.variants.words import span_at

_new_problem = builder(Problem)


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
        return _new_problem(
            old.lang, self.text, self.moved(old.slot), (one, two), old.language_file
        )

    def _moved(self, position: int) -> int:
        shift = 0
        for (start, end), new in self._edits:
            if end > position:
                break
            shift += len(new) - (end - start)
        return position + shift


class Stencil:
    """A problem with holes, for many rewrites of the same spans. A group's holes get one word."""

    def __init__(self, problem: Problem, groups: Sequence[Sequence[Span]]) -> None:
        self._old, text = problem, problem.text
        holes = sorted([(span, group) for group, spans in enumerate(groups) for span in spans])
        self._groups, self._pieces, starts = list[int](), list[str](), [0]
        for (start, end), group in holes:
            self._groups.append(group)
            self._pieces += text[starts[-1] : start], ""
            starts.append(end)
        self._pieces.append(text[starts[-1] :])
        # Each edge is kept as a piece of the old text and a distance from that piece's start.
        (_, one), (_, two) = problem.candidates
        assert one is not None
        assert two is not None
        edges = (*problem.slot, *one, *two)
        places = [bisect_right(starts, edge) - 1 for edge in edges]
        self._distances = list(map(sub, edges, itemgetter(*places)(starts)))
        self._starts_among = itemgetter(*[2 * place for place in places])

    def filled(self, words: Sequence[str], options: Sequence[str]) -> Problem:
        """The problem with these words and options."""
        old, pieces = self._old, self._pieces
        pieces[1::2] = [words[group] for group in self._groups]
        starts = self._starts_among([0, *accumulate(map(len, pieces))])
        a, b, c, d, e, f = map(add, starts, self._distances)
        candidates = _candidate(options[0], c, d), _candidate(options[1], e, f)
        return _new_problem(old.lang, "".join(pieces), span_at(a, b), candidates, old.language_file)


@lru_cache(maxsize=2**14)  # Few names stand in few places, and sharing saves time and memory.
def _candidate(text: str, start: int, end: int) -> Candidate:
    return Candidate(text, span_at(start, end))


def with_slot(problem: Problem, word: str) -> Problem:
    """The problem with `word` in its slot. A candidate that reaches into it takes it whole."""
    slot, rewrite = problem.slot, Rewrite(problem, [Edit(problem.slot, word)])

    def moved(span: Span) -> Span:
        around = Span(min(span.start, slot.start), max(span.end, slot.end))
        return rewrite.moved(around if span.overlaps(slot) else span)

    return rewrite.problem(Candidate(text, at and moved(at)) for text, at in problem.candidates)
