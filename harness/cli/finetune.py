"""`harness finetune`."""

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
    "device",
    "trust_remote_code",
)
def finetune(
    model: Annotated[str, Option("--model", "-m", help="A masked language model.")],
    task: options.TaskName,
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    fold: Annotated[int, Option(help="The fold held out, if the task has no training split.")] = 0,
    epochs: Annotated[int, Option(help="The most passes over the items.")] = 10,
    patience: Annotated[int, Option(help="Stop after this many epochs with no gain.")] = 2,
    learning_rate: Annotated[float, Option(help="AdamW's, constant.")] = 5e-6,
    batch_size: Annotated[int, Option(help="Items in a step, over all processes.")] = 8,
    alpha: Annotated[float, Option(min=0, help="The weight of the margin term.")] = 20.0,
    beta: Annotated[float, Option(min=0, help="The margin.")] = 0.2,
    json: options.Json = False,
    **shared: Any,
) -> None:
    """Fine-tune a masked language model with Kocijan et al.'s margin loss.

    Run the same command again to resume an interrupted job.
    """
    from harness.finetuning import job
    from harness.finetuning.recipe import Recipe
    from harness.models.distributed import is_main_process
    from harness.run.selection import open_task
    from harness.run.settings import Settings, take_runtime

    recipe = Recipe(epochs, patience, learning_rate, batch_size, alpha, beta, fold)
    settings, runtime = Settings.among(shared), take_runtime(shared | {"dtype": "float32"})
    progress = job.finetune(
        model, open_task(task, settings), output, recipe, settings, runtime, print_epoch
    )
    if not is_main_process():
        return
    if json:
        history = [epoch.model_dump() for epoch in progress.epochs]
        print_json({"output": str(output), "kept_epoch": progress.best_epoch, "history": history})
    else:
        out.print(f"Kept epoch {progress.best_epoch} in {output}. Score it with --method mlm.")


def print_epoch(progress: "Progress") -> None:
    last = progress.epochs[-1]
    err.print(f"On the stopping groups: loss {last.loss:.3f}, accuracy {last.accuracy:.1%}")
