"""`harness eval`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from harness.cli.console import err, print_json
from harness.cli.options import ITEMS, RUNTIME, SOLVER, TRAINING, ByTag, Json, takes


@takes(*ITEMS, *TRAINING, "shots", "probe", *SOLVER, *RUNTIME, "server")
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
    save_probe: Annotated[
        Path | None, Option(help="Write the run's first probe as JSON.", rich_help_panel="Training")
    ] = None,
    **options: Any,
) -> None:
    """Score models on tasks, print the tables and store the runs.

    Example: harness eval --model xlm-roberta-large --task xwino
    """
    from harness.cli.score_tables import print_scores, print_tag_scores
    from harness.run.api import sweep
    from harness.scoring import score_by_tag

    options |= {"variants": variants, "controls": controls}
    summary = []
    for result, folder in sweep(model, task, method, output, save_probe, **options):
        record = result.run.record
        label = {"model": record.system.model, "task": record.benchmark.task}
        summary += [row | label for row in result.summary()]
        if not json:
            print_scores(result.run, result.scores)
            if by_tag:
                print_tag_scores(score_by_tag(result.run))
        err.print(f"Stored in {folder}", soft_wrap=True)
    if json and summary:
        print_json({"results": summary})
