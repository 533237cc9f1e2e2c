"""What can be asked of a model, and what comes back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.errors import HarnessError
from harness.schema import Problem, Span

Kind = Literal["encoder", "causal", "encoder-decoder"]
Scheme = Literal["masked", "pll", "pll-word", "causal", "lm-eval", "span-fill"]
Floats = NDArray[np.float32]

# Attention is an array of [candidate, direction, pooling, layer, head]. These index it.
TO_CANDIDATE, FROM_CANDIDATE = 0, 1
MEAN, MAX = 0, 1
Poolings = tuple[Literal["mean", "amax", "sum"], ...]
MEAN_AND_MAX: Poolings = ("mean", "amax")

STRADDLES = "token-straddles-slot"
UNKNOWN_TOKEN = "unknown-token"


class AttentionQuery(NamedTuple):
    """The attention between `source` and each candidate, for every head."""

    text: str
    source: Span
    candidates: tuple[Span, Span]


class ScoreQuery(NamedTuple):
    """The log-probabilities of the tokens that overlap `span`, and of no others.

    `scheme` says only what the model sees when it predicts them. A token that reaches past the
    span is scored whole and flagged. A lone "▁", which only marks the start of a word, is part of
    that word under `span-fill`, and stays visible and unscored under `masked`.
    """

    text: str
    span: Span
    scheme: Scheme


class TokenScores(NamedTuple):
    tokens: list[str]
    log_probs: list[float]
    flags: list[str]

    @property
    def total(self) -> float:
        return sum(self.log_probs)

    @property
    def mean(self) -> float:
        return self.total / len(self.log_probs)


class Facts(NamedTuple):
    """What a model's configuration and tokenizer say."""

    layers: int = 0
    heads: int = 0
    max_tokens: int | None = None
    mask_token: str | None = None
    start_token: str | None = None


class UnusableText(HarnessError):
    """A text that the model cannot take."""

    problem: Problem | None = None
    """What the text was made from, once `made_from` has said so."""

    def __init__(self, text: str, cause: str, span: Span | None = None) -> None:
        super().__init__(f"The text {text[:60]!r} {cause}")
        self.text, self.cause, self.span = text, cause, span


@contextmanager
def made_from(texts: Iterable[str], problems: Iterable[Problem]) -> Iterator[None]:
    """Gives an `UnusableText` the problem that stands at its text's place."""
    try:
        yield
    except UnusableText as error:
        error.problem = next(
            (p for t, p in zip(texts, problems, strict=True) if t == error.text), None
        )
        raise
