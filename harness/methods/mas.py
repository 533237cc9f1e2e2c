"""Klein and Nabi's maximum attention score: each head votes for the side that attends more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.methods.attention import (
    AttentionMethod,
    Scorer,
    by_head,
    read_attention,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.linear import Array, fit_weights, signed_ranking
from harness.models.model import Model
from harness.models.queries import FROM_CANDIDATE, MAX
from harness.schema import Item, Problem


@dataclass(frozen=True)
class MasPredictor(Scorer):
    model: Model
    heads: list[int] | None = None
    votes: bool = False

    def scores(self, problems: list[Problem]) -> Array:
        attention = mas_features(self.model, problems)
        return mas_scores(
            attention if self.heads is None else attention[..., self.heads], self.votes
        )


class Mas(AttentionMethod):
    """With `top`, only the heads that best point to the referent on the training items vote."""

    def __init__(self, model: Model, top: int | None = None, votes: bool = False) -> None:
        super().__init__(model)
        self._top, self._votes = top, votes
        self.needs_training = top is not None
        self.track = "trained" if self.needs_training else "zero-shot"

    def fit(self, train: Sequence[Item]) -> MasPredictor:
        if self._top is None:
            return MasPredictor(self.model, votes=self._votes)
        items = usable_for_training(train)
        attention = mas_features(self.model, [item.problem for item in items])
        ranking = signed_ranking(fit_weights(right_minus_wrong(attention, items)))
        return MasPredictor(self.model, ranking[: self._top].tolist())


def mas_features(model: Model, problems: Sequence[Problem]) -> Array:
    return by_head(read_attention(model, problems), FROM_CANDIDATE, MAX)


def mas_scores(attention: Array, votes: bool = False) -> Array:
    """From `[problem, candidate, head]`, each candidate's share of the winning attention.

    With `votes`, its share of the winning heads. A tied head counts for neither.
    """
    won = np.where(attention > attention[:, ::-1], 1.0 if votes else attention, 0).sum(-1)
    total = won.sum(-1, keepdims=True)
    shares: Array = won / np.where(total > 0, total, 1)
    return shares
