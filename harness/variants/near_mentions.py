"""Where the text names a candidate in other letters: a plural, a prefix or another spelling."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby

from harness.normalising import is_unspaced, letters
from harness.schema import Problem, Span
from harness.variants.grammars import grammar_for
from harness.variants.words import unaccented

NEAR_MENTION = "near-mention"
# difflib's own threshold for a close match. "Mary" is 0.67 like "Maria".
_LEAST_LIKENESS = 0.6
_LONGEST_OPTION = 80


def with_near_mentions(problem: Problem) -> Problem:
    """The problem with each missing candidate placed at the words most like it, if any are."""
    candidates = list(problem.candidates)
    if all(span is not None for _, span in candidates):
        return problem
    matches = sorted(
        (-likeness, span, option, side)
        for side, (option, found) in enumerate(candidates)
        if found is None
        for likeness, span in _alike(problem.text, grammar_for(problem).split_article(option)[1])
    )
    for _, span, _, side in matches:
        taken = [problem.slot, *(other for _, other in candidates if other)]
        if candidates[side].span is None and not any(map(span.overlaps, taken)):
            candidates[side] = candidates[side]._replace(span=span)
    return replace(problem, candidates=(candidates[0], candidates[1]))


def _alike(text: str, option: str) -> Iterator[tuple[float, Span]]:
    if not 0 < len(wanted := letters(unaccented(option))) <= _LONGEST_OPTION:
        return
    matcher = SequenceMatcher(b=wanted)
    for span in _stretches(text, option):
        matcher.set_seq1(letters(unaccented(span.of(text))))
        if matcher.quick_ratio() >= _LEAST_LIKENESS and matcher.ratio() >= _LEAST_LIKENESS:
            yield matcher.ratio(), span


def _stretches(text: str, option: str) -> Iterator[Span]:
    """Runs of up to as many words as the option has or, with no spaces, of as many characters."""
    if is_unspaced(option):
        yield from (Span(at, at + len(option)) for at in range(len(text) - len(option) + 1))
        return
    runs = groupby(range(len(text)), lambda at: bool(letters(text[at])))
    places = (list(run) for is_word, run in runs if is_word)
    words = [Span(run[0], run[-1] + 1) for run in places]
    for first, word in enumerate(words):
        yield from (
            Span(word.start, last.end) for last in words[first : first + len(option.split())]
        )
