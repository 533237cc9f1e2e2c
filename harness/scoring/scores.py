"""The figures of a run. docs/metrics.md defines them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from harness.results.columns import of_method, to_columns
from harness.results.format import Row, Run
from harness.scoring.intervals import Interval, includes_chance, interval
from harness.scoring.outcomes import Outcomes, item_outcomes

ALL = "all"
UNSEEN = "unseen"
SEEN = "seen-in-training"
FULL_COVERAGE = 0.98
"""Below this, a table says that a method abstains."""


@dataclass(frozen=True)
class Score:
    """One method on one set of items. Shares are fractions, and None where undefined."""

    method: str
    lang: str
    n: int
    accuracy: float | None = None
    ci95: Interval | None = None
    coverage: float | None = None
    pair_accuracy: float | None = None
    robust_accuracy: float | None = None
    precision: float | None = None
    ties: int = 0
    n_pairs: int = 0
    n_robust: int = 0
    """The items that have variants: the base of robust accuracy and of the figures below."""
    robust_ci95: Interval | None = None
    robust_plain_accuracy: float | None = None
    consistency: float | None = None
    coin_floor: float | None = None
    first_floor: float | None = None
    no_candidates_accuracy: float | None = None
    no_candidates_coverage: float | None = None
    partial_sentence_accuracy: float | None = None
    partial_sentence_coverage: float | None = None
    robust_pair_accuracy: float | None = None
    n_robust_pairs: int = 0
    both_orders_accuracy: float | None = None
    a_share: float | None = None
    """Of the answers in both orders, those that were the option listed as A."""
    unreadable: int = 0
    cut_off: int = 0

    @property
    def at_chance(self) -> bool:
        return includes_chance(self.ci95)


def score_run(run: Run) -> list[Score]:
    """Each method's scores: by language, then pooled."""
    records = run.record.system.methods
    outcomes = run_outcomes(run).items()
    return [s for name, own in outcomes for s in score_method(own, name, records[name].train_langs)]


def score_rows(rows: Iterable[Row], method: str = "", lang: str = ALL) -> Score:
    """The score of any subset of one method's rows. `method` and `lang` only label it."""
    columns = to_columns(list(rows))
    if len(columns["method"].values) > 1:
        raise ValueError("score_rows takes the rows of one method at a time")
    return _figures(item_outcomes(columns), method, lang)


def score_by_tag(run: Run) -> dict[str, list[Score]]:
    """For each tag, each method's score on the items that bear it, pooled over languages."""
    scores: dict[str, list[Score]] = {}
    for method, outcomes in run_outcomes(run).items():
        for tag, own in score(outcomes, "tag", method).items():
            scores.setdefault(tag, []).append(own)
    return dict(sorted(scores.items()))


def run_outcomes(run: Run) -> dict[str, Outcomes]:
    return {name: item_outcomes(of_method(run.columns, name)) for name in run.record.system.methods}


def score_method(outcomes: Outcomes, method: str, trained_on: Sequence[str]) -> list[Score]:
    scores = score(outcomes, "lang", method) | score(outcomes, "pool", method, trained_on)
    return list(scores.values())


def score(
    outcomes: Outcomes,
    by: Literal["lang", "tag", "pool"],
    method: str,
    trained_on: Sequence[str] = (),
) -> dict[str, Score]:
    """The score of each subset. Items seen in training count only in the pool of their own."""
    fair = outcomes[~outcomes.seen]
    if by == "lang":
        subsets = {lang: fair[fair.lang == lang] for lang in fair.langs}
    elif by == "tag":
        places: dict[str, list[int]] = {}
        for place, tags in enumerate(fair.tags):
            for tag in set(tags):
                places.setdefault(tag, []).append(place)
        subsets = {tag: fair[np.array(tagged)] for tag, tagged in places.items()}
    else:
        unseen = fair[~np.isin(fair.lang, trained_on) & bool(trained_on)]
        pools = {UNSEEN: unseen, SEEN: outcomes[outcomes.seen]}
        subsets = {ALL: fair} | {name: pool for name, pool in pools.items() if len(pool)}
    return {k: _figures(subset, method, ALL if by == "tag" else k) for k, subset in subsets.items()}


def _figures(outcomes: Outcomes, method: str, lang: str) -> Score:
    labelled = outcomes.answer > 0
    if not labelled.any():
        return Score(method, lang, len(outcomes), **_answering(outcomes))
    items = outcomes if labelled.all() else outcomes[labelled]
    answered, varied = items.choice > 0, items.versions > 1
    pairs = _twins_with(items, items.correct) == 2
    # Only where the answer moves between the twins can no rule of position get both right.
    testing = (_twins_with(items, varied) == 2) & (_twins_with(items, items.first_correct) == 1)
    robust_pairs = _twins_with(items, items.robust)[testing] == 2
    no_candidates, partial_sentence = items.has_control.T
    return Score(
        method,
        lang,
        n=len(items),
        accuracy=_mean(items.correct),
        ci95=interval(items.correct, items.family),
        pair_accuracy=_mean(pairs),
        robust_accuracy=_mean(items.robust[varied]),
        precision=_mean(items.correct[answered]),
        n_pairs=len(pairs),
        n_robust=int(varied.sum()),
        robust_ci95=interval(items.robust[varied], items.family[varied]) if varied.any() else None,
        robust_plain_accuracy=_mean(items.correct[varied]),
        consistency=_mean(items.consistent[items.switched]),
        coin_floor=_mean(0.5 ** items.versions[varied]),
        first_floor=_mean(items.first_robust[varied]),
        no_candidates_accuracy=_mean(items.control_correct[no_candidates, 0]),
        no_candidates_coverage=_mean(items.control_answered[no_candidates, 0]),
        partial_sentence_accuracy=_mean(items.control_correct[partial_sentence, 1]),
        partial_sentence_coverage=_mean(items.control_answered[partial_sentence, 1]),
        robust_pair_accuracy=_mean(robust_pairs),
        n_robust_pairs=len(robust_pairs),
        both_orders_accuracy=_mean(items.both_orders) if items.has_other_order.any() else None,
        **_answering(items),
    )


def _answering(items: Outcomes) -> dict[str, Any]:
    """The figures that need no answer key."""
    letters = items.letters.sum()
    return {
        "coverage": _mean(items.choice > 0),
        "ties": int(items.tie.sum()),
        "unreadable": int(items.unreadable.sum()),
        "cut_off": int(items.cut_off.sum()),
        "a_share": float(items.letters_a.sum() / letters) if letters else None,
    }


def _twins_with(items: Outcomes, quality: NDArray[np.bool_]) -> NDArray[Any]:
    """For each pair with both twins present, how many have the quality."""
    paired = items.pair >= 0
    pair = items.pair[paired]
    return np.compress(np.bincount(pair) == 2, np.bincount(pair, quality[paired]))


def _mean(values: NDArray[Any]) -> float | None:
    return float(values.sum() / values.size) if values.size else None
