"""The attention between a problem's pronoun and its candidates, and what all its readers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from harness.errors import HarnessError
from harness.methods.base import Method
from harness.methods.linear import Array, heaviest
from harness.models.model import Model
from harness.models.queries import AttentionQuery, Floats, made_from
from harness.schema import BLANK, NOT_IN_TEXT, Item, Prediction, Problem, Span
from harness.variants.rewriting import with_slot

# Below this, a probe's accuracy says more about the sample than about the model.
MIN_TRAINING = 20
_HEADS_EXPLAINED = 5


class AttentionMethod(Method):
    model: Model
    min_training = MIN_TRAINING

    def __init__(self, model: Model) -> None:
        self.model = model

    def can_train_on(self, problem: Problem) -> bool:
        return is_located(problem)

    def prepare(self, problems: Sequence[Problem]) -> None:
        read_attention(self.model, [problem for problem in problems if is_located(problem)])

    def texts(self, problem: Problem) -> list[str]:
        return [as_read(self.model, problem).text] * is_located(problem)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {"filler": filler(self.model)}


def is_located(problem: Problem) -> bool:
    one, two = problem.candidates
    return one.span is not None and two.span is not None


def filler(model: Model) -> str:
    """What stands in a `_` slot: the mask token, which has no gender and no language."""
    return model.facts.mask_token or BLANK


def as_read(model: Model, problem: Problem) -> Problem:
    return with_slot(problem, filler(model)) if problem.pronoun == BLANK else problem


def read_attention(
    model: Model, problems: Sequence[Problem], depth: int | None = None
) -> list[Floats]:
    """For each located problem, `[candidate, direction, pooling, layer, head]`."""
    filled = (as_read(model, problem) for problem in problems)
    queries = [attention_query(p, p.slot) for p in filled]
    with made_from((query.text for query in queries), problems):
        return model.attention(queries, depth)


def attention_query(problem: Problem, source: Span) -> AttentionQuery:
    one, two = (candidate.span for candidate in problem.candidates)
    assert one is not None
    assert two is not None
    return AttentionQuery(problem.text, source, (one, two))


def by_head(attention: Sequence[Floats], direction: int, pooling: int) -> NDArray[np.float64]:
    """`[problem, candidate, head]`, with the heads of all layers in a row."""
    chosen = np.array([each[:, direction, pooling] for each in attention], dtype=np.float64)
    return chosen.reshape(len(attention), 2, -1)


def depth_of(weights: Array) -> int:
    """How many layers must run for a readout with these `[layer, head]` weights."""
    return int(np.flatnonzero(weights.any(axis=1)).max(initial=0)) + 1


def heaviest_heads(weights: Array, most: int) -> list[tuple[int, int]]:
    """As (layer, head), among those that have a weight."""
    ranked = heaviest(weights.ravel(), most).tolist()
    return [divmod(index, weights.shape[1]) for index in ranked if weights.flat[index]]


def explain_heads(problem: Problem, attention: Floats, weights: Array) -> list[str]:
    """Where the heaviest heads look. `attention` is `[candidate, layer, head]`."""
    lines = []
    for layer, head in heaviest_heads(weights, _HEADS_EXPLAINED):
        sides = zip(problem.candidates, attention[:, layer, head], strict=True)
        looks = ", ".join(f"{option.text} {share:.3f}" for option, share in sides)
        lines.append(f"layer {layer}, head {head} (weight {weights[layer, head]:+.2f}): {looks}")
    return lines


def usable_for_training(train: Sequence[Item]) -> list[Item]:
    usable = [item for item in train if item.answer and is_located(item.problem)]
    if not usable:
        raise HarnessError(
            "No training item has both an answer and both candidates in its text, so no probe can "
            "be trained. Use a likelihood method, such as --method mlm."
        )
    return usable


def right_minus_wrong(features: NDArray[np.float64], items: Sequence[Item]) -> NDArray[np.float64]:
    """From `[item, candidate, feature]` to `[item, feature]`."""
    signs = np.array([1 if item.answer == 1 else -1 for item in items])
    margins: NDArray[np.float64] = (features[:, 0] - features[:, 1]) * signs[:, None]
    return margins


class Scorer(ABC):
    """Predicts from scores, and abstains on a problem with a candidate missing."""

    @abstractmethod
    def scores(self, problems: list[Problem]) -> NDArray[np.float64]:
        """`[problem, candidate]`."""

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        located = [problem for problem in problems if is_located(problem)]
        scores = iter(self.scores(located).tolist() if located else [])
        absent = Prediction(None, reason=NOT_IN_TEXT)
        return [
            Prediction.from_scores(*next(scores)) if is_located(p) else absent for p in problems
        ]
