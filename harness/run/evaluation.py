"""One model on one task. Making an `Evaluation` checks everything; `run` does the long work."""

import logging
import time
from collections.abc import Sequence
from functools import cached_property

from harness.errors import HarnessError
from harness.methods.base import Context, Method
from harness.methods.catalogue import DEFAULTS, methods_for
from harness.methods.probe_files import SavedProbe, load_probe, published_probes
from harness.methods.registry import build_method
from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import Benchmark, MethodRecord, Row, Run, RunRecord, System, data_hash
from harness.run.predicting import predict
from harness.run.protocol import Fold, TooLittleTraining, TrainingPlan, plan_training
from harness.run.provenance import eval_command, provenance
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

_LOG = logging.getLogger(__name__)


class Evaluation:
    def __init__(
        self,
        model: Model | None,
        task: Task,
        methods: Sequence[str],
        settings: Settings,
        runtime: Runtime,
        task_source: str | None = None,
    ) -> None:
        """`task_source` is what `--task` was given, when that is not the task's name."""
        self.task, self.settings, self._runtime = task, settings, runtime
        self._task_source = task_source or task.name
        self._originals = scored_items(task, settings.lang, settings.limit)
        probes = self._saved_probes(model)
        self.context = Context(
            model,
            settings.seed,
            settings.shots,
            settings.parser,
            settings.kb,
            runtime.cache,
            probes,
        )
        self.methods = self._build(methods)
        self.model = model if any(method.model for method in self.methods.values()) else None
        self._items, self._no_variants = with_versions(
            self._originals, settings.seed, settings.variants, settings.controls
        )
        if self.model is not None:
            check_lengths(self.model, self._items, self._training_items())

    @cached_property
    def training(self) -> TrainingPlan:
        return plan_training(self.task, self.settings)

    def run(self) -> Result:
        started = time.perf_counter()
        records, columns = {}, []
        for name, method in self.methods.items():
            records[name], rows = self._apply(name, method)
            columns.append(rows)
        identity = self.model.identity if self.model else None
        command = eval_command(
            self.model, self._task_source, list(self.methods), self.settings, self._runtime
        )
        record = RunRecord(
            benchmark=self._benchmark(),
            system=System(
                model=identity.name if identity else None,
                revision=identity.revision if identity else None,
                dtype=identity.dtype if identity else None,
                methods=records,
            ),
            provenance=provenance(
                command, self._task_source, self.model, time.perf_counter() - started
            ),
            no_variants=self._no_variants,
        )
        return Result(
            Run(record, tuple(row for rows in zip(*columns, strict=True) for row in rows))
        )

    def _apply(self, name: str, method: Method) -> tuple[MethodRecord, list[Row]]:
        exposure = method.exposure
        folds, training = [Fold([], {item.family for item in self._items})], exposure.training
        if method.needs_training:
            folds, training = self.training.folds, (*training, self.training.description)
        shots = self.settings.shots
        noun = f"With the examples of --shots {shots}, item" if shots else "Item"
        with naming_items(self._items + self._training_items(), noun):
            predictions, head_weights = predict(name, method, self._items, folds)
        seen = overlapping_families(self.task.items, exposure.fingerprints)
        record = MethodRecord(
            track="trained" if training and method.track == "zero-shot" else method.track,
            settings=method.settings,
            training=training,
            head_weights=head_weights,
        )
        return record, [
            _row(item, name, prediction, item.family in seen)
            for item, prediction in zip(self._items, predictions, strict=True)
        ]

    def _saved_probes(self, model: Model | None) -> tuple[SavedProbe, ...]:
        settings = self.settings
        if settings.probe:
            return (load_probe(settings.probe),)
        if model is not None and self.task.too_small_to_train and not settings.asks_to_train:
            return published_probes(model.identity)
        return ()

    def _build(self, asked: Sequence[str]) -> dict[str, Method]:
        model, names = self.context.model, list(asked)
        if self.settings.probe:
            saved = self.context.probes[0].method
            names += [saved] * (f"kb+{saved}" not in names)
        is_default = not names
        if is_default:
            if model is None:
                free = ", ".join(methods_for(None))
                raise HarnessError(f"Give --model, or a --method that needs none: {free}.")
            names = list(DEFAULTS[model.identity.kind])
        methods = {name: build_method(name, self.context) for name in dict.fromkeys(names)}
        if self.settings.shots and not any("shots" in m.settings for m in methods.values()):
            raise HarnessError(f"--shots is for the methods {', '.join(methods_for('causal'))}.")

        if self.settings.asks_to_train and not any(m.needs_training for m in methods.values()):
            _LOG.warning("None of these methods is trained here, so --train-... has no effect.")
        untrained = {name: m for name, m in methods.items() if not m.needs_training}
        try:
            for name, method in methods.items():
                if method.needs_training:
                    self.training.require(name, method.min_training, method.can_train_on)
        except TooLittleTraining as error:
            if not (is_default and untrained):
                raise
            _LOG.warning("%s Running only %s.", error, ", ".join(untrained))
            return untrained
        return methods

    def _benchmark(self) -> Benchmark:
        task, settings, langs = self.task, self.settings, languages(self._originals)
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

    def _training_items(self) -> list[Item]:
        trains = any(method.needs_training for method in self.methods.values())
        return self.training.pool if trains else []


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
