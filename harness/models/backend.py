"""What a model's back end must do. Caching and sharing of work are done above it."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from harness.models.queries import AttentionQuery, Facts, Floats, ScoreQuery, TokenScores


class Backend(Protocol):
    """The iterators yield answers as batches finish, keyed by the query's place in the list."""

    @property
    def device(self) -> str | None:
        """Where the model ran, if it had to."""

    def facts(self) -> Facts: ...

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def attention(
        self, queries: Sequence[AttentionQuery], depth: int
    ) -> Iterator[dict[int, Floats]]: ...

    def log_probs(self, queries: Sequence[ScoreQuery]) -> Iterator[dict[int, TokenScores]]: ...
