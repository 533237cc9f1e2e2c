"""Single problems with the reasons for their answers, from a stored run or from the user."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.errors import HarnessError
from harness.methods.attention import is_located
from harness.methods.base import Context, Method
from harness.methods.catalogue import methods_for
from harness.methods.probe_files import published_probes
from harness.methods.registry import build_method, check_method_name
from harness.models.opening import Runtime, open_model
from harness.results.format import Row, RunRecord, data_hash
from harness.run.evaluation import Evaluation
from harness.run.folds import TooLittleTraining
from harness.run.provenance import pinned_name
from harness.run.selection import with_versions
from harness.run.settings import Names, Settings, names, take_runtime
from harness.schema import Item, Problem, Task
from harness.tasks import load_task
from harness.variants import VARIANTS_VERSION


def task_of(record: RunRecord, source: str | None = None) -> Task:
    """The task that the run scored, refused if its data has changed since."""
    benchmark = record.benchmark
    source = source or record.provenance.task_source or benchmark.task
    task = load_task(source, benchmark.split)
    if data_hash(task.items) != benchmark.data:
        raise HarnessError(
            f"{source} no longer holds the data that this run scored. Name that data with --task."
        )
    return task


def versions_of(item: Item, record: RunRecord) -> dict[str, Problem]:
    """The item's problem under each variant name that today's rules can reproduce."""
    same_rules = record.benchmark.variants == VARIANTS_VERSION
    versions, _ = with_versions([item], record.benchmark.seed, same_rules, controls=True)
    return {version.variant: version.problem for version in versions}


def explanation(
    record: RunRecord, name: str, problem: Problem, context: Context, facts: bool
) -> list[str]:
    """The scored tokens or the derivation, if the method can be rebuilt just as it was."""
    system, stored = record.system, record.system.methods[name]
    fitted_in_run = any(training.protocol != "fine-tuned" for training in stored.training)
    if fitted_in_run or stored.track == "control":
        return []
    try:
        if name != "kb" and system.model and system.revision:
            if system.dtype is None or system.revision.startswith("memory-"):
                return ["(No details: the model was a server's, or was passed in from Python.)"]
            model = open_model(pinned_name(system.model, system.revision), Runtime(system.dtype))
            if model.identity.revision != system.revision:
                return ["(No details: the model's files have changed since the run.)"]
            context = replace(context, model=model)
        method = build_method(name, context)
        if method.settings != stored.settings:
            return [
                "(No details: the rules or the parser differ. Give the run's --kb and --parser.)"
            ]
        return _explained(method, problem, context, facts)
    except HarnessError as error:
        return [f"(No details: {error})"]


def resolve_problem(
    problem: Problem, model: str, methods: Names, facts: bool, **options: Any
) -> Iterator[tuple[Row, list[str]]]:
    """Each method's answer and its explanation. `options` are those of `evaluate`."""
    settings = Settings.among(options | {"variants": False})
    runtime, asked = take_runtime(options | {"progress": False}), names(methods)
    for name in asked:
        check_method_name(name)
    needs_model = not asked or {name.removeprefix("kb+") for name in asked} - {*methods_for(None)}
    opened = open_model(model, runtime) if needs_model else None
    if opened and not asked and not settings.probe:
        if published_probes(opened.identity) and is_located(problem):
            asked = ("probe",)
        elif opened.identity.kind == "encoder":
            asked = ("mlm" if opened.identity.has_head else "mas",)
    item = Item("1", problem, answer=None, group="1", family="1")
    task = Task("the sentence", "1", "all", (item,), too_small_to_train=True)
    try:
        evaluation = Evaluation(opened, task, asked, settings, runtime)
    except TooLittleTraining as error:
        raise HarnessError(
            "One sentence is too little to train on. Give --probe, with a file that `harness eval "
            "--save-probe` wrote, or use a method that needs no training, such as mlm."
        ) from error
    for row in evaluation.run().run.rows:
        yield row, _explained(evaluation.methods[row.method], problem, evaluation.context, facts)


def _explained(method: Method, problem: Problem, context: Context, facts: bool) -> list[str]:
    with_facts = facts and method.track == "knowledge"
    return [
        *method.explain(problem),
        *(context.solver.solve([problem])[0].facts if with_facts else ()),
    ]
