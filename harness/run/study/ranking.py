"""Orders heads by their weights, for one language and for several."""

from collections.abc import Sequence

import numpy as np

from harness.methods.linear import Array, heaviest
from harness.run.study.bench import Heads

SHORTLIST = 32


def ranking(weights: Array) -> Heads:
    return heaviest(weights, len(weights))


def shared_ranking(rankings: Sequence[Heads]) -> Heads:
    """By the sum of ranks over the languages, with every rank past the shortlist alike.

    The sum of the true ranks breaks ties, and orders the heads that are on no shortlist.
    """
    ranks = np.argsort(rankings, axis=1)
    return np.lexsort((ranks.sum(axis=0), np.minimum(ranks, SHORTLIST).sum(axis=0)))


def overlap(rankings: Sequence[Heads], k: int) -> list[list[int]]:
    """How many of their top `k` heads each two rankings have in common."""
    tops = [set(heads[:k].tolist()) for heads in rankings]
    return [[len(one & other) for other in tops] for one in tops]
