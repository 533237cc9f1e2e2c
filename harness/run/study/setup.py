"""What both studies start from: an evaluation for each set of training languages."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from harness.errors import HarnessError, unknown
from harness.models.opening import Runtime, open_model
from harness.results.signature import benchmark_signature, describe_training, system_signature
from harness.run.evaluation import Evaluation, Planner
from harness.run.folds import TooLittleTraining, plan_training
from harness.run.provenance import provenance
from harness.run.selection import languages, open_task, scored_items
from harness.run.settings import Settings
from harness.run.study.paper import LEAKS, plan_resamples
from harness.schema import Task, language_code
from harness.scoring import ALL

_PLANNERS: dict[str, Planner] = {"strict": plan_training, "paper": plan_resamples}


class Setup:
    def __init__(
        self, model: Any, task: str | Path | Task, protocol: str, options: Mapping[str, Any]
    ):
        """`options` are the arguments of `transfer` or `heads`."""
        if protocol not in _PLANNERS:
            raise unknown("protocol", protocol, _PLANNERS)
        self._started, self.protocol = perf_counter(), protocol
        self.settings = settings = Settings.among({"variants": False, **options})
        self.task = open_task(task, settings)
        scored = scored_items(self.task, settings.lang, settings.limit)
        if not any(item.answer for item in scored):
            raise HarnessError(
                f"{self.task.name} has no answers to score. Use a split that has them."
            )
        self.langs = languages(scored)
        everything = _PLANNERS[protocol](
            replace(self.task, links_translations=True), replace(settings, train_lang=(ALL,))
        )
        self.trainable = everything.description.langs
        self._runtime: Runtime = options["runtime"]
        self.model = open_model(model, self._runtime, options["tokenizer"])

    def asked_langs(self) -> tuple[str, ...]:
        """What `--train-lang` names, if anything."""
        if self.settings.train_lang == (ALL,):
            return self.trainable
        langs = tuple(dict.fromkeys(map(language_code, self.settings.train_lang)))
        if absent := set(langs) - set(self.trainable):
            raise unknown("language to train on:", min(absent), self.trainable)
        return langs

    def studied_langs(self) -> tuple[str, ...]:
        """The languages that can be trained on, narrowed by `--lang` if it names any of them."""
        narrowed = tuple(lang for lang in self.trainable if lang in self.langs)
        return narrowed if narrowed and self.settings.lang else self.trainable

    def evaluation(self, method: str, langs: tuple[str, ...]) -> Evaluation:
        settings, planner = replace(self.settings, train_lang=langs), _PLANNERS[self.protocol]
        return Evaluation(self.model, self.task, [method], settings, self._runtime, planner)

    def evaluations(
        self, method: str, sets: Mapping[str, tuple[str, ...]]
    ) -> tuple[dict[str, Evaluation], dict[str, str]]:
        """One for each named set of languages, and why the rest have none."""
        possible, skipped = {}, {}
        for name, langs in sets.items():
            try:
                possible[name] = self.evaluation(method, langs)
            except TooLittleTraining as error:
                skipped[name] = str(error)
        if not possible:
            raise TooLittleTraining(next(iter(skipped.values())))
        return possible, skipped

    def details(
        self,
        study: str,
        evaluations: Mapping[str, Evaluation],
        own: Mapping[str, Any],
        leaks: Iterable[str] = (),
    ) -> dict[str, Any]:
        """`own` are the study's own options, and `leaks` what it adds to the paper protocol's."""
        given = self.settings.changed | {"protocol": self.protocol, **own}
        # Unlike eval, a study makes no variants unless it is asked to.
        if given.pop("variants", True):
            given["variants"] = True
        source = {"task": self.task.source or self.task.name}
        origin = provenance([study], self.model, self._runtime, source | given, self._started)
        evaluation = next(iter(evaluations.values()))
        [(name, method)] = evaluation.methods.items()
        earlier = method.exposure.training
        update = {
            "settings": method.settings | {n: str(v) for n, v in given.items()},
            "training": earlier,
        }
        record = evaluation.method_record(name).model_copy(update=update)
        benchmark = f"{benchmark_signature(evaluation.benchmark)}|protocol:{self.protocol}"
        system = system_signature(evaluation.system({own.get("method", study): record}))
        return {
            "study": study,
            "model": self.model.identity.name,
            "task": self.task.name,
            "train_task": self.settings.train_task,
            "langs": list(self.langs),
            "limit": self.settings.limit,
            "protocol": self.protocol,
            "leaks": [*LEAKS, *leaks] if self.protocol == "paper" else [],
            "fine_tuned_on": [describe_training(each) for each in earlier],
            "signature": {"benchmark": benchmark, "system": system},
            "provenance": origin.model_dump(mode="json"),
            "training": {
                key: each.plan.description.model_dump(mode="json")
                for key, each in evaluations.items()
                if each.methods[name].needs_training
            },
            **own,
        }
