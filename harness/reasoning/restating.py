"""A problem put differently, for a model to read. Its options always keep their order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.reasoning.passage import FIRST, SECOND, SLOT, Cast, Passage, Word, cast
from harness.schema import Candidate, Problem, Span

# Each is one token in common vocabularies.
_MEN, _WOMEN = ("John", "David"), ("Mary", "Sarah")
_FEMININE = re.compile(r"\b(?:she|her|hers|herself)\b", re.IGNORECASE)
_PUNCTUATION = " .,;:!?"


class Clause(NamedTuple):
    """Where the slot's clause lies in the text."""

    link: int
    """The start of its connective, or its own start if it has none."""
    start: int
    end: int


class Question(NamedTuple):
    """The rules ask who the slot is, if its clause is said of `former wording latter`."""

    former: str
    wording: str
    latter: str


class _Piece(NamedTuple):
    text: str
    party: str | None = None


def locate_clause(passage: Passage, words: Sequence[Word], places: Sequence[int]) -> Clause:
    """From the places of its connective, first word and last word, which count from 1."""
    starts = [*_starts(passage, words), len(passage.text)]
    link, first, last = places
    [slot] = (span for span, party in passage.mentions if party == SLOT)
    start = min(starts[first - 1], slot.start)
    end = max(len(passage.text[: starts[last]].rstrip(_PUNCTUATION)), slot.end)
    return Clause(min(starts[link - 1], start), start, end)


def under_placeholders(problem: Problem) -> list[Problem]:
    """The problem under two placeholder names, either way round. Empty unless both are names."""
    parties = cast(problem)
    if parties is None or len(parties.named) < 2:
        return []
    pieces = _pieces(parties.passage, 0, len(problem.text))
    unnamed = " ".join(text for text, party in pieces if party in (None, SLOT))
    one, two = _WOMEN if _FEMININE.search(unnamed) else _MEN
    return [
        _assembled(
            problem,
            parties._replace(names=names),
            (_Piece(names.get(party or "", text), party) for text, party in pieces),
        )
        for names in ({FIRST: one, SECOND: two}, {FIRST: two, SECOND: one})
    ]


def without_clause(problem: Problem, clause: Clause, filler: str) -> Problem | None:
    """With `filler` for all that is said of the slot. None if a candidate would go with it."""
    if (parties := cast(problem)) is None:
        return None
    passage = parties.passage
    pieces = [
        *_pieces(passage, 0, clause.start),
        *(piece for piece in _pieces(passage, clause.start, clause.end) if piece.party == SLOT),
        _Piece(f" {filler}"),
        *_pieces(passage, clause.end, len(passage.text)),
    ]
    has_both = {FIRST, SECOND} <= {piece.party for piece in pieces}
    return _assembled(problem, parties, pieces) if has_both else None


def restated(problem: Problem, parties: Cast, clause: Clause, asked: Question) -> Problem:
    """The rest of the text, and then the question's sentence, which ends in the slot's clause."""
    passage = parties.passage
    before = _pieces(passage, 0, clause.link)
    after = _pieces(passage, clause.end, len(passage.text))
    if not passage.text[: clause.link].strip():
        before, after = [], [_Piece(after[0].text.lstrip(_PUNCTUATION)), *after[1:]]
    story = [*_trimmed(before), *after]
    lead, *rest = _pieces(passage, clause.link, clause.end)
    link = lead.text[:1].lower() + lead.text[1:] or ", "
    pieces = [
        *_trimmed(story),
        _Piece(". "),
        _Piece(parties.names[asked.former], asked.former),
        _Piece(f" {asked.wording} "),
        _Piece(parties.names[asked.latter], asked.latter),
        _Piece(link if link[0] in _PUNCTUATION else f" {link}"),
        *rest,
        _Piece("."),
    ]
    return _assembled(problem, parties, pieces)


def _pieces(passage: Passage, start: int, end: int) -> list[_Piece]:
    """Plain text and mentions in turn. The first piece and the last are plain."""
    text, pieces = passage.text, []
    for span, party in passage.mentions:
        if start <= span.start < end:
            pieces += [_Piece(text[start : span.start]), _Piece(span.of(text), party)]
            start = span.end
    return [*pieces, _Piece(text[start:end])]


def _trimmed(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Without the punctuation at the end."""
    kept = list(pieces)
    while kept and not kept[-1].text.strip(_PUNCTUATION):
        kept.pop()
    return [*kept[:-1], *(one._replace(text=one.text.rstrip(_PUNCTUATION)) for one in kept[-1:])]


def _assembled(problem: Problem, parties: Cast, pieces: Iterable[_Piece]) -> Problem:
    text, spans = "", dict[str | None, Span]()
    for written, party in pieces:
        own = written if party else re.sub(" +", " ", written)
        spans.setdefault(party, Span(len(text), len(text) + len(own)))
        text += own
    one, two = (Candidate(parties.names[party], spans[party]) for party in parties.listed)
    # The slot's mention also holds any article before it.
    slot = Span(spans[SLOT].end - len(problem.pronoun), spans[SLOT].end)
    return replace(problem, text=text, slot=slot, candidates=(one, two))


def _starts(passage: Passage, words: Sequence[Word]) -> Iterator[int]:
    """Where each word starts. A parse has no offsets, and one word for a whole mention."""
    at, mentions = 0, iter(passage.mentions)
    for word in words:
        if word.party:
            start, at = next((s for s, party in mentions if party == word.party), Span(at, at))
        elif (start := passage.text.find(word.form, at)) >= 0:
            at = start + len(word.form)
        else:
            start = at
        yield start
