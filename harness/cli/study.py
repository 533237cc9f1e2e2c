"""`harness transfer` and `harness heads`."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from harness.cli.console import err, out, print_json, print_signatures, print_table
from harness.cli.options import ITEMS, RUNTIME, TRAINING, Json, Output, TaskName, takes
from harness.content.writing import check_new_folder
from harness.errors import HarnessError
from harness.tables import CHANCE_LEGEND, Table

Encoder = Annotated[
    str, Option("--model", "-m", help="An encoder: a Hub id, a folder or an alias such as mbert.")
]
Protocol = Annotated[
    str, Option(help="strict, as in eval, or paper: the authors' splits, which leak.")
]
_SENTENCE = "One sentence"
_WORDS_SHOWN = 3


@takes(*ITEMS, *TRAINING, *RUNTIME)
def transfer(
    model: Encoder,
    task: TaskName = "xwino",
    protocol: Protocol = "strict",
    method: Annotated[
        str, Option(help="Any trained method, such as probe-top5 or pointer.")
    ] = "probe",
    variants: Annotated[bool, Option(help="Add robust accuracy to the stored scores.")] = False,
    output: Output = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Train a probe on each language in turn, and test it on every language.

    Example: harness transfer --model xlm-roberta-large --task xwino --output transfer
    """
    from harness.report import write_study
    from harness.run import study

    options = _prepared(options, output) | {"method": method, "variants": variants}
    found = study.transfer(model, task, protocol=protocol, **options)
    _deliver(
        found.summary(),
        print_json if json else _print_study,
        partial(write_study, runs=found.runs),
        output,
    )


@takes(*ITEMS, *TRAINING, "probe", *RUNTIME)
def heads(
    model: Encoder,
    task: Annotated[
        str | None, Option("--task", "-t", help="A task, a folder or a file. By default xwino.")
    ] = None,
    protocol: Protocol = "strict",
    method: Annotated[
        str, Option(help="probe, or pointer: how tuning changed each head.")
    ] = "probe",
    top: Annotated[int, Option(min=1, help="How many heads to single out.")] = 5,
    draws: Annotated[int, Option(min=1, help="Sets of random heads in the control.")] = 20,
    output: Output = None,
    json: Json = False,
    sentence: Annotated[
        str | None,
        Option(
            help="Show where the heads look from its [pronoun] or _.", rich_help_panel=_SENTENCE
        ),
    ] = None,
    candidates: Annotated[
        tuple[str, str] | None,
        Option("--options", help="Its two candidates, to mark.", rich_help_panel=_SENTENCE),
    ] = None,
    **options: Any,
) -> None:
    """Find the attention heads that resolve pronouns, or watch them on one sentence.

    Example: harness heads --model xlm-roberta-large --task xwino --output heads
    """
    from harness.report import write_sentence, write_study
    from harness.run import study

    options = _prepared(options, output) | {"top": top, "method": method}
    if sentence is None:
        if options.pop("probe") or candidates:
            raise HarnessError("--probe and --options are for one sentence. Add --sentence.")
        task = task or study.DEFAULT_TASK
        found = study.heads(model, task, protocol=protocol, draws=draws, **options)
        _deliver(found.summary(), print_json if json else _print_study, write_study, output)
        return
    del options["seed"]
    if protocol != "strict" or any(
        map(options.pop, ("train_task", "train_limit", "split", "limit", "columns"))
    ):
        raise HarnessError(
            "--sentence takes its heads from --probe, or from --task and --train-lang. Leave out "
            "--protocol, --train-task, --train-limit, --split, --limit and --columns."
        )
    view = study.look(model, sentence, candidates, task=task, **options)
    _deliver(view, print_json if json else _print_view, write_sentence, output)


def _prepared(options: dict[str, Any], output: Path | None) -> dict[str, Any]:
    from harness.run.settings import take_runtime

    if output:
        check_new_folder(output)
    runtime = take_runtime(options)
    return options | {"runtime": runtime}


def _deliver(
    found: Mapping[str, Any],
    show: Callable[..., None],
    write: Callable[..., None],
    output: Path | None,
) -> None:
    from harness.models.distributed import is_main_process

    if is_main_process():
        show(found)
        if output:
            write(found, output)
            err.print(f"Stored in {output}", soft_wrap=True)


def _print_study(summary: Mapping[str, Any]) -> None:
    from harness.report.study_tables import study_tables
    from harness.report.summary import Summary

    study = Summary(summary)
    out.print(study.subject, style="bold")
    out.print(study.protocol_note + "\n", style="bold red" if study["leaks"] else None)
    for table in study_tables(study, marked=True).values():
        print_table(table)
    out.print("\n".join([CHANCE_LEGEND, *study.notes]))
    print_signatures(study["signature"])


def _print_view(view: Mapping[str, Any]) -> None:
    rows = []
    for result in view["results"]:
        pieces = zip(result["attention"], view["pieces"], strict=True)
        words = sorted(((value, piece["text"]) for value, piece in pieces if value), reverse=True)
        most = ", ".join(f"{word} {value:.3f}" for value, word in words[:_WORDS_SHOWN])
        sides = ("" if value is None else f"{value:.3f}" for value in result["candidates"])
        rows.append(
            [str(result["layer"]), result["head"], f"{result['weight']:+.2f}", most, *sides]
        )
    header = ["layer", "head", "weight", "looks most at", *view["candidates"]]
    note = f"The heaviest heads of a {view['method']} trained on {view['trained_on']}."
    print_table(Table(header, rows, f"Attention from the pronoun, in {view['model']}", note))
