"""One model on one task. Making an `Evaluation` checks everything; `run` does the long work."""

from collections.abc import Callable, Sequence
from functools import cached_property
from time import perf_counter

from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import Benchmark, MethodRecord, Row, Run, RunRecord, System, data_hash
from harness.run.choosing import choose_methods, context_for
from harness.run.folds import Fold, TrainingPlan, plan_training
from harness.run.predicting import predict
from harness.run.provenance import provenance
from harness.run.result import Result
from harness.run.selection import (
    check_lengths,
    languages,
    naming_items,
    scored_items,
    with_versions,
)
from harness.run.settings import Settings
from harness.schema import Item, Prediction, Task
from harness.splits import overlapping_families
from harness.variants import VARIANTS_VERSION

Planner = Callable[[Task, Settings], TrainingPlan]


class Evaluation:
    def __init__(
        self,
        model: Model | None,
        task: Task,
        methods: Sequence[str],
        settings: Settings,
        runtime: Runtime,
        planner: Planner = plan_training,
    ) -> None:
        """`planner` gives the folds. It is asked only if some method is trained."""
        self.task, self.settings, self._runtime, self._planner = task, settings, runtime, planner
        scored = scored_items(task, settings.lang, settings.limit)
        self.context = context_for(model, task, settings, runtime.cache)
        self.methods = choose_methods(methods, self.context, settings, lambda: self.plan)
        self.model = model if any(method.model for method in self.methods.values()) else None
        self.items, self._no_variants = with_versions(
            scored, settings.seed, settings.variants, settings.controls
        )
        trains = any(method.needs_training for method in self.methods.values())
        self._trained_on = self.plan.pool if trains else []
        if self.model is not None:
            check_lengths(self.model, self.items, self._trained_on)

    @cached_property
    def plan(self) -> TrainingPlan:
        return self._planner(self.task, self.settings)

    def run(self) -> Result:
        started, shots = perf_counter(), self.settings.shots
        noun = f"With the examples of --shots {shots}, item" if shots else "Item"
        untrained = [Fold([], {item.id for item in self.items})]
        records, columns = {}, []
        for name, method in self.methods.items():
            folds = self.plan.folds if method.needs_training else untrained
            with naming_items(self.items + self._trained_on, noun):
                predictions, head_weights = predict(name, method, self.items, folds)
            records[name] = self.method_record(name, head_weights)
            columns.append(self.rows(name, predictions))
        options = {"task": self.task.source or self.task.name, "method": tuple(self.methods)}
        origin = provenance(
            "eval", self.model, self._runtime, options | self.settings.changed, started
        )
        record = RunRecord(
            benchmark=self.benchmark,
            system=self.system(records),
            provenance=origin,
            no_variants=self._no_variants,
        )
        return Result(
            Run(record, tuple(row for rows in zip(*columns, strict=True) for row in rows))
        )

    def rows(self, name: str, predictions: Sequence[Prediction]) -> list[Row]:
        seen = overlapping_families(self.task.items, self.methods[name].exposure.fingerprints)
        return [
            _row(item, name, prediction, item.family in seen)
            for item, prediction in zip(self.items, predictions, strict=True)
        ]

    def method_record(self, name: str, weights: list[list[float]] | None = None) -> MethodRecord:
        method = self.methods[name]
        training = method.exposure.training
        if method.needs_training:
            training += (self.plan.description,)
        track = "trained" if training and method.track == "zero-shot" else method.track
        return MethodRecord(
            track=track, settings=method.settings, training=training, head_weights=weights
        )

    def system(self, methods: dict[str, MethodRecord]) -> System:
        if self.model is None:
            return System(model=None, revision=None, dtype=None, methods=methods)
        known = self.model.identity
        return System(model=known.name, revision=known.revision, dtype=known.dtype, methods=methods)

    @property
    def benchmark(self) -> Benchmark:
        task, settings, langs = self.task, self.settings, languages(self.items)
        return Benchmark(
            task=task.name,
            version=task.version,
            split=task.split,
            data=data_hash(task.items),
            variants=VARIANTS_VERSION if settings.variants else None,
            seed=settings.seed,
            langs=None if set(langs) == set(languages(task.items)) else tuple(sorted(langs)),
            limit=settings.limit,
        )


def _row(item: Item, method: str, prediction: Prediction, seen: bool) -> Row:
    return Row(
        item=item.id,
        variant=item.variant,
        lang=item.problem.lang,
        group=item.group,
        family=item.family,
        method=method,
        by=prediction.by or method,
        choice=prediction.choice,
        answer=item.answer,
        scores=prediction.scores,
        paired=item.paired,
        first=item.problem.first_mentioned,
        seen=seen,
        reason=prediction.reason,
        flags=prediction.flags,
        tags=item.tags,
    )
