"""Where a probe's heaviest heads look from the pronoun of one sentence."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.methods.attention import as_read, heaviest_heads
from harness.methods.linear import Array
from harness.models.model import Model
from harness.models.queries import MEAN, TO_CANDIDATE, AttentionQuery, Floats, UnusableText
from harness.schema import Problem, Span

# Scripts that put no spaces between words, by the start of their characters' Unicode names.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_JOINERS = "\u200c\u200d"


def attention_view(model: Model, problem: Problem, weights: Array, top: int) -> dict[str, Any]:
    """The text in pieces, and each head's mean attention from the pronoun to each piece."""
    problem = as_read(model, problem)
    text, slot = problem.text, problem.slot
    chosen = heaviest_heads(weights, top)
    depth = max((layer for layer, _ in chosen), default=0) + 1

    mentions = [candidate.span for candidate in problem.candidates if candidate.span]
    pieces = cut(text, slot, mentions)
    model.check_lengths([text])
    words = [piece for piece in pieces if not piece.of(text).isspace()]
    found = _attention(model, problem, list(dict.fromkeys(words + mentions)), depth)

    def values(spans: Sequence[Span | None], head: tuple[int, int]) -> list[float | None]:
        return [float(found[span][head]) if span and span in found else None for span in spans]

    def role(piece: Span) -> str | None:
        if piece == slot:
            return "pronoun"
        return "candidate" if any(map(piece.overlaps, mentions)) else None

    return {
        "lang": problem.lang,
        "pieces": [{"text": piece.of(text), "role": role(piece)} for piece in pieces],
        "candidates": [candidate.text for candidate in problem.candidates if candidate.span],
        "results": [
            {
                "layer": head[0],
                "head": head[1],
                "weight": float(weights[head]),
                "attention": values(pieces, head),
                "candidates": values(mentions, head),
            }
            for head in chosen
        ],
    }


def cut(text: str, slot: Span, mentions: Sequence[Span] = ()) -> list[Span]:
    """The whole text as words, marks and spaces; as characters where a script has no spaces."""
    edges = {edge for span in (slot, *mentions) for edge in span}
    starts, previous = [], None
    for position, character in enumerate(text):
        attached = unicodedata.category(character)[0] == "M" or character in _JOINERS
        kind = previous if attached else _kind(character)
        continues = attached or (kind is not None and kind == previous)
        in_slot = slot.start < position < slot.end
        if not in_slot and (not position or position in edges or not continues):
            starts.append(position)
        previous = kind
    return [Span(*ends) for ends in zip(starts, [*starts[1:], len(text)], strict=True)]


def _kind(character: str) -> str | None:
    """Neighbours of one kind form a piece. None stands alone."""
    if character.isspace():
        return "space"
    is_spaced = not unicodedata.name(character, "").startswith(_UNSPACED)
    return "word" if character.isalnum() and is_spaced else None


def _attention(
    model: Model, problem: Problem, spans: Sequence[Span], depth: int
) -> dict[Span, Floats]:
    """`[layer, head]` for each span that has a token. A tokenizer drops some characters."""
    while True:
        queries = [AttentionQuery(problem.text, problem.slot, (span, span)) for span in spans]
        try:
            answers = model.attention(queries, depth)
        except UnusableText as error:
            if error.span in (None, problem.slot):
                raise
            spans = [span for span in spans if span != error.span]
        else:
            return dict(zip(spans, np.array(answers)[:, 0, TO_CANDIDATE, MEAN], strict=True))
