"""Single problems with the reasons for their answers, from a stored run or from the user."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

from harness.errors import HarnessError, unknown
from harness.methods.attention import is_located
from harness.methods.base import Context, Method
from harness.methods.catalogue import SUMMARIES, inner_method, methods_for
from harness.methods.knowledge import Ensemble
from harness.methods.pointer_files import pointer_folder
from harness.methods.probe_files import published_probes
from harness.methods.registry import build_method, check_method_name
from harness.models.model import Identity, Model
from harness.models.opening import Runtime, open_model
from harness.models.queries import Kind
from harness.results.format import Row, Run, System
from harness.run.choosing import context_for
from harness.run.evaluation import Evaluation
from harness.run.folds import TooLittleTraining, plan_training
from harness.run.provenance import pinned_name
from harness.run.selection import fills_hash, versions_of, with_other_order
from harness.run.settings import Names, Settings, names, take_runtime
from harness.schema import ORIGINAL, Item, Problem, Reply, Task, language_code
from harness.variants.near_mentions import with_near_mentions


class Answer(NamedTuple):
    row: Row
    problem: Problem | None
    """None for a variant that today's rules no longer make."""
    texts: list[str]
    """Exactly what the model read."""
    explanation: list[str]
    reply: Reply | None = None


def item_rows(run: Run, wanted: str) -> list[Row]:
    """The rows of one item, and then those of its twins."""
    groups = {(row.lang, row.group) for row in run.rows if row.item == wanted}
    if not groups:
        raise HarnessError(
            f"The run has no item {wanted!r}. Its ids look like {run.rows[0].item!r}."
        )
    rows = [row for row in run.rows if (row.lang, row.group) in groups]
    return sorted(rows, key=lambda row: row.item != wanted)


def missed_rows(run: Run, langs: Sequence[str], tags: Sequence[str]) -> list[Row]:
    """The wrong answers and abstentions on items in any of `langs` that have all of `tags`."""
    langs = [language_code(lang) for lang in langs]
    present = {"language": {r.lang for r in run.rows}, "tag": {t for r in run.rows for t in r.tags}}
    for (kind, known), asked in zip(present.items(), (langs, tags), strict=True):
        if strangers := set(asked) - known:
            raise unknown(f"{kind} for this run:", min(strangers), sorted(known))
    missed = (r for r in run.rows if r.variant == ORIGINAL and r.answer and r.choice != r.answer)
    return [r for r in missed if r.lang in (langs or [r.lang]) and set(tags) <= set(r.tags)]


def inspect_item(
    run: Run, task: Task | None, wanted: str, context: Context, facts: bool
) -> Iterator[Answer]:
    """Each method's answer to each version of a stored item, and to its twins as written."""
    rows = [r for r in item_rows(run, wanted) if r.item == wanted or r.variant == ORIGINAL]
    versions = versions_of(run, task) if task else []
    problems = {(item.id, item.variant): item.problem for item in with_other_order(versions)}
    if task is None or any(own.track == "imported" for own in run.record.system.methods.values()):
        for row in rows:
            yield Answer(
                row, problems.get((row.item, row.variant)), [], [], run.replies.get(row.key)
            )
        return
    context = replace(context, model=_reopened(run.record.system), seed=run.record.benchmark.seed)
    rebuilt: dict[str, Method | str] = {}
    for name, stored in run.record.system.methods.items():
        try:
            rebuilt[name] = _rebuilt(run, name, task, wanted, context)
            if stored.fills and stored.fills != fills_hash(versions):
                rebuilt[name] = "The rules of grammar have changed since the run."
        except HarnessError as error:
            rebuilt[name] = str(error)
    for row in rows:
        problem, method = problems.get((row.item, row.variant)), rebuilt[row.method]
        is_main, texts, lines = (row.item, row.variant) == (wanted, ORIGINAL), [], []
        try:
            if isinstance(method, str):
                raise HarnessError(method)
            if problem:
                texts = method.texts(problem)
                lines = _explained(method, problem, context, facts) if is_main else []
            if is_main and method.fills_slot and not run.record.system.methods[row.method].fills:
                lines.append("(The run does not record its fills. These are by today's rules.)")
        except HarnessError as error:
            lines = [f"(No details: {error})"] * is_main
        yield Answer(row, problem, texts, lines, run.replies.get(row.key))


