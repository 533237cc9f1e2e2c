"""Tikhonov and Ryabinin's probe: a linear classifier on pronoun-to-candidate attention."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import JsonValue

from harness.content.hashing import digest
from harness.methods.attention import (
    AttentionMethod,
    Scorer,
    by_head,
    depth_of,
    explain_heads,
    filler,
    is_located,
    read_attention,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.base import Exposure, Predictor, ZeroShot
from harness.methods.linear import Array, fit_weights, heaviest, weighted_sum
from harness.methods.probe_files import SavedProbe
from harness.models.model import Model
from harness.models.queries import MEAN, TO_CANDIDATE
from harness.schema import Item, Prediction, Problem


@dataclass(frozen=True)
class FittedProbe(Scorer):
    model: Model
    head_weights: Array
    """`[layer, head]`, zero for a head that is not used."""

    def scores(self, problems: list[Problem]) -> Array:
        depth = depth_of(self.head_weights)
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
            best, weights = heaviest(weights, self._top), np.zeros_like(weights)
            weights[best] = fit_weights(margins[:, best])
        return FittedProbe(self.model, weights.reshape(-1, self.model.facts.heads))


def probe_features(model: Model, problems: Sequence[Problem], depth: int | None = None) -> Array:
    return by_head(read_attention(model, problems, depth), TO_CANDIDATE, MEAN)


class Pretrained(ZeroShot):
    """A saved probe: it needs no training, and knows what it has seen."""

    model: Model
    track = "trained"

    def __init__(self, model: Model, saved: SavedProbe) -> None:
        saved.check_model(model.identity)
        self.model, self._saved = model, saved
        self._weights = saved.head_weights()
        self._predictor = FittedProbe(model, self._weights)

    def fit(self, train: Sequence[Item]) -> Predictor:
        return self._predictor

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        return self._predictor.predict(problems)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {"filler": filler(self.model), "probe": digest(self._saved.weights, length=8)}

    @property
    def exposure(self) -> Exposure:
        own = Exposure((self._saved.training,), frozenset(self._saved.fingerprints))
        return super().exposure | own

    def texts(self, problem: Problem) -> list[str]:
        return Probe(self.model).texts(problem)

    def explain(self, problem: Problem) -> list[str]:
        if not is_located(problem):
            return []
        [attention] = read_attention(self.model, [problem], depth_of(self._weights))
        return explain_heads(problem, attention[:, TO_CANDIDATE, MEAN], self._weights)
