"""A stronger probe on a frozen encoder: several views of attention, stacked with the mlm score.

Every choice that depends on labels is made by cross-validation inside the training items.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.methods.attention import (
    AttentionMethod,
    Scorer,
    attention_query,
    filler,
    is_located,
    read_attention,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.likelihood import CandidateLikelihood
from harness.methods.linear import Array, fit_weights, weighted_sum
from harness.models.model import Model
from harness.models.queries import Floats, made_from
from harness.schema import Item, Problem, Span
from harness.splits import assign_folds
from harness.variants.rewriting import with_slot

_VIEWS = 3
_LIKELIHOODS = 2
_INNER_FOLDS = 4
_STRENGTHS = (0.0003, 0.001, 0.003, 0.01)
_LOG_FLOOR = 1e-6
# Features take about 75 kB a problem on a large model, so they are built this many at a time.
_CHUNK = 1000


@dataclass(frozen=True)
class FittedProbePlus(Scorer):
    model: Model
    weights: Array

    def scores(self, problems: list[Problem]) -> Array:
        chunks = (problems[start : start + _CHUNK] for start in range(0, len(problems), _CHUNK))
        return np.concatenate([weighted_sum(features(self.model, c), self.weights) for c in chunks])


class ProbePlus(AttentionMethod):
    fills_slot = True

    def texts(self, problem: Problem) -> list[str]:
        masked = with_slot(problem, filler(self.model)).text
        read = [*super().texts(problem), masked, *CandidateLikelihood(self.model).texts(problem)]
        return list(dict.fromkeys(read)) * is_located(problem)

    def prepare(self, problems: Sequence[Problem]) -> None:
        _readings(self.model, [problem for problem in problems if is_located(problem)])

    def fit(self, train: Sequence[Item]) -> FittedProbePlus:
        items = usable_for_training(train)
        margins = right_minus_wrong(features(self.model, [item.problem for item in items]), items)
        fold_of = assign_folds(items, seed=0, folds=_INNER_FOLDS)
        folds = np.array([fold_of[item.family] for item in items])
        scale = _scale(margins)
        return FittedProbePlus(self.model, stacked_weights(margins / scale, folds) / scale)


def features(model: Model, problems: Sequence[Problem]) -> Array:
    """`[problem, candidate, feature]`: log-attention view by view, then the likelihoods."""
    views, likelihoods = _readings(model, problems)
    logs = [np.log(np.array(view) + _LOG_FLOOR).reshape(len(problems), 2, -1) for view in views]
    return np.concatenate([*logs, likelihoods], axis=-1, dtype=np.float64)


def stacked_weights(margins: Array, folds: NDArray[np.int_]) -> Array:
    """One probe per view and one on all views, blended by their out-of-fold margins."""
    columns = np.arange(margins.shape[1])
    attention, likelihoods = columns[:-_LIKELIHOODS], columns[-_LIKELIHOODS:]
    if len(set(folds)) < _INNER_FOLDS:
        return fit_weights(margins, _STRENGTHS[-1])
    members = np.zeros((_VIEWS + 1 + _LIKELIHOODS, len(columns)))
    opinions = []
    for member, view in zip(members, (*np.split(attention, _VIEWS), attention), strict=False):
        own: NDArray[Any] = np.ascontiguousarray(margins[:, view], dtype=np.float32)
        trials = {c: _out_of_fold(own, folds, c) for c in _STRENGTHS}
        best = min(trials, key=lambda c: np.logaddexp(0, -trials[c]).mean())
        member[view] = fit_weights(own, best)
        opinions.append(trials[best])
    members[-_LIKELIHOODS:, likelihoods] = np.eye(_LIKELIHOODS)
    blend = fit_weights(np.column_stack([*opinions, margins[:, likelihoods]]))
    return blend @ members


def _readings(model: Model, problems: Sequence[Problem]) -> tuple[list[list[Floats]], Array]:
    """Attention at the pronoun, at a mask in its place, and in the text after that mask."""
    masked = [with_slot(problem, filler(model)) for problem in problems]
    # Asked together, the two views of the masked sentence share one pass.
    with made_from((problem.text for problem in masked), problems):
        both = model.attention([attention_query(p, s) for p in masked for s in (p.slot, _after(p))])
    views = [read_attention(model, problems), both[::2], both[1::2]]
    scores = CandidateLikelihood(model).token_scores(problems)
    return views, np.array([[(side.mean, side.total) for side in pair] for pair in scores])


def _after(problem: Problem) -> Span:
    rest = Span(problem.slot.end, len(problem.text))
    return rest if any(map(str.isalnum, rest.of(problem.text))) else problem.slot


def _out_of_fold(margins: Array, folds: NDArray[np.int_], c: float) -> Array:
    opinions = np.zeros(len(margins))
    for fold in np.unique(folds):
        opinions[folds == fold] = margins[folds == fold] @ fit_weights(margins[folds != fold], c)
    return opinions


def _scale(margins: Array) -> Array:
    """The root mean square: without centring, the order of the options still cannot matter."""
    size = np.sqrt((margins**2).mean(axis=0))
    return np.where(size > 0, size, 1)
