"""The Python entry point."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harness.content.writing import check_new_file, check_new_folder
from harness.errors import HarnessError
from harness.methods.probe import Probe
from harness.methods.probe_files import SavedProbe
from harness.methods.registry import check_method_name
from harness.models.distributed import is_main_process
from harness.models.opening import open_model
from harness.run.choosing import share_methods
from harness.run.evaluation import Evaluation
from harness.run.result import Result
from harness.run.selection import open_task
from harness.run.settings import Names, Settings, names, take_runtime
from harness.schema import Task


def evaluate(
    model: str | Path | Any = None,
    task: str | Path | Task = "wino6",
    methods: Names = (),
    *,
    tokenizer: Any = None,
    split: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    lang: Names = (),
    limit: int | None = None,
    seed: int = 0,
    language_file: Names = (),
    variants: bool = True,
    controls: bool = False,
    train_lang: Names = (),
    train_task: str | Path | None = None,
    train_limit: int | None = None,
    shots: int = 0,
    prompt: str | Path | None = None,
    max_tokens: int | None = None,
    temperature: float = 0.0,
    thinking: str | bool | None = None,
    extra: Mapping[str, Any] | None = None,
    probe: str | Path | None = None,
    parser: str | Path = "stanza",
    kb: Names = (),
    dtype: str = "auto",
    device: str = "auto",
    batch_size: int | None = None,
    cache: bool = True,
    progress: bool = True,
    trust_remote_code: bool = False,
    server: str | None = None,
    name: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    save_probe: str | Path | None = None,
    output: str | Path | None = None,
) -> Result:
    """Evaluate a model on a task, as `harness eval` does.

    `model` is a Hub id, an alias, a folder, or a loaded transformers model with its `tokenizer`,
    which is left as it was. The other arguments are the command's options. Nothing is stored
    unless `output` is given. Bad input raises `HarnessError`.
    """
    options = dict(locals())
    if output is not None:
        check_new_folder(Path(output))
    [evaluation] = plan_evaluations([model], [task], methods, options)
    save = probe_saver(evaluation, Path(save_probe)) if save_probe else None
    result = evaluation.run()
    if output is not None and is_main_process():
        result.save(output)
    evaluation.finish()
    if save:
        save()
    return result


def plan_evaluations(
    models: Sequence[Any],
    tasks: Sequence[str | Path | Task],
    methods: Names,
    options: dict[str, Any],
) -> list[Evaluation]:
    """Each model on each task, all checked. Several models each get the methods that fit them."""
    settings, runtime, asked = Settings.among(options), take_runtime(options), names(methods)
    for method in asked:
        check_method_name(method)
    loaded = [open_task(task, settings) for task in tasks]
    opened = [
        None if m is None else open_model(m, runtime, options.get("tokenizer")) for m in models
    ]
    shares = share_methods(opened, asked, settings) if len(opened) > 1 else [(asked, settings)]
    return [
        Evaluation(model, task, *share, runtime)
        for model, share in zip(opened, shares, strict=True)
        for task in loaded
    ]


def probe_saver(evaluation: Evaluation, path: Path) -> Callable[[], None]:
    """Checks now that the run's first probe can be saved; the function returned saves it."""
    probes = ((n, m) for n, m in evaluation.methods.items() if isinstance(m, Probe))
    if (found := next(probes, None)) is None:
        raise HarnessError(
            "--save-probe needs a probe that this run trains: use --method probe or probe-top5, "
            "and --train-lang to train one where a published probe is the default."
        )
    name, method = found
    check_new_file(path)

    def save() -> None:
        plan, identity = evaluation.plan, method.model.identity
        weights = method.fit(plan.pool).head_weights
        used = zip(*np.nonzero(weights), strict=True)
        if not weights.any():
            raise HarnessError("The probe learnt nothing: all its weights are zero.")
        probe = SavedProbe(
            method=name,
            model=identity.name,
            revision=identity.revision,
            layers=weights.shape[0],
            heads=weights.shape[1],
            training=plan.description.model_copy(update={"protocol": "saved probe"}),
            weights=[(int(layer), int(head), float(weights[layer, head])) for layer, head in used],
            fingerprints=sorted(plan.fingerprints(plan.pool)),
        )
        if is_main_process():
            probe.save(path)

    return save
