"""`harness transfer`, and the options and output that it shares with `harness heads`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from harness.cli import options
from harness.cli.console import err, out, print_json

Encoder = Annotated[
    str, Option("--model", "-m", help="An encoder: a Hub id, a folder or an alias such as mbert.")
]
Protocol = Annotated[
    str, Option(help="strict, as in eval, or paper: the authors' splits, which leak.")
]
TrainTask = Annotated[
    str | None, Option(help="Train on this task instead, without the items that overlap the test.")
]
TrainLimit = Annotated[int | None, Option(min=1, help="Most items to train on. By default 5000.")]


def transfer(
    model: Encoder,
    task: options.TaskName = "xwino",
    protocol: Protocol = "strict",
    method: Annotated[str, Option(help="Any trained method, such as probe-top5.")] = "probe",
    lang: options.Langs = None,
    train_lang: Annotated[
        str | None, Option(help="Languages to train on in turn. By default those of --lang.")
    ] = None,
    train_task: TrainTask = None,
    train_limit: TrainLimit = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    variants: Annotated[
        bool, Option("--variants", help="Add robust accuracy to the JSON and the scores table.")
    ] = False,
    output: options.Output = None,
    json: options.Json = False,
    dtype: options.Dtype = "auto",
    device: options.Device = "auto",
    batch_size: options.BatchSize = None,
    no_cache: options.NoCache = False,
    trust_remote_code: options.TrustRemoteCode = False,
) -> None:
    """Train a probe on each language, and test it on every language.

    Example: harness transfer --model xlm-roberta-large --task xwino --output transfer
    """
    from harness.content.writing import check_new_folder
    from harness.models.opening import Runtime
    from harness.run import study

    if output:
        check_new_folder(output)
    found = study.transfer(
        model,
        task,
        protocol=protocol,
        method=method,
        variants=variants,
        split=split,
        lang=lang or (),
        limit=limit,
        seed=seed,
        train_lang=train_lang or (),
        train_task=train_task,
        train_limit=train_limit,
        runtime=Runtime(dtype, device, batch_size, not no_cache, True, trust_remote_code),
    )
    deliver(found.summary(), output, json)


def deliver(summary: Mapping[str, Any], output: Path | None, json: bool) -> None:
    """Print a study, and store it if asked."""
    from harness.models.distributed import is_main_process
    from harness.report import write_study

    if not is_main_process():
        return
    if json:
        print_json(summary)
    else:
        _print_study(summary)
    if output:
        write_study(summary, output)
        err.print(f"Stored in {output}", soft_wrap=True)


def _print_study(summary: Mapping[str, Any]) -> None:
    from harness.cli.score_tables import new_table, print_table
    from harness.report.study_tables import CHANCE_LEGEND, study_tables
    from harness.report.summary import Summary

    study = Summary(summary)
    out.print(study.subject, style="bold")
    out.print(study.protocol_note + "\n", style="bold red" if study["leaks"] else None)
    for table in study_tables(study, marked=True).values():
        shown = new_table(table.header[:1], table.header[1:])
        for row in table.rows:
            shown.add_row(*("" if cell is None else str(cell) for cell in row))
        print_table(table.caption, shown)
    for note in (CHANCE_LEGEND, *study.notes):
        out.print(note)
    for half, signature in study["signature"].items():
        out.print(f"{half.capitalize():<11}{signature}", style="dim", soft_wrap=True)
