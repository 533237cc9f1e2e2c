"""The Python entry point."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.content.writing import check_new_folder
from harness.methods.registry import check_method_name
from harness.models.distributed import is_main_process
from harness.models.model import Model
from harness.models.opening import Runtime, open_model
from harness.run.evaluation import Evaluation
from harness.run.result import Result
from harness.run.settings import Settings
from harness.schema import Task
from harness.tasks import load_task

Names = str | Path | Iterable[str | Path] | None


def evaluate(
    model: str | Path | Any = None,
    task: str | Path | Task = "wino6",
    methods: Names = (),
    *,
    tokenizer: Any = None,
    split: str | None = None,
    lang: Names = (),
    limit: int | None = None,
    seed: int = 0,
    variants: bool = True,
    controls: bool = False,
    train_lang: Names = (),
    train_task: str | Path | None = None,
    train_limit: int | None = None,
    shots: int = 0,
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
    output: str | Path | None = None,
) -> Result:
    """Evaluate a model on a task, as `harness eval` does.

    `model` is a Hub id, an alias, a folder, or a loaded transformers model with its `tokenizer`,
    which is left as it was. The other arguments are the command's options. Nothing is stored
    unless `output` is given. Bad input raises `HarnessError`.
    """
    settings = Settings(
        split=split,
        lang=names(lang),
        limit=limit,
        seed=seed,
        variants=variants,
        controls=controls,
        train_lang=names(train_lang),
        train_task=str(train_task) if train_task else None,
        train_limit=train_limit,
        shots=shots,
        probe=str(probe) if probe else None,
        parser=str(parser),
        kb=names(kb),
    )
    runtime = Runtime(dtype, device, batch_size, cache, progress, trust_remote_code, server)
    for method in (methods := names(methods)):
        check_method_name(method)
    if output is not None:
        check_new_folder(Path(output))
    source = None if isinstance(task, Task) else str(task)
    loaded = task if isinstance(task, Task) else load_task(str(task), split)
    if model is not None and not isinstance(model, Model):
        model = open_model(model, runtime, tokenizer)
    result = Evaluation(model, loaded, methods, settings, runtime, source).run()
    if output is not None and is_main_process():
        result.save(output)
    return result


def names(value: Names) -> tuple[str, ...]:
    """From `"en,fr"` or `["en", "fr"]`."""
    if isinstance(value, Path):
        return (str(value),)
    entries = value.split(",") if isinstance(value, str) else map(str, value or ())
    return tuple(entry.strip() for entry in entries if entry.strip())
