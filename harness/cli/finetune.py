"""`harness finetune`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from harness.cli import options
from harness.cli.console import err, out, print_json

if TYPE_CHECKING:
    from harness.finetuning.recipe import Progress


@options.takes(
    "split",
    "columns",
    "seed",
    "language_file",
    "train_lang",
    "train_limit",
    "dtype",
    "device",
    "trust_remote_code",
)
def finetune(
    model: Annotated[str, Option("--model", "-m", help="An encoder.")],
    task: options.TaskName,
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    method: Annotated[
        str, Option(help="The method to tune the model for: mlm or pointer.")
    ] = "mlm",
    fold: Annotated[int, Option(help="The fold held out, if the task has no training split.")] = 0,
    hold_out: Annotated[
        str | None, Option(help="Tasks whose sentences and twins must not be trained on.")
    ] = None,
    epochs: Annotated[
        int | None, Option(help="The most passes over the items. mlm: 10; pointer: 2.")
    ] = None,
    patience: Annotated[
        int | None, Option(help="mlm: stop after this many epochs with no gain, 2.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="AdamW's. mlm: 5e-6, constant; pointer: 3e-4 at its peak.")
    ] = None,
    batch_size: Annotated[
        int | None, Option(help="Items in a step, over all processes. mlm: 8; pointer: 32.")
    ] = None,
    alpha: Annotated[float | None, Option(min=0, help="mlm: the margin's weight, 20.")] = None,
    beta: Annotated[float | None, Option(min=0, help="mlm: the margin, 0.2.")] = None,
    rank: Annotated[int | None, Option(help="pointer: the adapters' rank, 16.")] = None,
    layers: Annotated[
        str | None, Option(help="pointer: the layers to tune, from 0. Of 24, 7-18.")
    ] = None,
    json: options.Json = False,
    **shared: Any,
) -> None:
    """Tune an encoder on a task: all of it for mlm, or small adapters for pointer.

    Run the same command again to resume an interrupted job.

    Example: harness finetune --method pointer --model mbert --task winogrande --output pointer
    """
    # Torch reads this once. Huge pages halve the cost of each step's new gradients.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if method == "pointer":
        # Batches differ in length, and oneDNN would keep a thousand routines for them: gigabytes.
        for cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "64")
    from harness.finetuning import job
    from harness.finetuning.recipe import recipe_for
    from harness.models.distributed import is_main_process
    from harness.run.selection import open_task
    from harness.run.settings import Settings, names, take_runtime

    own: dict[str, object] = {"epochs": epochs, "patience": patience, "batch_size": batch_size}
    own |= {"learning_rate": learning_rate, "fold": fold, "hold_out": names(hold_out)}
    recipe = recipe_for(
        method, own | {"alpha": alpha, "beta": beta, "rank": rank, "layers": layers}
    )
    settings, runtime = Settings.among(shared), take_runtime(shared)
    progress = job.finetune(
        model, open_task(task, settings), output, recipe, settings, runtime, print_epoch
    )
    if not is_main_process():
        return
    if json:
        history = [epoch.model_dump() for epoch in progress.epochs]
        print_json({"output": str(output), "kept_epoch": progress.best_epoch, "history": history})
    else:
        out.print(f"Kept epoch {progress.best_epoch} in {output}. Score it with --method {method}.")


def print_epoch(progress: "Progress") -> None:
    last = progress.epochs[-1]
    err.print(f"On the stopping groups: loss {last.loss:.3f}, accuracy {last.accuracy:.1%}")
