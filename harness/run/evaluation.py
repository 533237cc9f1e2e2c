"""One model on one task. Making an `Evaluation` checks everything; `run` does the long work."""

from collections.abc import Callable, Sequence
from functools import cached_property
from time import perf_counter

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.frozen import builder, in_bulk
from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import (
    Benchmark,
    MethodRecord,
    Row,
    Run,
    RunRecord,
    System,
    controls_hash,
    data_hash,
    variants_hash,
)
from harness.results.signature import run_identity
from harness.run.choosing import choose_methods, context_for
from harness.run.folds import Fold, TrainingPlan, plan_training
from harness.run.predicting import predict
from harness.run.provenance import provenance
from harness.run.result import Result
from harness.run.selection import (
    check_lengths,
    fills_hash,
    languages,
    naming_items,
    scored_items,
    with_other_order,
    with_versions,
)
from harness.run.settings import Settings
from harness.schema import Item, Prediction, Reply, Task
from harness.splits import overlapping_families
from harness.tasks.language_files import language_digest

Planner = Callable[[Task, Settings], TrainingPlan]

_new_row = builder(Row)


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
        """Call `finish` once the result is stored."""
        started, records = perf_counter(), {}
        rows: list[Row] = []
        replies: dict[tuple[str, str, str], Reply] = {}
        for name in self.methods:
            predictions, head_weights = self._predict(name)
            records[name] = self.method_record(name, head_weights)
            rows += (own := self.rows(name, predictions))
            replies |= {
                row.key: p.reply for row, p in zip(own, predictions, strict=True) if p.reply
            }
        if len(self.methods) > 1:
            place = {(item.id, item.variant): n for n, item in enumerate(self._in_both_orders)}
            rows.sort(key=lambda row: place[row.item, row.variant])
        return Result(Run(self._record(records, started), tuple(rows), replies), self.task)

    def finish(self) -> None:
        if self.context.model:
            self.context.model.finish()

    def _predict(self, name: str) -> tuple[list[Prediction], list[list[float]] | None]:
        method, items, shots = self.methods[name], self._asked_by(name), self.settings.shots
        noun = f"With the examples of --shots {shots}, item" if shots else "Item"
        folds = self.plan.folds if method.needs_training else [Fold([], {i.id for i in items})]
        try:
            with naming_items(items + self._trained_on, noun):
                return predict(name, method, items, folds)
        except (HarnessError, KeyboardInterrupt):
            if self.model and self.model.server:
                self.model.server.client.report_unfinished()
            raise

    def _asked_by(self, name: str) -> list[Item]:
        return self._in_both_orders if self.methods[name].depends_on_order else self.items

    @cached_property
    def _in_both_orders(self) -> list[Item]:
        is_needed = any(method.depends_on_order for method in self.methods.values())
        return list(with_other_order(self.items)) if is_needed else self.items

    @cached_property
    def identity(self) -> str:
        """What `run_identity` will give for its run."""
        return run_identity(self._record({name: self.method_record(name) for name in self.methods}))

    def _record(self, methods: dict[str, MethodRecord], started: float = 0) -> RunRecord:
        options = {"task": self.task.source or self.task.name, "method": tuple(self.methods)}
        options |= self.settings.changed
        return RunRecord(
            name=self.settings.name,
            metadata=dict(self.settings.metadata),
            benchmark=self.benchmark,
            system=self.system(methods),
            provenance=provenance(["eval"], self.model, self._runtime, options, started),
            no_variants=self._no_variants,
            left_out=dict(self.task.left_out),
        )

    @in_bulk()
    def rows(self, name: str, predictions: Sequence[Prediction]) -> list[Row]:
        method = self.methods[name]
        seen = overlapping_families(self.task.items, method.exposure.fingerprints)
        seen |= self.plan.seen if method.needs_training else set()
        return [
            row_for(item, name, prediction, item.family in seen)
            for item, prediction in zip(self._asked_by(name), predictions, strict=True)
        ]

    def method_record(self, name: str, weights: list[list[float]] | None = None) -> MethodRecord:
        method = self.methods[name]
        training = method.exposure.training
        if method.needs_training:
            fitted_on = self.plan.description
            if method.fills_slot:
                data = digest(fitted_on.data, fills_hash(self.plan.pool))
                fitted_on = fitted_on.model_copy(update={"data": data})
            training += (fitted_on,)
        return MethodRecord(
            track="trained" if training and method.track == "zero-shot" else method.track,
            settings=method.settings,
            training=training,
            fills=self._fills if method.fills_slot else None,
            head_weights=weights,
            model_unused=self.model is not None and method.model is None,
        )

    @cached_property
    def _fills(self) -> str:
        return fills_hash(self.items)

    def system(self, methods: dict[str, MethodRecord]) -> System:
        if self.model is None:
            return System(model=None, revision=None, dtype=None, methods=methods)
        known = self.model.identity
        return System(
            model=known.name,
            revision=known.revision,
            dtype=known.dtype,
            base=known.base,
            methods=methods,
        )

    @cached_property
    def benchmark(self) -> Benchmark:
        task, settings, langs = self.task, self.settings, languages(self.items)
        return Benchmark(
            task=task.name,
            version=task.version,
            split=task.split,
            data=data_hash(task.items),
            variants=variants_hash(self.items) if settings.variants else None,
            seed=settings.seed,
            langs=None if set(langs) == set(languages(task.items)) else tuple(sorted(langs)),
            limit=settings.limit,
            controls=controls_hash(self.items) if settings.controls else None,
            language=language_digest(self.items),
        )


def row_for(item: Item, method: str, prediction: Prediction, seen: bool) -> Row:
    # In the order of `Row`'s fields: naming them would treble the cost of a row.
    return _new_row(
        item.id,
        item.variant,
        item.problem.lang,
        item.group,
        item.family,
        method,
        prediction.by or method,
        prediction.choice,
        item.answer,
        prediction.scores,
        item.paired,
        item.problem.first_mentioned,
        seen,
        prediction.reason,
        prediction.flags,
        item.tags,
        prediction.option_a,
    )
