"""Logistic regression that cannot depend on the order of the options."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


# scikit-learn's settings. Its LogisticRegression gives the same weights, but takes longer to
# import than all the fits of a run take.
_LBFGS = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50, "maxiter": 1000}


def fit_weights(
    margins: Array, c: float = 1.0, signs: Array | None = None, l1: bool = False
) -> Array:
    """Weights under which right-minus-wrong feature differences, `[item, feature]`, are positive.

    This is logistic regression with a penalty of strength 1/c. With no intercept, a row and its
    negation with the other label have the same loss, so no labels are needed. `signs` are labels
    of ±1, for an intercept, which is then the last weight.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    width = margins.shape[1]
    features = margins if signs is None else np.column_stack([margins, signs])
    penalty = (np.arange(features.shape[1]) < width) / c

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        leads, pull = features @ weights.astype(features.dtype), penalty * weights
        loss = np.logaddexp(0, -leads, dtype=np.float64).sum() + pull @ weights / 2
        return loss / len(features), (pull - expit(-leads) @ features) / len(features)

    # On fits this small, the thread pools of NumPy and SciPy only wait for each other.
    with _thread_pools().limit(limits=1):
        if l1:
            from sklearn.linear_model import LogisticRegression

            labels = np.resize([1.0, -1.0], len(features)) if signs is None else signs
            lasso = LogisticRegression(
                C=c, l1_ratio=1, solver="liblinear", fit_intercept=False, random_state=0
            )
            return np.ravel(lasso.fit(features * labels[:, None], labels).coef_)
        start = np.zeros(len(penalty))
        found: Array = minimize(
            loss_and_gradient, start, jac=True, method="L-BFGS-B", options=_LBFGS
        ).x
    if not found[:width].any():
        # On faint heads the solver stops at zero. That close to it, the optimum is the gradient.
        found[:width] = margins.sum(axis=0) / 2
    return found


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def signed_ranking(weights: Array) -> NDArray[np.intp]:
    """Indices from the largest weight down, for voters: a negative one would vote wrongly."""
    return np.argsort(-weights, kind="stable")


def heaviest(weights: Array, k: int | None = None) -> NDArray[np.intp]:
    """The indices of the `k` weights of largest size, heaviest first."""
    return np.argsort(-np.abs(weights), kind="stable")[:k]


def weighted_sum(features: Array, weights: Array) -> Array:
    """Like `@`, but equal features get exactly equal sums, wherever they stand in a batch."""
    sums: Array = (features * weights).sum(-1)
    return sums
