"""`harness heads`."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from harness.cli import options
from harness.cli.console import err, out, print_json
from harness.cli.transfer import Encoder, Protocol, TrainLimit, TrainTask, deliver
from harness.errors import HarnessError

_SENTENCE = "One sentence"
_WORDS_SHOWN = 3


def heads(
    model: Encoder,
    task: Annotated[
        str | None, Option("--task", "-t", help="A task, a folder or a file. By default xwino.")
    ] = None,
    protocol: Protocol = "strict",
    top: Annotated[int, Option(min=1, help="How many heads to single out.")] = 5,
    draws: Annotated[int, Option(min=1, help="Sets of random heads in the control.")] = 20,
    lang: options.Langs = None,
    train_lang: Annotated[
        str | None, Option(help="Languages to train on, or all. By default en.")
    ] = None,
    train_task: TrainTask = None,
    train_limit: TrainLimit = None,
    split: options.Split = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    output: options.Output = None,
    json: options.Json = False,
    sentence: Annotated[
        str | None,
        Option(
            help="Show where the top heads look from its bracketed pronoun, or its _.",
            rich_help_panel=_SENTENCE,
        ),
    ] = None,
    candidates: Annotated[
        tuple[str, str] | None,
        Option("--options", help="Its two candidates, to mark.", rich_help_panel=_SENTENCE),
    ] = None,
    probe: Annotated[
        str | None,
        Option(help="Take the heads from this saved probe.", rich_help_panel=_SENTENCE),
    ] = None,
    dtype: options.Dtype = "auto",
    device: options.Device = "auto",
    batch_size: options.BatchSize = None,
    no_cache: options.NoCache = False,
    trust_remote_code: options.TrustRemoteCode = False,
) -> None:
    """Find the attention heads that resolve pronouns, or watch them on one sentence.

    Example: harness heads --model xlm-roberta-large --task xwino --output heads
    """
    from harness.content.writing import check_new_folder
    from harness.models.distributed import is_main_process
    from harness.models.opening import Runtime
    from harness.report import write_sentence
    from harness.run import study

    runtime = Runtime(dtype, device, batch_size, not no_cache, True, trust_remote_code)
    if output:
        check_new_folder(output)
    if sentence is None:
        if probe or candidates:
            raise HarnessError("--probe and --options are for one sentence. Add --sentence.")
        found = study.heads(
            model,
            task or study.DEFAULT_TASK,
            protocol=protocol,
            top=top,
            draws=draws,
            split=split,
            lang=lang or (),
            limit=limit,
            seed=seed,
            train_lang=train_lang or (),
            train_task=train_task,
            train_limit=train_limit,
            runtime=runtime,
        )
        deliver(found.summary(), output, json)
        return

    if protocol != "strict" or train_task or train_limit or split or limit:
        raise HarnessError(
            "--sentence takes its heads from --probe, or from --task and --train-lang. Leave out "
            "--protocol, --train-task, --train-limit, --split and --limit."
        )
    view = study.look(
        model,
        sentence,
        candidates,
        lang=lang,
        top=top,
        probe=probe,
        task=task,
        train_lang=train_lang or (),
        runtime=runtime,
    )
    if not is_main_process():
        return
    if json:
        print_json(view)
    else:
        _print_view(view)
    if output:
        write_sentence(view, output)
        err.print(f"Open {output / 'sentence.html'}", soft_wrap=True)


def _print_view(view: Mapping[str, Any]) -> None:
    from harness.cli.score_tables import new_table, print_table

    table = new_table(["layer", "head", "weight", "looks most at"], view["candidates"])
    for result in view["results"]:
        pieces = zip(result["attention"], view["pieces"], strict=True)
        words = sorted(((value, piece["text"]) for value, piece in pieces if value), reverse=True)
        table.add_row(
            str(result["layer"]),
            str(result["head"]),
            f"{result['weight']:+.2f}",
            ", ".join(f"{word} {value:.3f}" for value, word in words[:_WORDS_SHOWN]),
            *("" if value is None else f"{value:.3f}" for value in result["candidates"]),
        )
    print_table(f"Attention from the pronoun, in {view['model']}", table)
    out.print(f"The heaviest heads of a probe trained on {view['trained_on']}.")
