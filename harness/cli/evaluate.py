"""`harness eval`."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

from typer import Option

from harness.cli.console import err
from harness.cli.options import CHAT, ITEMS, RUNTIME, SOLVER, TRAINING, ByTag, Json, Metadata, takes


@takes(*ITEMS, *TRAINING, "shots", "probe", *CHAT, *SOLVER, *RUNTIME, "server")
def evaluate(
    model: Annotated[
        str | None,
        Option("--model", "-m", help="Hub ids, local folders or aliases, such as mbert,gpt2."),
    ] = None,
    task: Annotated[
        str, Option("--task", "-t", help="Registered tasks, files, folders or hf:OWNER/DATASET.")
    ] = "wino6",
    method: Annotated[
        str | None, Option(help="Such as probe,mlm. By default, those for the model's kind.")
    ] = None,
    variants: Annotated[bool, Option(help="Score robust accuracy, which doubles the work.")] = True,
    controls: Annotated[
        bool, Option("--controls", help="Also score inputs without candidates, and cut short.")
    ] = False,
    by_tag: ByTag = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new folder for the run. By default in runs/.")
    ] = None,
    json: Json = False,
    name: Annotated[str | None, Option(help="What tables call the system.")] = None,
    metadata: Metadata = None,
    save_probe: Annotated[
        Path | None, Option(help="Write the run's first probe as JSON.", rich_help_panel="Training")
    ] = None,
    **options: Any,
) -> None:
    """Score models on tasks, print the tables and store the runs.

    Example: harness eval --model xlm-roberta-large --task xwino
    """
    from harness.cli.overview import print_results
    from harness.models.distributed import is_main_process
    from harness.run.sweep import sweep

    options |= {"variants": variants, "controls": controls, "name": name, "metadata": metadata}
    results, folder = sweep(model, task, method, output, save_probe, **options)
    if is_main_process():
        print_results(results, by_tag, json, detail=False)
        err.print(
            f"Stored in {folder}. For more: harness show {quote(str(folder))}", soft_wrap=True
        )
