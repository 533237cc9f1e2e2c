"""Tikhonov and Ryabinin's probe: a linear classifier on pronoun-to-candidate attention."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.methods.attention import (
    AttentionMethod,
    by_head,
    predict_located,
    read_attention,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.linear import Array, fit_weights, heaviest, weighted_sum
from harness.models.model import Model
from harness.models.queries import MEAN, TO_CANDIDATE
from harness.schema import Item, Prediction, Problem


@dataclass(frozen=True)
class FittedProbe:
    model: Model
    head_weights: Array
    """`[layer, head]`, zero for a head that is not used."""

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        return predict_located(problems, self._scores)

    def _scores(self, problems: list[Problem]) -> Array:
        depth = int(np.flatnonzero(self.head_weights.any(axis=1)).max(initial=0)) + 1
        features = probe_features(self.model, problems, depth)
        return weighted_sum(features, self.head_weights[:depth].ravel())


class Probe(AttentionMethod):
    """With `top`, the heads are ranked on the training items, and the best are fitted again."""

    def __init__(self, model: Model, top: int | None = None) -> None:
        super().__init__(model)
        self._top = top

    def fit(self, train: Sequence[Item]) -> FittedProbe:
        items = usable_for_training(train)
        features = probe_features(self.model, [item.problem for item in items])
        margins = right_minus_wrong(features, items)
        weights = fit_weights(margins)
        if self._top is not None:
            weights = refit(margins, heaviest(weights, self._top).tolist())
        return FittedProbe(self.model, weights.reshape(-1, self.model.facts.heads))


def probe_features(model: Model, problems: Sequence[Problem], depth: int | None = None) -> Array:
    return by_head(read_attention(model, problems, depth), TO_CANDIDATE, MEAN)


def refit(margins: Array, heads: Sequence[int]) -> Array:
    """Weights fitted on `heads` alone, with zeros for the others."""
    weights = np.zeros(margins.shape[1])
    weights[list(heads)] = fit_weights(margins[:, list(heads)])
    return weights
