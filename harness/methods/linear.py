"""Logistic regression that cannot depend on the order of the options."""

from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit_weights(margins: Array, c: float = 1.0, penalty: Literal["l1", "l2"] = "l2") -> Array:
    """Weights under which right-minus-wrong feature differences, `[item, feature]`, are positive.

    With no intercept, a row and its negation with the other label have the same loss. Negating
    every other row therefore only gives the solver the two classes that it asks for.
    """
    from sklearn.linear_model import LogisticRegression

    if len(margins) == 1:
        margins, c = np.repeat(margins, 2, axis=0), c / 2
    signs = np.resize(np.array([1, -1], np.int8), len(margins))
    sparse = {"l1_ratio": 1, "solver": "liblinear", "random_state": 0} if penalty == "l1" else {}
    classifier = LogisticRegression(C=c, fit_intercept=False, max_iter=1000, **sparse)
    with one_thread():
        weights: Array = classifier.fit(margins * signs[:, None], signs).coef_[0]
    return weights if penalty == "l1" else unless_stalled(weights, margins)


def one_thread() -> Any:
    """On fits this small, the thread pools of NumPy, SciPy and OpenMP only wait for each other."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def unless_stalled(weights: Array, margins: Array) -> Array:
    """On faint heads the solver stops at zero. That close to it, the optimum is the gradient."""
    return weights if weights.any() else margins.sum(axis=0) / 2


def signed_ranking(weights: Array) -> NDArray[np.intp]:
    """Indices from the largest weight down, for voters: a negative one would vote wrongly."""
    return np.argsort(-weights, kind="stable")


def heaviest(weights: Array, k: int) -> NDArray[np.intp]:
    """The indices of the `k` weights of largest size, heaviest first."""
    return np.argsort(-np.abs(weights), kind="stable")[:k]


def weighted_sum(features: Array, weights: Array) -> Array:
    """Like `@`, but equal features get exactly equal sums, wherever they stand in a batch."""
    sums: Array = (features * weights).sum(-1)
    return sums
