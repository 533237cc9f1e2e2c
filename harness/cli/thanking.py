"""`harness thanking-tables`."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from harness.cli import options
from harness.cli.console import print_json, print_table
from harness.cli.finetune import print_epoch
from harness.tables import FORMATS, Table, percent, render

if TYPE_CHECKING:
    from harness.experiments import Experiment


@options.takes("seed", "parser", "device", "cache")
def thanking_tables(
    model: Annotated[
        str, Option("--model", "-m", help="A masked language model.")
    ] = "roberta-large",
    pointer: Annotated[
        str | None, Option(help="A pointer, or a model that has one, for two more rows.")
    ] = None,
    epochs: Annotated[int, Option(min=0, help="For the fine-tuned row; 0 leaves it out.")] = 10,
    output: options.Output = None,
    json: options.Json = False,
    **shared: Any,
) -> None:
    """Give Hong and Bennett's Tables 4 and 5 for this system, beside their figures."""
    from harness.content.writing import check_new_folder, new_folder
    from harness.experiments import run_experiments
    from harness.finetuning.recipe import Recipe
    from harness.run.settings import Settings, take_runtime

    if output:
        check_new_folder(output)
    settings, runtime = Settings.among(shared), take_runtime(shared)
    recipe = Recipe(epochs=epochs) if epochs else None
    with TemporaryDirectory() as scratch:
        experiments = list(
            run_experiments(model, pointer, settings, runtime, recipe, Path(scratch), print_epoch)
        )
    if output:
        with new_folder(output) as folder:
            for experiment in experiments:
                for name, result in experiment.results.items():
                    result.save(folder / name)
                for form in FORMATS:
                    text = render(_table(experiment), form)
                    (folder / f"{experiment.split}.{form}").write_text(text, encoding="utf-8")
    if json:
        rows = [
            {"split": experiment.split, **line._asdict(), "score": asdict(line.score)}
            | {"twin_in_pool": line.twin_in_pool and asdict(line.twin_in_pool)}
            for experiment in experiments
            for line in experiment.lines
        ]
        print_json({"results": rows})
        return
    for experiment in experiments:
        print_table(_table(experiment))


def _table(experiment: "Experiment") -> Table:
    def count(share: float | None, n: int) -> str:
        return f"{round((share or 0) * n)}/{n}"

    header = ["system", "right", "robust", "precision", "paper: right", "robust"]
    header += ["twin in pool"] * any(line.twin_in_pool is not None for line in experiment.lines)
    rows = [
        [
            system,
            count(score.accuracy, score.n),
            count(score.robust_accuracy, score.n_robust),
            percent(score.precision),
            f"{right}/{score.n}",
            f"{robust}/{score.n}",
            *([count(in_pool.accuracy, in_pool.n)] if in_pool else []),
        ]
        for system, score, in_pool, right, robust in experiment.lines
    ]
    floor = percent(experiment.lines[0].score.first_floor)
    note = f"Taking the first name is robustly right in {floor}%."
    return Table(header, rows, f"thanking ({experiment.split}), beside {experiment.source}", note)