def _reopened(system: System) -> Model | None:
    """The run's model or, failing that, a stand-in with which texts can be made but not scored."""
    if not (system.model and system.revision):
        return None
    cause = "The model was a server's, or was passed in from Python."
    if system.dtype and not system.revision.startswith("memory-"):
        try:
            model = open_model(pinned_name(system.model, system.revision), Runtime(system.dtype))
            if model.identity.revision == system.revision:
                return model
            cause = "The model's files have changed since the run."
        except HarnessError as error:
            cause = str(error)

    def refuse() -> NoReturn:
        raise HarnessError(cause)

    kinds = (SUMMARIES.get(inner_method(name), (None,))[0] for name in system.methods)
    kind: Kind = next((each for each in kinds if each), "encoder")
    return Model(Identity(system.model, system.revision, kind, system.dtype), refuse, cache=False)


def _rebuilt(run: Run, name: str, task: Task, item: str, context: Context) -> Method:
    """The method as it answered `item`. A probe's texts are known without fitting it."""
    stored, options = run.record.system.methods[name], run.record.provenance.options
    # The prompt comes from the run: its file may have changed or gone.
    settings = replace(Settings.among(options), seed=context.seed, prompt=None)
    own_prompt: Any = stored.settings.get("own_prompt")
    context = replace(
        context, prompt=own_prompt, decoding=settings.decoding, refits=settings.asks_to_train
    )
    if "probe" in stored.settings and context.model:
        context = replace(context, probes=context_for(context.model, task, settings, True).probes)
    method = build_method(name, replace(context, shots=settings.shots))
    if "prompt" in stored.settings and method.settings.get("prompt") != stored.settings["prompt"]:
        raise HarnessError("The default prompts have changed since the run.")
    # Format 1 named its parser by fewer of its files.
    told_by = ("rules",) if run.record.format_version == 1 else ("rules", "parser")
    if stored.track == "knowledge" and any(
        method.settings[k] != stored.settings[k] for k in told_by
    ):
        raise HarnessError("The rules or the parser differ. Give the run's --kb and --parser.")
    if "blend" in stored.settings and method.settings.get("blend") != stored.settings["blend"]:
        raise HarnessError("The blend's weights have changed since the run.")
    if not stored.settings.get("shots"):
        return method
    if (
        options
        and (plan := plan_training(task, settings)).description.items == stored.training[-1].items
    ):
        fitted = method.fit(next(fold.train for fold in plan.folds if item in fold.test))
        if isinstance(fitted, Method):
            return fitted
    raise HarnessError("The run's examples cannot be drawn again.")


def resolve_problem(
    problem: Problem, model: str, methods: Names, facts: bool, **options: Any
) -> Iterator[Answer]:
    """Each method's answer and its explanation. `options` are those of `evaluate`."""
    settings = Settings.among(options | {"variants": False})
    runtime, asked = take_runtime(options | {"progress": False}), names(methods)
    for name in asked:
        check_method_name(name)
    needs_model = not asked or {*map(inner_method, asked)} - {*methods_for(None)}
    opened = open_model(model, runtime) if needs_model else None
    if opened and not asked and not settings.probe:
        if pointer_folder(opened) and is_located(with_near_mentions(problem)):
            asked = ("pointer",)
        elif published_probes(opened.identity) and is_located(problem):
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
    run = evaluation.run().run
    problems = {each.variant: each.problem for each in with_other_order([item])}
    for row in run.rows:
        method, own = evaluation.methods[row.method], problems[row.variant]
        lines = _explained(method, own, evaluation.context, facts)
        yield Answer(row, own, method.texts(own), lines, run.replies.get(row.key))
    evaluation.finish()


def _explained(method: Method, problem: Problem, context: Context, facts: bool) -> list[str]:
    lines = method.explain(problem)
    if not (facts and method.track == "knowledge"):
        return lines
    if isinstance(method, Ensemble):
        return [*lines, *method.solution(problem).facts]
    return [*lines, *context.solver.solve([problem])[0].facts]
