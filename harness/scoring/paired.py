"""Whether two systems differ on the same items, given that relatives are not independent."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.scoring.intervals import Z95, Interval

SIGNIFICANCE = 0.05

# Dropping the far tails keeps the test's time linear in the number of families.
_NEGLIGIBLE = 1e-100


def sign_flip_p(leads: ArrayLike) -> float:
    """The exact two-sided p-value, given by how many items one system leads in each family.

    If the systems are alike, each family's lead is as likely to have the other sign. For families
    of one item this is the exact McNemar test.
    """
    lead = np.asarray(leads, dtype=np.intp)
    smaller_side = int(np.abs(lead).sum() - abs(lead.sum())) // 2
    # chances[i] is the chance that one side's leads add up to start + i.
    start, chances = 0, np.ones(1)
    for size, families in enumerate(np.bincount(np.abs(lead)).tolist()):
        if size and families:
            fewest, heads = _coin_tosses(families)
            spaced = np.zeros((len(heads) - 1) * size + 1)
            spaced[::size] = heads
            start, chances = _trim(start + fewest * size, np.convolve(chances, spaced))
    return min(1.0, 2 * float(chances[: max(0, smaller_side - start + 1)].sum()))


def difference_interval(leads: ArrayLike, sizes: ArrayLike) -> Interval:
    """The 95% interval of a difference in accuracy, given each family's lead and size.

    This is Agresti and Min's interval with families for items: half an average family is added
    to each cell of the 2 × 2 table, so that a few items never look certain.
    """
    typical = float(np.mean(np.asarray(sizes)))
    lead = np.append(np.asarray(leads), [typical, -typical, 0, 0])
    size = np.append(np.asarray(sizes), [typical] * 4)
    weight = np.append(np.ones(len(lead) - 4), [0.5] * 4)
    n = float(weight @ size)
    centre = float(weight @ lead) / n
    reach = Z95 * math.sqrt(weight @ np.square(lead - centre * size)) / n
    return max(-1.0, centre - reach), min(1.0, centre + reach)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which bounds the chance of any false finding among the tests."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in stepped[np.argsort(order)]]


def tiers(hits: ArrayLike) -> list[int]:
    """The tier of each row of `[system, family]` right answers, counted from 1.

    Going down from the best, a tier ends above the first system that its own best significantly
    beats. Systems with equally many right answers stay together.
    """
    right = np.asarray(hits, dtype=np.intp)
    totals = right.sum(axis=1)
    tier, best, found = 0, None, np.zeros(len(right), np.intp)
    for total in np.unique(totals)[::-1]:
        equals = np.flatnonzero(totals == total)
        if best is None or all(sign_flip_p(best - own) < SIGNIFICANCE for own in right[equals]):
            tier, best = tier + 1, right[equals[0]]
        found[equals] = tier
    return [int(each) for each in found]


@lru_cache(maxsize=2048)
def _coin_tosses(tosses: int) -> tuple[int, NDArray[np.float64]]:
    heads = np.arange(1, tosses + 1)
    log_ways = np.append(0.0, np.log((tosses + 1 - heads) / heads).cumsum())
    chances = np.exp(log_ways - log_ways.max())
    return _trim(0, chances / chances.sum())


def _trim(start: int, chances: NDArray[np.floating]) -> tuple[int, NDArray[np.float64]]:
    """Cut both tails of a symmetric distribution."""
    cut = int((chances > _NEGLIGIBLE).argmax())
    return start + cut, np.asarray(chances[cut : len(chances) - cut], dtype=np.float64)
