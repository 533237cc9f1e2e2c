"""The Python entry points of the study. Their arguments are the commands' options."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.errors import HarnessError, unknown
from harness.methods.attention import MIN_TRAINING, filler, is_located
from harness.methods.base import declared_exposure
from harness.methods.linear import Array
from harness.methods.pointer_files import open_pointer
from harness.methods.probe import Probe
from harness.methods.probe_files import load_probe, published_probes
from harness.methods.registry import check_method_name
from harness.models.model import Model
from harness.models.opening import Runtime, open_model
from harness.results.format import Training
from harness.results.signature import describe_training
from harness.run.folds import plan_training
from harness.run.selection import open_task
from harness.run.settings import Names, Settings, names
from harness.run.study.findings import Study
from harness.run.study.head_analysis import check_top, heads_study
from harness.run.study.matrix import transfer_study
from harness.run.study.sentence import attention_view
from harness.run.study.setup import Setup
from harness.run.study.tuning import tuning_study
from harness.schema import Candidate, Problem, Task
from harness.tasks import problem_from_text
from harness.variants.rewriting import with_slot

DEFAULT_TASK = "xwino"
MAX_SENTENCE = 2000
_RUNTIME = Runtime(progress=True)
_UNDETERMINED = "und"
_READERS = ("probe", "pointer")


def transfer(
    model: str | Path | Any,
    task: str | Path | Task = DEFAULT_TASK,
    *,
    protocol: str = "strict",
    method: str = "probe",
    variants: bool = False,
    split: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    lang: Names = (),
    limit: int | None = None,
    seed: int = 0,
    language_file: Names = (),
    train_lang: Names = (),
    train_task: str | Path | None = None,
    train_limit: int | None = None,
    tokenizer: Any = None,
    runtime: Runtime = _RUNTIME,
) -> Study:
    """Train on each language, on all and on all but one, and score every language.

    `model` is a Hub id, an alias, a folder, or a loaded transformers model with its `tokenizer`.
    `train_lang` narrows the rows and `lang` the columns. A language with too little to train on
    has scores of None, and its reason in `details["skipped"]`. `runtime` sets the dtype, device
    and cache. Bad input raises `HarnessError`.
    """
    check_method_name(method)
    return transfer_study(Setup(model, task, protocol, locals()), method)


def heads(
    model: str | Path | Any,
    task: str | Path | Task = DEFAULT_TASK,
    *,
    protocol: str = "strict",
    method: str = "probe",
    top: int = 5,
    draws: int = 20,
    split: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    lang: Names = (),
    limit: int | None = None,
    seed: int = 0,
    language_file: Names = (),
    train_lang: Names = (),
    train_task: str | Path | None = None,
    train_limit: int | None = None,
    tokenizer: Any = None,
    runtime: Runtime = _RUNTIME,
) -> Study:
    """Rank the heads in each language, and score probes and MAS on few of them.

    Every scored probe is trained on `train_lang`, by default English. `top` is the size of the
    shared set, and `draws` the number of random sets in the control. The rankings, their overlap
    and the weights are in `details`. The other arguments are those of `transfer`.

    With `method="pointer"`, `details` has each head's accuracy `before` and `after` tuning instead.
    """
    _check_reader(method)
    setup = Setup(model, task, protocol, locals())
    return tuning_study(setup, top) if method == "pointer" else heads_study(setup, top, draws)


def look(
    model: str | Path | Any,
    sentence: str,
    options: tuple[str, str] | None = None,
    *,
    lang: str | None = None,
    language_file: Names = (),
    method: str = "probe",
    top: int = 5,
    probe: str | Path | None = None,
    task: str | Path | Task | None = None,
    train_lang: Names = (),
    tokenizer: Any = None,
    runtime: Runtime = _RUNTIME,
) -> dict[str, Any]:
    """Where the `top` heads look from the `[pronoun]` or `_` of one sentence.

    The heads are those of `probe`, or of a probe trained on `task`. With neither, they are those
    of the model's published probe or, if it has none, of one trained on XWINO. With
    `method="pointer"` they are the pointer's. The result is what `--json` prints and
    `harness.report.write_sentence` draws.
    """
    _check_reader(method)
    if method == "pointer" and (probe or task or train_lang):
        raise HarnessError(
            "A pointer has its own heads. Leave out --probe, --task and --train-lang."
        )
    if probe and (task or train_lang):
        raise HarnessError("--probe names the heads already. Leave out --task and --train-lang.")
    files = names(language_file)
    problem = _problem(sentence, options, lang or (None if files else _UNDETERMINED), files)
    opened = open_model(model, runtime, tokenizer)
    check_top(opened, top)
    if method == "pointer":
        tuned, weights = open_pointer(opened)
        trainings = declared_exposure(tuned).training
        view = attention_view(tuned, with_slot(problem, filler(tuned)), weights, top)
    else:
        weights, training = _head_weights(opened, probe, task, names(train_lang))
        view, trainings = attention_view(opened, problem, weights, top), (training,)
    identity = opened.identity
    return view | {
        "method": method,
        "model": identity.name,
        "revision": identity.revision,
        "dtype": identity.dtype,
        "trained_on": "; ".join(map(describe_training, trainings)),
    }


def _check_reader(method: str) -> None:
    if method not in _READERS:
        raise unknown("method whose heads can be shown:", method, _READERS)


def _problem(
    sentence: str, options: tuple[str, str] | None, lang: str | None, language_file: Names
) -> Problem:
    if len(sentence) > MAX_SENTENCE:
        raise HarnessError(f"The sentence has over {MAX_SENTENCE:,} characters. Shorten it.")
    if options is None:
        nobody = Candidate("", None)
        return replace(
            problem_from_text(sentence, "1", "2", lang, language_file), candidates=(nobody, nobody)
        )
    problem = problem_from_text(sentence, *options, lang, language_file)
    for candidate in problem.candidates:
        if candidate.span is None:
            raise HarnessError(
                f"{candidate.text!r} is not in the sentence. Write it as it is there."
            )
    return problem


def _head_weights(
    model: Model, probe: str | Path | None, task: str | Path | Task | None, langs: tuple[str, ...]
) -> tuple[Array, Training]:
    saved = [load_probe(probe)] if probe else []
    if not (probe or task or langs):
        saved = list(published_probes(model.identity))
    if saved:
        fullest = max(saved, key=lambda each: len(each.weights))
        fullest.check_model(model.identity)
        return fullest.head_weights(), fullest.training
    settings = Settings(train_lang=langs)
    # None of the task's items is scored here, so nothing can leak.
    source = replace(open_task(task or DEFAULT_TASK, settings), links_translations=True)
    plan = plan_training(source, settings)
    plan.require("probe", MIN_TRAINING, is_located)
    training = plan.description.model_copy(update={"protocol": "all at once"})
    return Probe(model).fit(plan.pool).head_weights, training
