"""`harness eval`."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness.cli import options
from harness.cli.console import err, print_json
from harness.cli.options import comma_list
from harness.errors import HarnessError

if TYPE_CHECKING:
    from harness.run.evaluation import Evaluation

_TRAINING = "Training"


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
    lang: options.Langs = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    no_variants: Annotated[
        bool, Option("--no-variants", help="Skip robust accuracy, which about halves the work.")
    ] = False,
    controls: Annotated[
        bool, Option("--controls", help="Also score inputs without candidates, and cut short.")
    ] = False,
    by_tag: options.ByTag = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new folder for the run. By default in runs/.")
    ] = None,
    json: options.Json = False,
    train_lang: Annotated[
        str | None,
        Option(help="Languages to train on, or all. By default en.", rich_help_panel=_TRAINING),
    ] = None,
    train_task: Annotated[
        str | None, Option(help="Train on this task instead.", rich_help_panel=_TRAINING)
    ] = None,
    train_limit: Annotated[
        int | None,
        Option(min=1, help="Most items to train on. By default 5000.", rich_help_panel=_TRAINING),
    ] = None,
    shots: Annotated[
        int, Option(min=0, help="Examples for a causal model.", rich_help_panel=_TRAINING)
    ] = 0,
    probe: options.Probe = None,
    save_probe: Annotated[
        Path | None, Option(help="Write the run's first probe as JSON.", rich_help_panel=_TRAINING)
    ] = None,
    parser: options.Parser = "stanza",
    kb: options.Kb = None,
    dtype: options.Dtype = "auto",
    device: options.Device = "auto",
    batch_size: options.BatchSize = None,
    no_cache: options.NoCache = False,
    server: options.Server = None,
    trust_remote_code: options.TrustRemoteCode = False,
) -> None:
    """Score models on tasks, print the tables and store the runs.

    Example: harness eval --model xlm-roberta-large --task xwino
    """
    from harness.cli.score_tables import print_scores, print_tag_scores
    from harness.content.writing import check_new_folder
    from harness.methods.registry import check_method_name
    from harness.models.distributed import is_main_process
    from harness.models.opening import Runtime, open_model
    from harness.run.evaluation import Evaluation
    from harness.run.saving_probes import probe_saver
    from harness.run.settings import Settings
    from harness.scoring import score_by_tag
    from harness.tasks import load_task

    settings = Settings(
        split=split,
        lang=tuple(comma_list(lang)),
        limit=limit,
        seed=seed,
        variants=not no_variants,
        controls=controls,
        train_lang=tuple(comma_list(train_lang)),
        train_task=train_task,
        train_limit=train_limit,
        shots=shots,
        probe=probe,
        parser=parser,
        kb=tuple(comma_list(kb)),
    )
    runtime = Runtime(dtype, device, batch_size, not no_cache, True, trust_remote_code, server)
    methods = comma_list(method)
    for name in methods:
        check_method_name(name)
    check_new_folder(output or _free_folder(Path("runs"), "run"))
    tasks = {source: load_task(source, split) for source in _names_or_path(task)}
    models = (open_model(name, runtime) if name else None for name in _names_or_path(model))
    queue = [
        Evaluation(opened, loaded, methods, settings, runtime, source)
        for opened in models
        for source, loaded in tasks.items()
    ]
    several = len(queue) > 1
    if save_probe and several:
        raise HarnessError("--save-probe takes one model and one task.")
    save = probe_saver(queue[0], save_probe) if save_probe else None

    summary = []
    while queue:
        # Taken off the queue, so that a model's weights are freed after its last task.
        evaluation = queue.pop(0)
        result = evaluation.run()
        if not is_main_process():
            continue
        folder = _run_folder(evaluation, output, several)
        result.save(folder)
        label = {"model": result.run.record.system.model, "task": evaluation.task.name}
        summary += [row | label for row in result.summary()]
        if not json:
            print_scores(result.run, result.scores)
            if by_tag:
                print_tag_scores(score_by_tag(result.run))
        err.print(f"Stored in {folder}", soft_wrap=True)
    if json and is_main_process():
        print_json({"results": summary})
    if save:
        save()


def _names_or_path(value: str | None) -> Sequence[str]:
    """A list of names, unless the whole is a path that happens to hold a comma."""
    names = list(dict.fromkeys(comma_list(value)))
    return names if len(names) > 1 and not Path(value or "").exists() else [value or ""]


def _run_folder(evaluation: "Evaluation", output: Path | None, several: bool) -> Path:
    if output and not several:
        return output
    system = evaluation.model.identity.name if evaluation.model else "-".join(evaluation.methods)
    name = re.sub(r"[^\w.+-]+", "-", f"{evaluation.task.name}-{Path(system).name}")[:100]
    if output:
        return _free_folder(output, name)
    return _free_folder(Path("runs"), f"{name}-{datetime.now():%Y%m%d-%H%M%S}")


def _free_folder(parent: Path, name: str) -> Path:
    candidates = (parent / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in candidates if not folder.exists())
