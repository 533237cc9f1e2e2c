"""What both studies start from, and the description that both carry."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, TypeVar

from pydantic import JsonValue

from harness.errors import unknown
from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import RunRecord
from harness.results.signature import benchmark_signature, describe_training, system_signature
from harness.run.protocol import TooLittleTraining
from harness.run.provenance import pinned_name, provenance
from harness.run.selection import languages
from harness.run.settings import Settings
from harness.run.study.protocols import Protocol
from harness.schema import language_code
from harness.scoring import ALL

Plan = TypeVar("Plan")
TrainingSets = dict[str, tuple[str, ...]]
"""The languages to train on, under the name that `train_lang` gives them."""

_OPTIONS = ("split", "lang", "limit", "seed", "train_lang", "train_task", "train_limit")


@dataclass(frozen=True)
class Setup:
    model: Model
    protocol: Protocol
    runtime: Runtime
    task_source: str
    started: float = field(default_factory=perf_counter)

    def asked_langs(self) -> tuple[str, ...]:
        """What `--train-lang` names, if anything."""
        present, asked = self.protocol.trainable, self.protocol.settings.train_lang
        if asked == (ALL,):
            return present
        langs = tuple(dict.fromkeys(map(language_code, asked)))
        for lang in langs:
            if lang not in present:
                raise unknown("language to train on:", lang, present)
        return langs

    def studied_langs(self) -> tuple[str, ...]:
        """The languages that can be trained on, narrowed by `--lang` if it names any of them."""
        present, scored = self.protocol.trainable, languages(self.protocol.scored)
        narrowed = tuple(lang for lang in present if lang in scored)
        return narrowed if narrowed and self.protocol.settings.lang else present

    def details(
        self, study: str, record: RunRecord, options: Mapping[str, JsonValue], leaks: Iterable[str]
    ) -> dict[str, Any]:
        """`record` is that of one evaluation in the study, and `options` are the study's own."""
        protocol, identity = self.protocol, self.model.identity
        given = {name: getattr(protocol.settings, name) for name in _OPTIONS}
        given = {name: value for name, value in given.items() if value != getattr(Settings, name)}
        given = {n: ",".join(v) if isinstance(v, tuple) else v for n, v in given.items()}
        given |= {"protocol": protocol.name, **options}

        words = ["harness", study, "--model", pinned_name(identity.name, identity.revision)]
        words += ["--dtype", str(identity.dtype), "--task", self.task_source]
        words += ["--trust-remote-code"] * self.runtime.trust_remote_code
        for name, value in given.items():
            option = f"--{name.replace('_', '-')}"
            words += [option] * value if isinstance(value, bool) else [option, str(value)]
        seconds = perf_counter() - self.started
        origin = provenance(shlex.join(words), self.task_source, self.model, seconds)

        [method] = record.system.methods.values()
        earlier = tuple(each for each in method.training if each.protocol == "fine-tuned")
        method = method.model_copy(
            update={"settings": method.settings | given, "training": earlier}
        )
        name = str(options.get("method", study))
        system = record.system.model_copy(update={"methods": {name: method}})
        return {
            "study": study,
            "model": identity.name,
            "task": protocol.task.name,
            "train_task": protocol.settings.train_task,
            "langs": list(languages(protocol.scored)),
            "protocol": protocol.name,
            "leaks": list(leaks),
            "fine_tuned_on": [describe_training(each) for each in earlier],
            "signature": {
                "benchmark": f"{benchmark_signature(record.benchmark)}|protocol:{protocol.name}",
                "system": system_signature(system),
            },
            "provenance": origin.model_dump(mode="json"),
        }


def plan_each(
    sets: TrainingSets, plan: Callable[[tuple[str, ...]], Plan]
) -> tuple[dict[str, Plan], dict[str, str]]:
    """The plan for each set, and why the rest have none. Only having none at all is an error."""
    plans, skipped = {}, {}
    for name, langs in sets.items():
        try:
            plans[name] = plan(langs)
        except TooLittleTraining as error:
            skipped[name] = str(error)
    if not plans:
        raise TooLittleTraining(next(iter(skipped.values())))
    return plans, skipped
