"""`harness finetune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness.cli import options
from harness.cli.console import err, out, print_json
from harness.cli.options import comma_list

if TYPE_CHECKING:
    from harness.finetuning.recipe import Progress


def finetune(
    model: Annotated[str, Option("--model", "-m", help="A masked language model.")],
    task: options.TaskName,
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    split: options.Split = None,
    train_lang: Annotated[
        str | None, Option(help="Languages to train on, or all. By default en.")
    ] = None,
    train_limit: Annotated[int | None, Option(min=1, help="Most items to train on.")] = None,
    fold: Annotated[int, Option(help="The fold held out, if the task has no training split.")] = 0,
    epochs: Annotated[int, Option(help="The most passes over the items.")] = 10,
    patience: Annotated[int, Option(help="Stop after this many epochs with no gain.")] = 2,
    learning_rate: Annotated[float, Option(help="AdamW's, constant.")] = 5e-6,
    batch_size: Annotated[int, Option(help="Items in a step, over all processes.")] = 8,
    alpha: Annotated[float, Option(min=0, help="The weight of the margin term.")] = 20.0,
    beta: Annotated[float, Option(min=0, help="The margin.")] = 0.2,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    trust_remote_code: options.TrustRemoteCode = False,
    json: options.Json = False,
) -> None:
    """Fine-tune a masked language model with Kocijan et al.'s margin loss.

    Run the same command again to resume an interrupted job.
    """
    from harness.finetuning import job
    from harness.finetuning.recipe import Recipe
    from harness.models.distributed import is_main_process
    from harness.models.opening import Runtime
    from harness.run.settings import Settings
    from harness.tasks import load_task

    recipe = Recipe(epochs, patience, learning_rate, batch_size, alpha, beta, fold)
    loaded = load_task(task, split)
    settings = Settings(
        seed=seed, train_lang=tuple(comma_list(train_lang)), train_limit=train_limit
    )
    runtime = Runtime("float32", device, trust_remote_code=trust_remote_code)
    progress = job.finetune(model, loaded, output, recipe, settings, runtime, print_epoch)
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
