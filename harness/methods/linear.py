"""Logistic regression that cannot depend on the order of the options."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


# scikit-learn's settings. Its LogisticRegression gives the same weights, but takes longer to
# import than all the fits of a run take.
_LBFGS = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50, "maxiter": 1000}


def fit_weights(margins: Array, c: float = 1.0) -> Array:
    """Weights under which right-minus-wrong feature differences, `[item, feature]`, are positive.

    This is logistic regression with an L2 penalty of strength 1/c. It has no intercept, so a row
    and its negation with the other label have the same loss, and no labels are needed.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        leads = margins @ weights.astype(margins.dtype)
        loss = np.logaddexp(0, -leads, dtype=np.float64).sum() + weights @ weights / (2 * c)
        return loss / len(margins), (weights / c - expit(-leads) @ margins) / len(margins)

    start = np.zeros(margins.shape[1])
    with one_thread():
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=_LBFGS)
    return unless_stalled(found.x, margins)


def one_thread() -> Any:
    """On fits this small, the thread pools of NumPy and SciPy only wait for each other."""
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
