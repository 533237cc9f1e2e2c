"""Two methods on the same items: the paired difference, and where they part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.errors import HarnessError, unknown
from harness.results.columns import to_columns
from harness.results.format import NUMBERED_VARIANTS, Run
from harness.results.signature import benchmark_differences
from harness.scoring.intervals import Interval
from harness.scoring.outcomes import Flags, Integers, Outcomes, item_outcomes
from harness.scoring.paired import difference_interval, sign_flip_p
from harness.scoring.scores import ALL


@dataclass(frozen=True)
class Difference:
    lang: str
    n: int
    a: float
    b: float
    difference: float
    """A's accuracy less B's."""
    ci95: Interval
    only_a: int
    """How many items A alone gets right."""
    only_b: int
    p: float


@dataclass(frozen=True)
class Disagreement:
    item: str
    lang: str
    choice_a: int | None
    choice_b: int | None
    answer: int
    right_a: bool
    right_b: bool


@dataclass(frozen=True)
class Comparison:
    method_a: str
    method_b: str
    results: list[Difference]
    """By language, then pooled."""
    items: list[Disagreement]
    seen_in_training: int
    """How many items were left out because either side was trained on them."""


def compare_runs(
    a: Run, b: Run, methods: Sequence[str] = (), against: str | None = None, robust: bool = False
) -> list[Comparison]:
    """Compare accuracy, or robust accuracy on the items that have variants."""
    ours, theirs = a.record.benchmark, b.record.benchmark
    if not robust:
        theirs = theirs.model_copy(update={name: getattr(ours, name) for name in _immaterial(a, b)})
    if differences := benchmark_differences(ours, theirs):
        raise HarnessError(
            f"The runs have different benchmark signatures ({'; '.join(differences)}). "
            "Evaluate one again with the other's task and options."
        )
    pairs = _method_pairs(a, b, methods, against)
    return [_compare(a, method_a, b, method_b, robust) for method_a, method_b in pairs]


def _immaterial(a: Run, b: Run) -> tuple[str, ...]:
    """The parts of the signature that say nothing of one of the runs, and so cannot differ."""
    if any(m.track == "imported" for run in (a, b) for m in run.record.system.methods.values()):
        return "variants", "seed", "language"
    variants = {run.record.benchmark.variants for run in (a, b)}
    return ("variants",) if NUMBERED_VARIANTS in variants and None not in variants else ()


def _method_pairs(
    a: Run, b: Run, named: Sequence[str], against: str | None
) -> list[tuple[str, str]]:
    in_a, in_b = list(a.record.system.methods), list(b.record.system.methods)
    if against:
        others = [name for name in in_a if a is not b or name != against]
        return [(name, against) for name in named or others or in_a]
    if a is b:
        if len(pair := named or in_a) == 2:
            return [(pair[0], pair[1])]
        raise HarnessError(
            f"Name a second run, or two of this one's methods with --method: {', '.join(in_a)}."
        )
    if common := named or [name for name in in_a if name in in_b]:
        return [(name, name) for name in common]
    if len(in_a) == len(in_b) == 1:
        return [(in_a[0], in_b[0])]
    raise HarnessError(
        f"The runs have no method in common. Choose one with --method ({', '.join(in_a)}) "
        f"and one with --against ({', '.join(in_b)})."
    )


def _compare(run_a: Run, method_a: str, run_b: Run, method_b: str, robust: bool) -> Comparison:
    a, b = _aligned(_outcomes(run_a, method_a), _outcomes(run_b, method_b), robust)
    seen = a.seen | b.seen
    kept = ~seen & (a.answer > 0) & (a.versions > (1 if robust else 0))
    if not kept.any():
        needs = "an answer and variants" if robust else "an answer"
        raise HarnessError(
            f"Nothing to compare: no item has {needs} and is new to both {method_a} and "
            f"{method_b}. Evaluate on a task that has such items."
        )
    a, b = a[kept], b[kept]
    right_a, right_b = (a.robust, b.robust) if robust else (a.correct, b.correct)
    subsets = [(lang, a.lang == lang) for lang in a.langs] + [(ALL, np.ones(len(a), bool))]
    results = [_difference(lang, right_a[s], right_b[s], a.family[s]) for lang, s in subsets]
    items = [
        Disagreement(
            a.item[i],
            str(a.lang[i]),
            int(a.choice[i]) or None,
            int(b.choice[i]) or None,
            int(a.answer[i]),
            bool(right_a[i]),
            bool(right_b[i]),
        )
        for i in np.flatnonzero(right_a != right_b if robust else a.choice != b.choice)
    ]
    return Comparison(method_a, method_b, results, items, int(seen.sum()))


def _outcomes(run: Run, method: str) -> Outcomes:
    if method not in run.record.system.methods:
        raise unknown("method", method, run.record.system.methods)
    rows = [row for row in run.rows if row.method == method]
    return item_outcomes(to_columns(rows))


def _aligned(a: Outcomes, b: Outcomes, robust: bool) -> tuple[Outcomes, Outcomes]:
    position = {item: index for index, item in enumerate(b.item)}
    if len(a) == len(b) == len(position) and set(a.item) == set(position):
        b = b[np.array([position[item] for item in a.item], dtype=np.intp)]
        if (a.answer == b.answer).all() and (not robust or (a.versions == b.versions).all()):
            return a, b
    raise HarnessError(
        "The runs have one benchmark signature, but not the same items, variants and answers. "
        "Evaluate both again with one release."
    )


def _difference(lang: str, right_a: Flags, right_b: Flags, families: Integers) -> Difference:
    _, family = np.unique(families, return_inverse=True)
    lead = right_a.astype(np.intp) - right_b
    leads = np.bincount(family, lead)
    return Difference(
        lang,
        n=len(lead),
        a=float(right_a.mean()),
        b=float(right_b.mean()),
        difference=float(lead.mean()),
        ci95=difference_interval(leads, np.bincount(family)),
        only_a=int((lead > 0).sum()),
        only_b=int((lead < 0).sum()),
        p=sign_flip_p(leads),
    )
