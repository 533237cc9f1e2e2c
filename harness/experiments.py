"""Hong and Bennett's two experiments, for this system, beside their published figures."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harness.content.paths import bundled
from harness.finetuning.job import finetune
from harness.finetuning.recipe import Progress, Recipe
from harness.models.model import Model
from harness.models.opening import Runtime, open_model
from harness.results.format import Row
from harness.run.evaluation import Evaluation
from harness.run.result import Result
from harness.run.settings import Settings
from harness.schema import ORIGINAL
from harness.scoring import Score, score_rows
from harness.tasks import load_task

EXPERIMENTS = ("ex1", "ex2")
_TWIN_IN_POOL = "twin-in-pool"
_TUNED = "fine-tuned"
# Each line's method, and the row of `leaderboard/published.toml` that it stands beside.
_SYSTEMS = {
    "language model": ("mlm", 0),
    _TUNED: (_TUNED, 1),
    "solver": ("kb", 2),
    "ensemble": ("kb+mlm", 3),
    "blend": ("kb-blend+mlm", 3),
    "pointer": ("pointer", 0),
    "blend with the pointer": ("kb-blend+pointer", 3),
}
_ON_MODEL = ("mlm", "kb", "kb+mlm", "kb-blend+mlm")
_ON_POINTER = ("pointer", "kb-blend+pointer")


class Line(NamedTuple):
    system: str
    score: Score
    twin_in_pool: Score | None
    """On the test sentences whose twin was open to the writing of the rules."""
    published_right: int
    published_robust: int


@dataclass(frozen=True)
class Experiment:
    split: str
    source: str
    lines: list[Line]
    results: dict[str, Result]


def run_experiments(
    model: str,
    pointer: str | None,
    settings: Settings,
    runtime: Runtime,
    recipe: Recipe | None,
    workspace: Path,
    on_epoch: Callable[[Progress], None] | None = None,
) -> Iterator[Experiment]:
    """With no `pointer` or no `recipe`, their rows are left out. Tuned models go to `workspace`."""
    published = tomllib.loads(bundled("leaderboard", "published.toml").read_text("utf-8"))
    runs: dict[str, tuple[Model, Sequence[str]]] = {"": (open_model(model, runtime), _ON_MODEL)}
    if pointer:
        runs["-pointer"] = open_model(pointer, runtime), _ON_POINTER
    for split in EXPERIMENTS:
        task, own = load_task("thanking", split), replace(settings, split=split)
        # All are checked before any is run.
        evaluations = {
            split + suffix: Evaluation(opened, task, methods, own, runtime)
            for suffix, (opened, methods) in runs.items()
        }
        results = {name: evaluation.run() for name, evaluation in evaluations.items()}
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in (row for result in results.values() for row in result.run.rows):
            rows[row.method].append(row)
        if recipe is not None:
            folder = workspace / f"{split}-model"
            finetune(model, task, folder, recipe, own, runtime, on_epoch)
            result = Evaluation(open_model(folder, runtime), task, ["mlm"], own, runtime).run()
            results[f"{split}-{_TUNED}"] = result
            rows[_TUNED] += result.run.rows

        paper = published["thanking"][split]
        theirs = [(row["right"], row["robust"]) for row in paper["rows"]]
        lines = [
            Line(name, score_rows(ours, name), _in_pool(ours), *theirs[place])
            for name, (method, place) in _SYSTEMS.items()
            if (ours := rows[method])
        ]
        yield Experiment(split, paper["source"], lines, results)


def _in_pool(rows: Sequence[Row]) -> Score | None:
    items = {row.item for row in rows if row.variant == ORIGINAL and _TWIN_IN_POOL in row.tags}
    return score_rows([row for row in rows if row.item in items]) if items else None
