"""The pointer: a linear readout of attention that was itself tuned to find the referent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import JsonValue

from harness.content.hashing import digest
from harness.methods.attention import (
    AttentionMethod,
    Scorer,
    attention_query,
    explain_heads,
    filler,
    is_located,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.base import Exposure, declared_exposure
from harness.methods.linear import Array, fit_weights, weighted_sum
from harness.methods.pointer_files import open_pointer
from harness.models.model import Model
from harness.models.queries import TO_CANDIDATE, Floats, Poolings, made_from
from harness.schema import Item, Prediction, Problem
from harness.variants.near_mentions import NEAR_MENTION, with_near_mentions
from harness.variants.rewriting import with_slot

# A head may look at any one of a candidate's tokens, and languages differ in how many there are.
SUM: Poolings = ("sum",)
FLOOR = 1e-8
"""Added to attention before its logarithm is taken."""
# In a refit, moving one head's weight costs 400 times as much as scaling them all.
_FREEDOM_OF_A_HEAD = 0.05


def masked(model: Model, problem: Problem) -> Problem:
    """The problem as a pointer reads it. A mask is the same in every language, unlike a pronoun."""
    return with_slot(with_near_mentions(problem), filler(model))


def can_point(problem: Problem) -> bool:
    return is_located(with_near_mentions(problem))


def attention_from_mask(model: Model, problems: Sequence[Problem], depth: int) -> Floats:
    """`[problem, candidate, layer, head]`, for problems that can be pointed in."""
    queries = [attention_query(p, p.slot) for p in (masked(model, each) for each in problems)]
    with made_from((query.text for query in queries), problems):
        found = model.attention(queries, depth, SUM)
    shape = len(problems), 2, depth, model.facts.heads
    return np.array([each[:, TO_CANDIDATE, 0] for each in found]).reshape(shape)


@dataclass(frozen=True)
class FittedPointer(Scorer):
    model: Model
    head_weights: Array
    """`[layer, head]`, up to the last layer that is read."""

    def features(self, problems: Sequence[Problem]) -> Array:
        attention = attention_from_mask(self.model, problems, len(self.head_weights))
        logarithms: Array = np.log(attention.astype(np.float64) + FLOOR)
        return logarithms.reshape(len(problems), 2, self.head_weights.size)

    def scores(self, problems: list[Problem]) -> Array:
        return weighted_sum(self.features(problems), self.head_weights.ravel())

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        answers = super().predict([with_near_mentions(problem) for problem in problems])
        return [
            replace(answer, flags=(NEAR_MENTION,))
            if answer.scores and not is_located(p)
            else answer
            for p, answer in zip(problems, answers, strict=True)
        ]


class Pointer(AttentionMethod):
    """With `refits`, the readout is adjusted on the training items. The adapter never changes."""

    def __init__(self, model: Model, refits: bool = False) -> None:
        super().__init__(model)
        self.needs_training = refits
        self._tuned = FittedPointer(*open_pointer(model))

    def can_train_on(self, problem: Problem) -> bool:
        return can_point(problem)

    def prepare(self, problems: Sequence[Problem]) -> None:
        self._tuned.features(list(filter(can_point, problems)))

    def fit(self, train: Sequence[Item]) -> FittedPointer:
        if not self.needs_training:
            return self._tuned
        items = usable_for_training(
            [replace(item, problem=with_near_mentions(item.problem)) for item in train]
        )
        margins = right_minus_wrong(self._tuned.features([item.problem for item in items]), items)
        tuned = self._tuned.head_weights
        freedom = _FREEDOM_OF_A_HEAD * (tuned.ravel() != 0)
        found = fit_weights(np.column_stack([margins @ tuned.ravel(), margins * freedom]))
        changes = (found[1:] * freedom).reshape(tuned.shape)
        return replace(self._tuned, head_weights=found[0] * tuned + changes)

    @property
    def settings(self) -> dict[str, JsonValue]:
        model, weights = self._tuned.model, self._tuned.head_weights.tolist()
        return super().settings | {"pointer": digest(model.identity.revision, weights, length=8)}

    @property
    def exposure(self) -> Exposure:
        return declared_exposure(self._tuned.model)

    def texts(self, problem: Problem) -> list[str]:
        return [masked(self.model, problem).text] * can_point(problem)

    def explain(self, problem: Problem) -> list[str]:
        if self.needs_training or not can_point(problem):
            return []
        model, weights = self._tuned.model, self._tuned.head_weights
        return explain_heads(
            problem, attention_from_mask(model, [problem], len(weights))[0], weights
        )
