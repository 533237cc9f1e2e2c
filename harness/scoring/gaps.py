"""Gaps in accuracy between two kinds of item, such as those with `she` and those with `he`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.results.format import Run
from harness.scoring.intervals import Interval
from harness.scoring.outcomes import Outcomes
from harness.scoring.paired import difference_interval, sign_flip_p
from harness.scoring.scores import run_outcomes

CONTRASTS = (("female", "male"), ("neutral", "male"), ("gotcha", "stereotypical"))
"""The tags that are set against each other, in whatever task bears them."""


@dataclass(frozen=True)
class Gap:
    """One method's accuracy on the items with `tag`, less that on the items with `against`."""

    method: str
    tag: str
    against: str
    n: int
    """The items on each side."""
    families: int
    accuracy: float
    against_accuracy: float
    gap: float
    ci95: Interval
    p: float


def score_gaps(run: Run) -> list[Gap]:
    """Paired by family, so only over the families that have equally many items on each side."""
    tags = set().union(*{row.tags for row in run.rows})
    if not any(map(tags.issuperset, CONTRASTS)):
        return []
    return [gap for method, own in run_outcomes(run).items() for gap in _gaps(method, own)]


def _gaps(method: str, outcomes: Outcomes) -> Iterator[Gap]:
    items = outcomes[~outcomes.seen & (outcomes.answer > 0)]
    for contrast in CONTRASTS:
        sides = [np.array([tag in tags for tags in items.tags], dtype=bool) for tag in contrast]
        sizes, rival_sizes = (np.bincount(items.family, side) for side in sides)
        matched = (sizes == rival_sizes) & (sizes > 0)
        if not matched.any():
            continue
        hits, rival_hits = (np.bincount(items.family, s & items.correct)[matched] for s in sides)
        leads, n = hits - rival_hits, int(sizes[matched].sum())
        yield Gap(
            method,
            *contrast,
            n=n,
            families=len(leads),
            accuracy=float(hits.sum() / n),
            against_accuracy=float(rival_hits.sum() / n),
            gap=float(leads.sum() / n),
            ci95=difference_interval(leads, sizes[matched]),
            p=sign_flip_p(leads),
        )
