"""Sorts the methods of any runs into the lines of one table, and tests them against a baseline."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.errors import HarnessError
from harness.results.format import Benchmark, Run, RunRecord
from harness.results.labels import (
    credited_model,
    distinguishing,
    known_training,
    partial_run,
    traits,
)
from harness.scoring import ALL, Score
from harness.scoring.intervals import Interval
from harness.scoring.outcomes import Outcomes
from harness.scoring.paired import SIGNIFICANCE, holm, sign_flip_p
from harness.scoring.scores import FULL_COVERAGE, run_outcomes, score
from harness.tables import percent

METRICS = {
    "accuracy": "Accuracy",
    "pair_accuracy": "Pair accuracy",
    "robust_accuracy": "Robust accuracy",
    "robust_pair_accuracy": "Robust pair accuracy",
    "both_orders_accuracy": "Accuracy in both orders",
}
_INTERVALS = {"accuracy": "ci95", "robust_accuracy": "robust_ci95"}
_COUNTS = dict(zip(METRICS, ("n", "n_pairs", "n_robust", "n_robust_pairs", "n"), strict=True))


@dataclass
class Figure:
    value: float | None
    n: int
    ci95: Interval | None
    at_chance: bool
    coverage: float | None
    caveats: list[str]
    benchmark: Benchmark
    outcomes: Outcomes
    p: float | None = None
    """Against the baseline, after Holm's correction."""

    @property
    def differs(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANCE

    def record(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("benchmark", "outcomes")}


@dataclass(eq=False)
class Line:
    system: str
    method: str
    traits: list[str]
    figures: dict[str, Figure]

    @property
    def name(self) -> str:
        return f"{self.system}:{self.method}".lstrip(":")


def collect_lines(
    runs: Sequence[Run], methods: Sequence[str], by: str | None, metric: str
) -> tuple[list[Line], list[str]]:
    """The lines, and the names of the tasks. By task, a system's runs share one line."""
    tasks = _task_names(runs)
    by_lang = by == "lang" or (by is None and len(set(tasks)) == 1)
    langs = {row.lang for run in runs for row in run.rows}
    lines: dict[object, list[Line]] = defaultdict(list)
    repeats = set()
    for run, task in zip(runs, tasks, strict=True):
        for method, outcomes in run_outcomes(run).items():
            record, system = run.record, _system(run.record, method)
            # Several runs may hold one entry: a control, or a method with and without variants.
            unread = {"controls"} if "robust" in metric else {"controls", "variants"}
            entry = (
                system,
                record.benchmark.model_dump_json(exclude=unread),
                outcomes.choice.tobytes(),
                outcomes.seen.tobytes(),
            )
            if (methods and method not in methods) or entry in repeats:
                continue
            repeats.add(entry)
            figures = _figures(record, method, outcomes, metric)
            if not (by_lang and len(langs) > 1):
                figures = {min(langs) if by_lang else task: figures[ALL]}
            own = lines[system, by_lang and task]
            if not (line := next((e for e in own if e.figures.keys().isdisjoint(figures)), None)):
                label = f"{method} on {task}" if by_lang and len(set(tasks)) > 1 else method
                name = record.name or credited_model(record, method) or ""
                own.append(line := Line(name, label, traits(record, method), {}))
            line.figures |= figures
    return _told_apart([line for own in lines.values() for line in own]), list(dict.fromkeys(tasks))


def compare_with(baseline: Line, lines: Sequence[Line], metric: str) -> None:
    """Gives each figure its p-value against the baseline's, on the items that both have."""
    if metric not in _INTERVALS:
        raise HarnessError(f"--baseline tests only {' and '.join(_INTERVALS)}. Leave it out.")
    tested: list[tuple[Figure, float]] = []
    for line in (line for line in lines if line is not baseline):
        for column, figure in line.figures.items():
            if (base := baseline.figures.get(column)) and len(
                leads := _leads(figure, base, metric)
            ):
                tested.append((figure, sign_flip_p(leads)))
            else:
                figure.caveats.append("not tested, as the baseline has other items or variants")
    for (figure, _), p in zip(tested, holm([p for _, p in tested]), strict=True):
        figure.p = p


def _leads(one: Figure, other: Figure, metric: str) -> Any:
    """By how many items `one` leads in each family. Empty if their items are not the same."""
    robust = metric == "robust_accuracy"
    same = ("data", "variants") if robust else ("data",)
    if any(getattr(one.benchmark, name) != getattr(other.benchmark, name) for name in same):
        return ()
    a, b = (o[(o.answer > 0) & (o.versions > robust)] for o in (one.outcomes, other.outcomes))
    _, in_a, in_b = np.intersect1d(a.item, b.item, return_indices=True)
    a, b = a[in_a], b[in_b]
    right_a, right_b = (a.robust, b.robust) if robust else (a.correct, b.correct)
    return np.bincount(a.family, right_a.astype(np.intp) - right_b)


def _figures(record: RunRecord, method: str, outcomes: Outcomes, metric: str) -> dict[str, Figure]:
    fair = outcomes[~outcomes.seen]
    scores = score(outcomes, "lang", method) | {ALL: score(fair, "pool", method)[ALL]}
    return {
        lang: Figure(
            getattr(own, metric),
            getattr(own, _COUNTS[metric]),
            getattr(own, _INTERVALS[metric]) if metric in _INTERVALS else None,
            metric == "accuracy" and own.at_chance,
            own.coverage,
            list(_caveats(record, own, int(outcomes.seen.sum()), metric)),
            record.benchmark,
            fair if lang == ALL else fair[fair.lang == lang],
        )
        for lang, own in scores.items()
    }


def _caveats(record: RunRecord, own: Score, seen: int, metric: str) -> Iterator[str]:
    if record.system.methods[own.method].track == "imported":
        yield "imported from another program"
    if cause := partial_run(record.benchmark):
        yield f"partial run, with {cause}"
    if langs := record.benchmark.langs:
        yield f"partial run, in {', '.join(langs)} only"
    if own.coverage is not None and own.coverage < FULL_COVERAGE:
        yield f"coverage {percent(own.coverage)}%, and an abstention counts as wrong"
    method = record.system.methods[own.method]
    elsewhere = [each.task for each in method.training if each.task != record.benchmark.task]
    if elsewhere and method.track != "knowledge":
        yield f"trained on {', '.join(dict.fromkeys(elsewhere))}"
    if seen:
        yield f"{seen:,} items seen in training are left out"
    if source := known_training(record, own.method):
        yield f"not zero-shot, as {source}"
    if own.n_robust and metric == "robust_accuracy":
        yield f"taking the first name scores {percent(own.first_floor)}, on {own.n_robust:,} items"
    if "pair" in metric:
        yield f"{getattr(own, _COUNTS[metric]):,} pairs"


def _system(record: RunRecord, method: str) -> str:
    """Equal for one system on any task. A published probe stands in for a small task's folds."""
    own, system = record.system.methods[method], record.system
    model = (system.model, system.revision, system.dtype) if credited_model(record, method) else ()
    settings = {name: value for name, value in own.settings.items() if name != "probe"}
    return repr(
        (
            record.name,
            record.metadata,
            model,
            method,
            settings,
            own.train_langs,
            record.benchmark.seed,
        )
    )


def _task_names(runs: Sequence[Run]) -> list[str]:
    """Each run's task and split, and its data too where one name stands for several."""
    benchmarks = [run.record.benchmark for run in runs]
    titles = [b.task if b.split == "all" else f"{b.task} ({b.split})" for b in benchmarks]
    versions = Counter(
        title for title, _ in {(t, b.data) for t, b in zip(titles, benchmarks, strict=True)}
    )
    return [
        title if versions[title] == 1 else f"{title} v{b.version} {b.data[:4]}"
        for title, b in zip(titles, benchmarks, strict=True)
    ]


def _told_apart(lines: Sequence[Line]) -> list[Line]:
    namesakes: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        namesakes[line.name].append(line)
    for group in namesakes.values():
        for line, own in zip(group, distinguishing([line.traits for line in group]), strict=True):
            line.system = f"{line.system} ({', '.join(own)})".strip() if own else line.system
    return list(lines)
