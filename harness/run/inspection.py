"""Brings back what a stored run leaves out: the sentences, and how each was scored."""

from dataclasses import replace

from harness.errors import HarnessError
from harness.methods.base import Context
from harness.methods.registry import build_method
from harness.models.opening import Runtime, open_model
from harness.results.format import RunRecord, data_hash
from harness.run.provenance import pinned_name
from harness.run.selection import with_versions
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
        lines = method.explain(problem)
        if facts and stored.track == "knowledge":
            lines += context.solver.solve([problem])[0].facts
    except HarnessError as error:
        return [f"(No details: {error})"]
    return lines
