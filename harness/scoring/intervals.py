"""Confidence intervals for items that come in families."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

Interval = tuple[float, float]

CHANCE = 0.5
Z95 = NormalDist().inv_cdf(0.975)


def interval(correct: ArrayLike, families: ArrayLike) -> Interval:
    """The 95% Wilson interval of an accuracy, given each item's outcome and family."""
    right = np.asarray(correct, dtype=bool)
    if not right.size:
        return 0.0, 1.0
    _, family = np.unique(np.asarray(families), return_inverse=True)
    sizes, hits = np.bincount(family), np.bincount(family, right)
    n, accuracy, count = right.size, float(right.mean()), len(sizes)
    if count == 1 or accuracy in (0, 1):
        # Nothing shows how much relatives agree, so assume that they always do.
        return _wilson(accuracy, n**2 / float(sizes @ sizes))
    variance = count / (count - 1) * float(np.square(hits - accuracy * sizes).sum()) / n**2
    design_effect = variance / (accuracy * (1 - accuracy) / (n - 1))
    return _wilson(accuracy, n / max(1.0, design_effect))


def includes_chance(bounds: Sequence[float] | None) -> bool:
    return bounds is not None and bounds[0] <= CHANCE <= bounds[1]


def _wilson(share: float, n: float) -> Interval:
    pull = Z95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    reach = Z95 * math.sqrt((share * (1 - share) + pull / 4) / n) / (1 + pull)
    # Rounding must not leave 0% or 100% outside its own interval.
    return (centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0)
