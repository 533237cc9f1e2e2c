"""A stronger probe on a frozen encoder: several views of attention, stacked with the mlm score.

Every choice that depends on labels is made by cross-validation inside the training items.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray

from harness.content.cache import Cache
from harness.content.hashing import digest, files_digest
from harness.methods import linear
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

Value = TypeVar("Value")

_VIEWS = 3
_LIKELIHOODS = 2
_INNER_FOLDS = 4
_STRENGTHS = (0.0003, 0.001, 0.003, 0.01)
_LOG_FLOOR = 1e-6
# Features take 75 kB a problem on a large model, and this many stay in the processor's cache.
_CHUNK = 8


class _Reading(NamedTuple):
    views: tuple[Floats, ...]
    """Attention at the pronoun, at a mask in its place, and in the text after that mask."""
    likelihoods: list[tuple[float, float]]


class _Features:
    """Reads each problem once, for all the folds."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[Problem, _Reading] = {}

    def read(self, problems: Sequence[Problem]) -> list[_Reading]:
        if new := [problem for problem in problems if problem not in self._known]:
            self._known.update(zip(new, _readings(self._model, new), strict=True))
        return [self._known[problem] for problem in problems]

    def chunks(self, problems: Sequence[Problem]) -> Iterator[Array]:
        """`[problem, candidate, feature]`: log-attention view by view, then the likelihoods."""
        for readings in _chunked(self.read(problems)):
            views, likelihoods = map(np.array, zip(*readings, strict=True))
            logs = np.log(views + _LOG_FLOOR).swapaxes(1, 2).reshape(len(views), 2, -1)
            yield np.concatenate([logs, likelihoods], axis=-1, dtype=np.float64)


@dataclass(frozen=True)
class FittedProbePlus(Scorer):
    features: _Features
    weights: Array

    def scores(self, problems: list[Problem]) -> Array:
        chunks = self.features.chunks(problems)
        return np.concatenate([weighted_sum(chunk, self.weights) for chunk in chunks])


class ProbePlus(AttentionMethod):
    fills_slot = True

    def __init__(self, model: Model, cache: bool = False) -> None:
        super().__init__(model)
        self._features = _Features(model)
        # With the attention cached, its 340 regressions would be three quarters of a run.
        self._fits = Cache(
            "fitted weights of probe-plus",
            files_digest([Path(__file__), Path(linear.__file__)]),
            [version(library) for library in ("numpy", "scipy")],
            enabled=cache,
        )

    def texts(self, problem: Problem) -> list[str]:
        masked = with_slot(problem, filler(self.model)).text
        read = [*super().texts(problem), masked, *CandidateLikelihood(self.model).texts(problem)]
        return list(dict.fromkeys(read)) * is_located(problem)

    def prepare(self, problems: Sequence[Problem]) -> None:
        self._features.read([problem for problem in problems if is_located(problem)])

    def fit(self, train: Sequence[Item]) -> FittedProbePlus:
        items = usable_for_training(train)
        chunks = self._features.chunks([item.problem for item in items])
        margins = np.concatenate(list(map(right_minus_wrong, chunks, _chunked(items))))
        fold_of = assign_folds(items, seed=0, folds=_INNER_FOLDS)
        folds = np.array([fold_of[item.family] for item in items])
        # The key is all that the fit reads, so no other model, split or seed can be given it.
        key = digest(xxhash.xxh3_128_hexdigest(margins.data), folds.tolist(), length=32)
        if not (stored := self._fits.read([key])):
            scale = _scale(margins)
            stored = {key: (stacked_weights(margins / scale, folds) / scale).tobytes()}
            self._fits.write(stored)
        return FittedProbePlus(self._features, np.frombuffer(stored[key]))


def stacked_weights(margins: Array, folds: NDArray[np.int_]) -> Array:
    """One probe per view and one on all views, blended by their out-of-fold margins."""
    columns = np.arange(margins.shape[1])
    attention, likelihoods = columns[:-_LIKELIHOODS], columns[-_LIKELIHOODS:]
    if len(set(folds)) < _INNER_FOLDS:
        return fit_weights(margins, _STRENGTHS[-1])
    members = np.zeros((_VIEWS + 1 + _LIKELIHOODS, len(columns)))
    opinions = []
    for member, view in zip(members, (*np.split(attention, _VIEWS), attention), strict=False):
        own: NDArray[Any] = margins[:, view[0] : view[-1] + 1].astype(np.float32)
        trials = _out_of_fold(own, folds)
        best = min(trials, key=lambda c: np.logaddexp(0, -trials[c]).mean())
        member[view] = fit_weights(own, best)
        opinions.append(trials[best])
    members[-_LIKELIHOODS:, likelihoods] = np.eye(_LIKELIHOODS)
    blend = fit_weights(np.column_stack([*opinions, margins[:, likelihoods]]))
    return blend @ members


def _readings(model: Model, problems: Sequence[Problem]) -> Iterator[_Reading]:
    masked = [with_slot(problem, filler(model)) for problem in problems]
    # Asked together, the two views of the masked sentence share one pass.
    with made_from((problem.text for problem in masked), problems):
        both = model.attention([attention_query(p, s) for p in masked for s in (p.slot, _after(p))])
    views = zip(read_attention(model, problems), both[::2], both[1::2], strict=True)
    scores = CandidateLikelihood(model).token_scores(problems)
    return map(_Reading, views, ([(side.mean, side.total) for side in pair] for pair in scores))


def _chunked(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))


def _after(problem: Problem) -> Span:
    rest = Span(problem.slot.end, len(problem.text))
    return rest if any(map(str.isalnum, rest.of(problem.text))) else problem.slot


def _out_of_fold(margins: Array, folds: NDArray[np.int_]) -> dict[float, Array]:
    """For each strength, every item's margin under a probe that was fitted without its fold."""
    opinions = {c: np.zeros(len(margins)) for c in _STRENGTHS}
    for fold in np.unique(folds):
        train, test = margins[folds != fold], margins[folds == fold].astype(np.float64)
        for c in _STRENGTHS:
            opinions[c][folds == fold] = test @ fit_weights(train, c)
    return opinions


def _scale(margins: Array) -> Array:
    """The root mean square: without centring, the order of the options still cannot matter."""
    size = np.sqrt((margins**2).mean(axis=0))
    return np.where(size > 0, size, 1)
